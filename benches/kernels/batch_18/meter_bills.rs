//! A month's electricity bills from half-hourly meter readings, a warp to each customer.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const DAYS: usize = 30;
const SLOTS: u32 = 48 * DAYS as u32;
/// A reading that never arrived.
const MISSING: u16 = u16::MAX;
const TAX_PERCENT: u64 = 5;

/// Four hours of readings in watt-hours, or of prices in hundredths of a penny for a kilowatt-hour.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Watch([u16; 8]);

type Month = [Watch; 6 * DAYS];

/// What a tariff adds to the price of energy. Amounts are in pence.
#[repr(u32)]
pub enum Terms {
    Standing {
        daily: u32,
    },
    /// So much for each kilowatt-hour above an allowance.
    Tiered {
        allowance: u32,
        surcharge: u32,
    },
    /// So much for each kilowatt of the highest half hour.
    Demand {
        rate: u32,
        minimum: u32,
    },
}

#[repr(C)]
pub struct Account {
    schedule: u32,
    terms: Terms,
}

#[derive(Default)]
struct Usage {
    energy: u32,
    cost: u64,
    peak: u32,
    read: u32,
}

/// Gives the pence due, the watt-hours, the peak in watts, and the number of readings that were estimated.
#[kernel(block_dim(256))]
pub fn meter_bills(
    readings: &[Month],
    schedules: &[Month],
    accounts: &[Account],
    bills: &[DeviceCell<[u32; 4]>],
) {
    let (customer, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(account) = accounts.get(customer) else { return };
    let prices = &schedules[account.schedule as usize];

    let mut usage = Usage::default();
    for (used, prices) in readings[customer].iter().zip(prices).skip(lane).step_by(32) {
        for (used, price) in used.0.into_iter().zip(prices.0).filter(|&(used, _)| used != MISSING) {
            usage.energy += u32::from(used);
            usage.cost += u64::from(used) * u64::from(price);
            usage.peak = usage.peak.max(used.into());
            usage.read += 1;
        }
    }
    let (energy, cost) = (Warp::sum(usage.energy), Warp::sum(usage.cost));
    let (watts, read) = (2 * Warp::max(usage.peak), Warp::sum(usage.read));
    if lane != 0 {
        return;
    }

    // Gaps are billed at the mean of the rest.
    let whole = |part: u64| (part * u64::from(SLOTS)).checked_div(read.into()).unwrap_or(0);
    let energy = whole(energy.into()) as u32;
    let extra = match account.terms {
        Terms::Standing { daily } => daily * DAYS as u32,
        Terms::Tiered { allowance, surcharge } => (energy / 1000).saturating_sub(allowance) * surcharge,
        Terms::Demand { rate, minimum } => (watts.div_ceil(1000) * rate).max(minimum),
    };
    let due = (whole(cost) / 100_000 + u64::from(extra)) * (100 + TAX_PERCENT) / 100;
    bills[customer].store([due as u32, energy, watts, SLOTS - read]);
}
