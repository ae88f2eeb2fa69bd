//! TPC-H's first query: exact decimal sums over the line items shipped by a date, grouped by two flags. Each thread sums
//! its rows privately, and each warp adds its totals to the table.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const GROUPS: usize = 6;
/// Quantity, price, discounted price, charge, discount and rows.
const SUMS: usize = 6;

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum ReturnFlag {
    Accepted,
    None,
    Returned,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum LineStatus {
    Fulfilled,
    Open,
}

/// Prices are in cents, and discounts and taxes in hundredths.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn pricing_summary(
    ship_dates: &[i32],
    flags: &[ReturnFlag],
    statuses: &[LineStatus],
    quantities: &[i32],
    prices: &[i64],
    discounts: &[u8],
    taxes: &[u8],
    table: &[DeviceCell<[i64; SUMS]>],
    last_date: i32,
) {
    let mut totals = [[0i64; SUMS]; GROUPS];
    for row in (thread::rank_in_grid()..ship_dates.len()).step_by(thread::grid_size()) {
        if ship_dates[row] > last_date {
            continue;
        }
        let (price, discount) = (prices[row], i64::from(discounts[row]));
        let discounted = price * (100 - discount);
        let charge = discounted * (100 + i64::from(taxes[row]));
        let terms = [i64::from(quantities[row]), price, discounted, charge, discount, 1];
        let group = 2 * flags[row] as usize + statuses[row] as usize;
        for (total, term) in totals[group].iter_mut().zip(terms) {
            *total += term;
        }
    }

    let leads = thread::rank_in_block().is_multiple_of(32);
    for (sums, cells) in totals.iter().zip(&table[..GROUPS]) {
        for (&sum, cell) in sums.iter().zip(cells.iter()) {
            let sum = Warp::sum(sum);
            if leads && sum != 0 {
                cell.as_atomic().fetch_add(sum, Relaxed);
            }
        }
    }
}
