//! Probabilistic seismic hazard. For each site, the chance that peak ground acceleration passes each of several levels,
//! from a list of ruptures and a ground-motion model in the form of Boore and Atkinson's.

use core::f32::consts::FRAC_1_SQRT_2;

use cuda_std::FloatExt;
use cuda_std::prelude::*;

const LEVELS: usize = 8;
/// The logarithms of accelerations that double from 0.01 g.
const LOG_LEVELS: [f32; LEVELS] = [-4.605, -3.912, -3.219, -2.526, -1.833, -1.139, -0.446, 0.247];
const MAX_DISTANCE: f32 = 200.0;
const HINGE_MAGNITUDE: f32 = 6.75;
const SIGMA: f32 = 0.564;
/// Residuals end at three deviations, beyond each of which lies this much of a normal distribution.
const TRUNCATION: f32 = 3.0;
const TAIL: f32 = 0.001_349_9;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Mechanism {
    StrikeSlip,
    Normal,
    Reverse,
}

/// A vertical plane, under a trace that runs from `start` along the unit vector `strike`. Lengths are in km.
#[repr(C, align(16))]
pub struct Rupture {
    start: [f32; 2],
    strike: [f32; 2],
    length: f32,
    magnitude: f32,
    annual_rate: f32,
    mechanism: Mechanism,
}

#[repr(C)]
pub struct Site {
    position: [f32; 2],
    /// The speed of shear waves in the top 30 m.
    vs30: f32,
}

impl Rupture {
    fn squared_distance(&self, [x, y]: [f32; 2]) -> f32 {
        let (dx, dy) = (x - self.start[0], y - self.start[1]);
        let along = (dx * self.strike[0] + dy * self.strike[1]).clamp(0.0, self.length);
        (dx - along * self.strike[0]).powi(2) + (dy - along * self.strike[1]).powi(2)
    }

    /// The logarithm of the median acceleration on rock.
    fn on_rock(&self, squared_distance: f32) -> f32 {
        let style = match self.mechanism {
            Mechanism::StrikeSlip => -0.5035,
            Mechanism::Normal => -0.7547,
            Mechanism::Reverse => -0.5097,
        };
        let below = (self.magnitude - HINGE_MAGNITUDE).min(0.0);
        let r = (squared_distance + 1.8225).sqrt();
        let path = (-0.6605 + 0.1197 * (self.magnitude - 4.5)) * r.ln() - 0.01151 * (r - 1.0);
        style + below * (0.28805 - 0.10164 * below) + path
    }
}

impl Site {
    /// The linear amplification's logarithm, and how fast soft ground loses it under strong shaking.
    fn response(&self) -> (f32, f32) {
        let stiffness = (self.vs30 / 760.0).ln();
        let softening = match self.vs30 {
            ..180.0 => -0.64,
            180.0..300.0 => 0.9788 * (self.vs30 / 300.0).ln() - 0.14,
            300.0..760.0 => 0.1506 * stiffness,
            _ => 0.0,
        };
        (-0.36 * stiffness, softening)
    }
}

fn exceedance(deviations: f32) -> f32 {
    if deviations >= TRUNCATION {
        0.0
    } else if deviations <= -TRUNCATION {
        1.0
    } else {
        (0.5 * (deviations * FRAC_1_SQRT_2).complementary_error_function() - TAIL)
            * (1.0 / (1.0 - 2.0 * TAIL))
    }
}

#[kernel]
pub fn hazard_curves(sites: &[Site], ruptures: &[Rupture], mut curves: OutSlice<[f32; LEVELS]>, years: f32) {
    let Some((i, curve)) = curves.get_mut() else { return };
    let site = &sites[i];
    let (linear, softening) = site.response();
    let mut rates = [0.0f32; LEVELS];
    for rupture in ruptures {
        let squared_distance = rupture.squared_distance(site.position);
        if squared_distance > MAX_DISTANCE * MAX_DISTANCE {
            continue;
        }
        let rock = rupture.on_rock(squared_distance);
        let median = rock + linear + softening * (rock + 2.303).max(-0.511);
        for (rate, level) in rates.iter_mut().zip(LOG_LEVELS) {
            *rate += rupture.annual_rate * exceedance((level - median) * SIGMA.recip());
        }
    }
    *curve = rates.map(|rate| -(-rate * years).exp_m1());
}
