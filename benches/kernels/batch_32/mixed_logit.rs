//! The simulated log-likelihood of a panel mixed logit model of travel choices, and its gradient. A warp takes one
//! respondent, and its lanes share out the draws of that person's tastes.

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const MODES: usize = 4;
const ATTRIBUTES: usize = 5;

type Attributes = [f32; ATTRIBUTES];

#[derive(Clone, Copy)]
enum Mixing {
    Normal,
    NegativeLognormal,
}

/// For cost, time, waiting, changes and comfort.
const MIXING: [Mixing; ATTRIBUTES] =
    [Mixing::NegativeLognormal, Mixing::NegativeLognormal, Mixing::Normal, Mixing::Normal, Mixing::Normal];

#[repr(C)]
pub struct Taste {
    mean: f32,
    spread: f32,
}

#[repr(C)]
pub struct Situation {
    modes: [Attributes; MODES],
    /// A bit for each mode on offer.
    available: u32,
    chosen: u32,
}

impl Situation {
    /// The probability of the choice that was made. Adds the gradient of its logarithm to `score`.
    fn probability(&self, coefficients: &Attributes, score: &mut Attributes) -> f32 {
        let utilities: [f32; MODES] = array::from_fn(|mode| {
            if (self.available >> mode) & 1 == 0 {
                return f32::NEG_INFINITY;
            }
            self.modes[mode].iter().zip(coefficients).map(|(x, beta)| x * beta).sum()
        });
        let best = utilities.into_iter().fold(f32::NEG_INFINITY, f32::max);
        let weights = utilities.map(|utility| (utility - best).exp());
        let scale = weights.iter().sum::<f32>().recip();
        let chosen = self.chosen as usize;
        for (k, score) in score.iter_mut().enumerate() {
            let expected: f32 = self.modes.iter().zip(weights).map(|(mode, weight)| mode[k] * weight).sum();
            *score += self.modes[chosen][k] - expected * scale;
        }
        weights[chosen] * scale
    }
}

/// A respondent's results are the log-likelihood, and then its slopes by each taste's mean and spread.
#[kernel]
pub fn mixed_logit(
    situations: &[Situation],
    starts: &[u32],
    tastes: &[Taste],
    draws: &[Attributes],
    results: &[DeviceCell<[f32; 1 + 2 * ATTRIBUTES]>],
    draws_each: usize,
) {
    let (person, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(result) = results.get(person) else { return };
    let panel = &situations[starts[person] as usize..starts[person + 1] as usize];
    let mut likelihood = 0.0;
    let mut slopes = [[0.0f32; 2]; ATTRIBUTES];

    for draw in draws[person * draws_each..][..draws_each].iter().skip(lane).step_by(32) {
        let coefficients = array::from_fn(|k| {
            let normal = tastes[k].mean + tastes[k].spread * draw[k];
            match MIXING[k] {
                Mixing::Normal => normal,
                Mixing::NegativeLognormal => -normal.exp(),
            }
        });
        let mut score = [0.0; ATTRIBUTES];
        let joint: f32 =
            panel.iter().map(|situation| situation.probability(&coefficients, &mut score)).product();
        likelihood += joint;
        for (k, [by_mean, by_spread]) in slopes.iter_mut().enumerate() {
            let slope = match MIXING[k] {
                Mixing::Normal => joint * score[k],
                Mixing::NegativeLognormal => joint * score[k] * coefficients[k],
            };
            *by_mean += slope;
            *by_spread += slope * draw[k];
        }
    }

    let likelihood: f32 = Warp::sum(likelihood);
    let slopes = slopes.map(|pair| pair.map(Warp::sum));
    if lane == 0 {
        result[0].store((likelihood / draws_each as f32).ln());
        for (cell, slope) in result[1..].iter().zip(slopes.as_flattened()) {
            cell.store(slope / likelihood);
        }
    }
}
