//! The price and delta of options with early exercise, a block to each binomial lattice.

use cuda_std::prelude::*;

const STEPS: usize = 512;
const THREADS: usize = 128;
/// Steps between the dates on which a Bermudan option can be exercised.
const PERIOD: usize = 64;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Right {
    Call,
    Put,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Style {
    European,
    Bermudan,
    American,
}

#[repr(C)]
pub struct Contract {
    spot: f64,
    strike: f64,
    years: f64,
    rate: f64,
    dividend: f64,
    volatility: f64,
    right: Right,
    style: Style,
}

impl Contract {
    fn payoff(&self, price: f64) -> f64 {
        match self.right {
            Right::Call => (price - self.strike).max(0.0),
            Right::Put => (self.strike - price).max(0.0),
        }
    }

    fn can_exercise(&self, step: usize) -> bool {
        match self.style {
            Style::European => false,
            Style::Bermudan => step.is_multiple_of(PERIOD),
            Style::American => true,
        }
    }
}

shared! {
    static PAYOFFS: [f64; 2 * STEPS + 1];
    static VALUES: [[f64; STEPS + 1]; 2];
}

#[kernel(block_dim(128))]
pub fn option_lattice(contracts: &[Contract], quotes: &[DeviceCell<[f32; 2]>]) {
    let (index, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let contract = &contracts[index];
    let dt = contract.years / STEPS as f64;
    let jump = contract.volatility * dt.sqrt();
    let (up, down) = (jump.exp(), (-jump).exp());
    let chance = (((contract.rate - contract.dividend) * dt).exp() - down) / (up - down);
    let discount = (-contract.rate * dt).exp();
    let (rise, fall) = (discount * chance, discount * (1.0 - chance));

    let (mut later, mut now) = (&VALUES[0], &VALUES[1]);
    for level in (t..=2 * STEPS).step_by(THREADS) {
        let payoff = contract.payoff(contract.spot * (jump * (level as f64 - STEPS as f64)).exp());
        PAYOFFS[level].store(payoff);
        if level % 2 == 0 {
            later[level / 2].store(payoff);
        }
    }
    thread::sync_threads();

    for step in (0..STEPS).rev() {
        let can_exercise = contract.can_exercise(step);
        for node in (t..=step).step_by(THREADS) {
            let held = fall * later[node].load() + rise * later[node + 1].load();
            now[node].store(if can_exercise {
                held.max(PAYOFFS[STEPS - step + 2 * node].load())
            } else {
                held
            });
        }
        thread::sync_threads();
        (later, now) = (now, later);
    }

    if t == 0 {
        // The other buffer still holds the two nodes after the root.
        let delta = (now[1].load() - now[0].load()) / (contract.spot * (up - down));
        quotes[index].store([later[0].load() as f32, delta as f32]);
    }
}
