//! Finance: a portfolio of swaptions under the LIBOR market model, by Monte Carlo. A thread takes a path.

#![forbid(unsafe_code)]

use cuda_std::prelude::*;

const MAX_RATES: usize = 80;
const MAX_TENOR: usize = 40;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Side {
    Payer,
    Receiver,
}

/// The right to enter a swap of `tenor` periods at the common expiry.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Swaption {
    side: Side,
    tenor: u32,
    strike: f32,
    notional: f32,
}

/// Moves the rates that are not yet fixed on by one period, under the spot measure.
fn advance(rates: &mut [f32], volatilities: &[f32], period: f32, shock: f32) {
    let mut drift = 0.0;
    for (rate, &volatility) in rates.iter_mut().zip(volatilities) {
        let scaled = period * volatility;
        drift += scaled * *rate / (1.0 + period * *rate);
        *rate *= (scaled * drift + volatility * (shock - 0.5 * scaled)).exp();
    }
}

/// The worth of the portfolio at expiry, given the forward rates from then on.
fn payoff(rates: &[f32], portfolio: &[Swaption], period: f32) -> f32 {
    let (mut bonds, mut annuities) = ([0.0; MAX_TENOR], [0.0; MAX_TENOR]);
    let (mut bond, mut annuity) = (1.0, 0.0);
    for (n, rate) in rates.iter().enumerate() {
        bond /= 1.0 + period * rate;
        annuity += period * bond;
        (bonds[n], annuities[n]) = (bond, annuity);
    }
    let worth = |swaption: &Swaption| {
        let last = swaption.tenor as usize - 1;
        let paying_fixed = 1.0 - bonds[last] - swaption.strike * annuities[last];
        let swap = match swaption.side {
            Side::Payer => paying_fixed,
            Side::Receiver => -paying_fixed,
        };
        swaption.notional * swap.max(0.0)
    };
    portfolio.iter().map(worth).sum()
}

/// `normals` has a row for each period up to `expiry`, and a column for each path.
#[kernel(block_dim(128))]
pub fn libor_swaptions(
    curve: &[f32],
    volatilities: &[f32],
    portfolio: &[Swaption],
    normals: &[f32],
    mut values: OutSlice<f32>,
    period: f32,
    expiry: usize,
) {
    let paths = values.len();
    let Some((path, value)) = values.get_mut() else { return };
    let mut storage = [0.0; MAX_RATES];
    let rates = &mut storage[..curve.len()];
    rates.copy_from_slice(curve);

    let (root, mut account) = (period.sqrt(), 1.0);
    for step in 0..expiry {
        account *= 1.0 + period * rates[step];
        advance(&mut rates[step + 1..], volatilities, period, root * normals[step * paths + path]);
    }
    *value = payoff(&rates[expiry..], portfolio, period) / account;
}
