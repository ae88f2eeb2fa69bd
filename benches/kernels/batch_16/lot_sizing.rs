//! The cheapest plan of orders for a year of each product's demand, by the method of Wagner and Whitin.

use std::array::from_fn;

use cuda_std::prelude::*;

const WEEKS: usize = 52;

/// Costs are in cents.
#[repr(C)]
pub struct Product {
    order_cost: u32,
    /// For a unit and a week.
    holding_cost: u32,
    price: u32,
    /// An order of this many units gets the lower price.
    bulk_size: u32,
    bulk_price: u32,
    /// The most weeks that one order can cover.
    shelf_life: u32,
}

impl Product {
    fn purchase(&self, units: u32) -> u32 {
        match units {
            0 => 0,
            _ if units >= self.bulk_size => self.order_cost + units * self.bulk_price,
            _ => self.order_cost + units * self.price,
        }
    }
}

/// `forecasts` and `orders` have a row for each week. A last row of `orders` has the year's cost.
#[kernel(block_dim(128))]
pub fn lot_sizing(products: &[Product], forecasts: &[u16], orders: &[DeviceCell<u32>]) {
    let (index, count) = (thread::rank_in_grid(), products.len());
    let Some(product) = products.get(index) else { return };
    let demand: [u16; WEEKS] = from_fn(|week| forecasts[week * count + index]);

    // The least cost of the weeks before each, and the week of the last order that it takes.
    let (mut least, mut last_order) = ([0; WEEKS + 1], [0u8; WEEKS]);
    for week in 0..WEEKS {
        let earliest = (week + 1).saturating_sub(product.shelf_life as usize);
        let (mut units, mut holding, mut best) = (0, 0, (u32::MAX, week));
        for start in (earliest..=week).rev() {
            holding += units * product.holding_cost;
            units += u32::from(demand[start]);
            let cost = least[start] + product.purchase(units) + holding;
            if cost < best.0 {
                best = (cost, start);
            }
        }
        (least[week + 1], last_order[week]) = (best.0, best.1 as u8);
    }

    let (mut due, mut units) = (last_order[WEEKS - 1], 0);
    for week in (0..WEEKS).rev() {
        units += u32::from(demand[week]);
        let is_due = usize::from(due) == week;
        orders[week * count + index].store(if is_due { std::mem::take(&mut units) } else { 0 });
        if is_due && week > 0 {
            due = last_order[week - 1];
        }
    }
    orders[WEEKS * count + index].store(least[WEEKS]);
}
