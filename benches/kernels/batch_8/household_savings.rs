//! What a household with a risky income should consume, solved backwards over its life by endogenous grid points.
//! A block has one economy, and a thread one level of wealth in each state of income.

use cuda_std::prelude::*;

const POINTS: usize = 128;
const STATES: usize = 7;

#[repr(C)]
pub struct Economy {
    patience: f32,
    risk_aversion: f32,
    gross_return: f32,
    pension: f32,
    productivity: [f32; STATES],
    transitions: [[f32; STATES]; STATES],
}

#[repr(C)]
pub struct Age {
    survival: f32,
    /// Zero in retirement.
    wage: f32,
}

impl Economy {
    fn cash(&self, age: &Age, state: usize, wealth: f32) -> f32 {
        let income = if age.wage > 0.0 { age.wage * self.productivity[state] } else { self.pension };
        self.gross_return * wealth + income
    }
}

// For each level of savings, the cash at which it is the best choice, and what is then consumed.
shared! {
    static CASH: [[f32; POINTS]; STATES];
    static SPENDING: [[f32; POINTS]; STATES];
}

fn interpolate(state: usize, cash: f32) -> f32 {
    let (knots, spending) = (&CASH[state], &SPENDING[state]);
    match knots.partition_point(|knot| knot.load() <= cash) {
        // The household would like to borrow, and cannot.
        0 => cash,
        above => {
            let high = above.min(POINTS - 1);
            let (left, right) = (knots[high - 1].load(), knots[high].load());
            let (less, more) = (spending[high - 1].load(), spending[high].load());
            less + (more - less) * (cash - left) / (right - left)
        }
    }
}

/// A policy is the consumption at the first age.
#[kernel(block_dim(128))]
pub fn household_savings(
    economies: &[Economy],
    ages: &[Age],
    wealth_grid: &[f32],
    mut policies: OutSlice<[f32; STATES]>,
) {
    let economy = &economies[thread::block_idx_x() as usize];
    let point = thread::thread_idx_x() as usize;
    let wealth = wealth_grid[point];
    let Some((last, earlier)) = ages.split_last() else { return };

    let mut consumption: [f32; STATES] = std::array::from_fn(|state| economy.cash(last, state, wealth));
    for age in earlier.iter().rev() {
        let marginal = consumption.map(|c| c.powf(-economy.risk_aversion));
        let discount = economy.patience * age.survival * economy.gross_return;
        for (state, chances) in economy.transitions.iter().enumerate() {
            let expected: f32 = chances.iter().zip(marginal).map(|(chance, value)| chance * value).sum();
            let spending = (discount * expected).powf(-1.0 / economy.risk_aversion);
            CASH[state][point].store(spending + wealth);
            SPENDING[state][point].store(spending);
        }
        thread::sync_threads();
        for (state, c) in consumption.iter_mut().enumerate() {
            *c = interpolate(state, economy.cash(age, state, wealth));
        }
        thread::sync_threads();
    }
    if let Some((_, policy)) = policies.get_mut() {
        *policy = consumption;
    }
}
