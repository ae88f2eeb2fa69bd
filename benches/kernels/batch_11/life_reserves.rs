//! Projects life policies month by month under economic scenarios, and sums each block's discounted liabilities.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const AGES: usize = 121;
const EXPENSE: f64 = 4.0;
const FUND_CHARGE: f64 = 0.001;
const SURRENDER_SHARE: f64 = 0.9;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Product {
    Term,
    Endowment,
    Annuity,
    UnitLinked,
}

#[repr(C)]
pub struct Policy {
    product: Product,
    table: u32,
    age_in_months: u32,
    months_left: u32,
    benefit: f32,
    premium: f32,
    fund: f32,
    guaranteed_rate: f32,
}

/// One month of a scenario.
#[repr(C)]
pub struct Month {
    discount: f64,
    interest: f64,
    equity_return: f64,
    prices: f64,
}

impl Policy {
    fn liability(&self, mortality: &[f64; AGES], scenario: &[Month]) -> f64 {
        let [benefit, premium, mut fund, guarantee] =
            [self.benefit, self.premium, self.fund, self.guaranteed_rate].map(f64::from);
        let (mut in_force, mut value, mut discount) = (1.0, 0.0, 1.0);
        for (elapsed, month) in scenario[..self.months_left as usize].iter().enumerate() {
            let age = (self.age_in_months as usize + elapsed) / 12;
            let deaths = in_force * mortality[age.min(AGES - 1)];
            // More savers leave when the market pays more than their guarantee.
            let lapse_rate = (0.004 + 2.0 * (month.interest - guarantee)).clamp(0.001, 0.02);
            let survivors = in_force - deaths;
            let (lapses, claims) = match self.product {
                Product::Term => (0.005 * survivors, deaths * benefit),
                Product::Annuity => (0.0, survivors * benefit * month.prices),
                Product::Endowment => {
                    fund = (fund + premium) * (1.0 + guarantee.max(0.85 * month.interest));
                    let lapses = survivors * lapse_rate;
                    (lapses, deaths * benefit.max(fund) + lapses * SURRENDER_SHARE * fund)
                }
                Product::UnitLinked => {
                    fund = (fund + premium) * (1.0 + month.equity_return - FUND_CHARGE);
                    let lapses = survivors * lapse_rate;
                    (lapses, deaths * benefit.max(fund) + lapses * fund)
                }
            };
            discount = month.discount;
            value += discount * (claims + in_force * (EXPENSE * month.prices - premium));
            in_force = survivors - lapses;
        }
        match self.product {
            Product::Term | Product::Annuity => value,
            Product::Endowment | Product::UnitLinked => value + discount * in_force * benefit.max(fund),
        }
    }
}

#[kernel(block_dim(128))]
pub fn life_reserves(
    policies: &[Policy],
    mortality: &[[f64; AGES]],
    scenarios: &[Month],
    reserves: &[DeviceCell<f32>],
    months: usize,
) {
    let (block, scenario) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let path = &scenarios[scenario * months..][..months];
    let liability = policies
        .get(thread::index_1d() as usize)
        .map_or(0.0, |policy| policy.liability(&mortality[policy.table as usize], path));
    let total = Block::sum(liability);
    if thread::thread_idx_x() == 0 {
        reserves[scenario * thread::grid_dim_x() as usize + block].store(total as f32);
    }
}
