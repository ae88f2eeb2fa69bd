//! The log-likelihood of GJR-GARCH volatility models on series of daily returns, and its gradient, in double precision.

use core::f64::consts::{LN_2, PI, SQRT_2};

use cuda_std::FloatExt;
use cuda_std::prelude::*;

/// The distribution of the shocks, scaled to a variance of one.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Shocks {
    Normal,
    Student,
    Laplace,
}

#[repr(C)]
pub struct Model {
    mean: f64,
    omega: f64,
    alpha: f64,
    /// What a fall adds to `alpha`.
    gamma: f64,
    beta: f64,
    /// The degrees of freedom of Student's distribution.
    freedom: f64,
    shocks: Shocks,
    series: u32,
}

/// Both are averages over the days. The gradient is by the model's first five fields.
#[repr(C)]
pub struct Score {
    likelihood: f32,
    gradient: [f32; 5],
}

impl Model {
    /// The logarithm of the density's constant factor.
    fn normaliser(&self) -> f64 {
        let nu = self.freedom;
        match self.shocks {
            Shocks::Normal => -0.5 * (2.0 * PI).ln(),
            Shocks::Student => {
                (0.5 * (nu + 1.0)).log_gamma() - (0.5 * nu).log_gamma() - 0.5 * (PI * (nu - 2.0)).ln()
            }
            Shocks::Laplace => -0.5 * LN_2,
        }
    }

    /// The rest of the log-density at a shock whose square is `square`, and its derivative by that.
    fn log_density(&self, square: f64) -> (f64, f64) {
        match self.shocks {
            Shocks::Normal => (-0.5 * square, -0.5),
            Shocks::Student => {
                let (power, scale) = (-0.5 * (self.freedom + 1.0), self.freedom - 2.0);
                (power * (square / scale).ln_1p(), power / (scale + square))
            }
            Shocks::Laplace => {
                let size = square.sqrt().max(1e-12);
                (-SQRT_2 * size, -0.5 * SQRT_2 / size)
            }
        }
    }
}

#[kernel(block_dim(128))]
pub fn garch_scores(returns: &[f32], models: &[Model], mut scores: OutSlice<Score>, days: usize) {
    let Some((i, score)) = scores.get_mut() else { return };
    let model = &models[i];
    let series = &returns[model.series as usize * days..][..days];

    // The first day's variance is taken as given: the mean square of the first month.
    let month = &series[..days.min(21)];
    let mut variance = month.iter().map(|&r| f64::from(r) * f64::from(r)).sum::<f64>() / month.len() as f64;
    let mut sensitivities = [0.0; 5];
    let (mut likelihood, mut gradient) = (0.0, [0.0; 5]);
    for &today in series {
        let error = f64::from(today) - model.mean;
        let (square, precision) = (error * error, 1.0 / variance);
        let (density, slope) = model.log_density(square * precision);
        likelihood += density - 0.5 * variance.ln();
        let by_variance = -precision * (0.5 + slope * square * precision);
        for (sum, sensitivity) in gradient.iter_mut().zip(sensitivities) {
            *sum += by_variance * sensitivity;
        }
        gradient[0] -= 2.0 * slope * error * precision;

        let (reaction, fall) =
            if error < 0.0 { (model.alpha + model.gamma, square) } else { (model.alpha, 0.0) };
        let direct = [-2.0 * reaction * error, 1.0, square, fall, variance];
        for (sensitivity, term) in sensitivities.iter_mut().zip(direct) {
            *sensitivity = term + model.beta * *sensitivity;
        }
        variance = model.omega + reaction * square + model.beta * variance;
    }
    let share = 1.0 / days as f64;
    *score = Score {
        likelihood: (likelihood * share + model.normaliser()) as f32,
        gradient: gradient.map(|sum| (sum * share) as f32),
    };
}
