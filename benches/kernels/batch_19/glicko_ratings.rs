//! One rating period of Glicko-2, a thread to each player.

use std::f32::consts::PI;

use cuda_std::prelude::*;

const TOLERANCE: f32 = 1e-4;
const MOST_STEPS: usize = 24;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rating {
    skill: f32,
    deviation: f32,
    volatility: f32,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

impl Outcome {
    fn points(self) -> f32 {
        match self {
            Self::Loss => 0.0,
            Self::Draw => 0.5,
            Self::Win => 1.0,
        }
    }
}

#[repr(C, align(8))]
pub struct Game {
    opponent: u32,
    outcome: Outcome,
}

/// The root of `f` between `a` and `b`, by the Illinois method.
fn root(f: impl Fn(f32) -> f32, mut a: f32, mut b: f32) -> f32 {
    let (mut at_a, mut at_b) = (f(a), f(b));
    for _ in 0..MOST_STEPS {
        if (b - a).abs() <= TOLERANCE {
            break;
        }
        let c = a + (a - b) * at_a / (at_b - at_a);
        let at_c = f(c);
        if at_c * at_b <= 0.0 {
            (a, at_a) = (b, at_b);
        } else {
            at_a *= 0.5;
        }
        (b, at_b) = (c, at_c);
    }
    b
}

#[kernel]
pub fn glicko_ratings(
    ratings: &[Rating],
    starts: &[u32],
    games: &[Game],
    mut updated: OutSlice<Rating>,
    tau: f32,
) {
    let Some((player, out)) = updated.get_mut() else { return };
    let old = ratings[player];
    let played = &games[starts[player] as usize..starts[player + 1] as usize];
    if played.is_empty() {
        *out = Rating { deviation: (old.deviation.powi(2) + old.volatility.powi(2)).sqrt(), ..old };
        return;
    }

    let (mut information, mut surprise) = (0.0, 0.0);
    for game in played {
        let opponent = &ratings[game.opponent as usize];
        let weight = 1.0 / (1.0 + 3.0 / (PI * PI) * opponent.deviation.powi(2)).sqrt();
        let expected = 1.0 / (1.0 + (weight * (opponent.skill - old.skill)).exp());
        information += weight * weight * expected * (1.0 - expected);
        surprise += weight * (game.outcome.points() - expected);
    }

    let spread = old.deviation.powi(2) + 1.0 / information;
    let excess = (surprise / information).powi(2) - spread;
    let prior = old.volatility.powi(2).ln();
    let slope = |x: f32| {
        let variance = x.exp();
        variance * (excess - variance) / (2.0 * (spread + variance).powi(2)) - (x - prior) / (tau * tau)
    };
    let bound = if excess > 0.0 { excess.ln() } else { prior - tau };
    let volatility = (0.5 * root(slope, prior, bound)).exp();
    let variance = 1.0 / (1.0 / (old.deviation.powi(2) + volatility.powi(2)) + information);
    *out = Rating { skill: old.skill + variance * surprise, deviation: variance.sqrt(), volatility };
}
