//! Values the tranches of mortgage-backed deals on paths of interest rates, with prepayments and defaults.

use cuda_std::prelude::*;

const TRANCHES: usize = 4;
const MORTGAGE_SPREAD: f32 = 0.017;
const SEASONS: [f32; 12] = [0.76, 0.74, 0.92, 1.0, 1.12, 1.22, 1.2, 1.2, 1.05, 1.0, 0.9, 0.89];

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Coupon {
    Fixed { rate: f32 },
    Floating { margin: f32 },
}

#[repr(C)]
pub struct Tranche {
    coupon: Coupon,
    balance: f32,
}

/// Rates are yearly. The senior tranche is the first.
#[repr(C)]
pub struct Deal {
    rate: f32,
    default_rate: f32,
    severity: f32,
    months_left: u16,
    age: u16,
    tranches: [Tranche; TRANCHES],
}

impl Deal {
    /// The share of the pool that is repaid early in a month. `survival` is the share that is left.
    fn prepayment(&self, month: usize, short_rate: f32, survival: f32) -> f32 {
        let incentive = self.rate - short_rate - MORTGAGE_SPREAD;
        let refinancing = 0.28 + 0.14 * (120.0 * incentive - 1.0).atan();
        let seasoning = ((usize::from(self.age) + month + 1) as f32 * (1.0 / 30.0)).min(1.0);
        let yearly = refinancing * seasoning * SEASONS[month % 12] * (0.3 + 0.7 * survival);
        -((-yearly).ln_1p() * (1.0 / 12.0)).exp_m1()
    }
}

/// Takes up to `wanted` out of `funds`.
fn draw(funds: &mut f32, wanted: f32) -> f32 {
    let taken = wanted.min(*funds);
    *funds -= taken;
    taken
}

/// `rates` has a row for each month and a column for each path.
#[kernel]
pub fn mortgage_pools(deals: &[Deal], rates: &[f32], mut values: OutSlice<[f32; TRANCHES]>, paths: usize) {
    let Some((i, values)) = values.get_mut() else { return };
    let (deal, path) = (&deals[i / paths], i % paths);
    let mut balances = deal.tranches.each_ref().map(|tranche| tranche.balance);
    let original: f32 = balances.iter().sum();
    let (monthly, term) = (deal.rate * (1.0 / 12.0), usize::from(deal.months_left));
    let (mut survival, mut discount) = (1.0, 1.0);
    let mut present = [0.0; TRANCHES];

    for (month, row) in rates.chunks_exact(paths).take(term).enumerate() {
        let short_rate = row[path];
        discount /= 1.0 + short_rate * (1.0 / 12.0);
        let defaulted = survival * deal.default_rate * (1.0 / 12.0);
        let paying = survival - defaulted;
        let scheduled = paying * monthly / ((term - month) as f32 * monthly.ln_1p()).exp_m1();
        let prepaid = (paying - scheduled) * deal.prepayment(month, short_rate, survival);
        survival = paying - scheduled - prepaid;

        let mut interest = original * paying * monthly;
        let mut principal = original * (scheduled + prepaid + defaulted * (1.0 - deal.severity));
        let mut loss = original * defaulted * deal.severity;
        for ((tranche, balance), value) in deal.tranches.iter().zip(&mut balances).zip(&mut present) {
            let rate = match tranche.coupon {
                Coupon::Fixed { rate } => rate,
                Coupon::Floating { margin } => (short_rate + margin).clamp(0.0, 0.09),
            };
            let coupon = draw(&mut interest, *balance * rate * (1.0 / 12.0));
            let repaid = draw(&mut principal, *balance);
            *balance -= repaid;
            *value += discount * (coupon + repaid);
        }
        for balance in balances.iter_mut().rev() {
            *balance -= draw(&mut loss, *balance);
        }
        // The junior tranche keeps the spare interest.
        present[TRANCHES - 1] += discount * interest;
    }
    *values = present;
}
