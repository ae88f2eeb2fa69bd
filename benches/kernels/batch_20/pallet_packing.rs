//! Loads each order's cartons on pallets by best fit. A warp has an order, and a lane a pallet.

use bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LEFT_BEHIND: u32 = u32::MAX;

const FOOD: u16 = 1;
const CHEMICAL: u16 = 2;
const FRAGILE: u16 = 4;
const HEAVY: u16 = 8;
/// The kinds of goods that may not share a pallet.
const CONFLICTS: [(u16, u16); 2] = [(FOOD, CHEMICAL), (FRAGILE, HEAVY)];

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Carton {
    grams: u32,
    litres: u16,
    kinds: u16,
}

struct Pallet {
    spare_grams: u32,
    spare_litres: u32,
    barred: u16,
}

impl Pallet {
    /// The room that the carton would leave, if it may go here.
    fn room_after(&self, carton: Carton) -> Option<u32> {
        let is_allowed = carton.grams <= self.spare_grams && carton.kinds & self.barred == 0;
        self.spare_litres.checked_sub(carton.litres.into()).filter(|_| is_allowed)
    }

    fn load(&mut self, carton: Carton) {
        self.spare_grams -= carton.grams;
        self.spare_litres -= u32::from(carton.litres);
        for (one, other) in CONFLICTS {
            if carton.kinds & one != 0 {
                self.barred |= other;
            }
            if carton.kinds & other != 0 {
                self.barred |= one;
            }
        }
    }
}

/// An order's cartons come largest first. Gives the pallet of each.
#[kernel(block_dim(128))]
pub fn pallet_packing(
    starts: &[u32],
    cartons: &[Carton],
    places: &[DeviceCell<u32>],
    most_grams: u32,
    most_litres: u32,
) {
    let (order, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() % 32);
    if order + 1 >= starts.len() {
        return;
    }
    let range = starts[order] as usize..starts[order + 1] as usize;
    let mut pallet = Pallet { spare_grams: most_grams, spare_litres: most_litres, barred: 0 };

    for (batch, places) in cartons[range.clone()].chunks(32).zip(places[range].chunks(32)) {
        let own = batch.get(lane as usize).copied().unwrap_or_default();
        let mut place = LEFT_BEHIND;
        for turn in 0..batch.len() as u32 {
            let carton = Warp::shuffle(own, turn);
            let best = Warp::min(pallet.room_after(carton).map_or(u32::MAX, |room| room << 5 | lane));
            if best == u32::MAX {
                continue;
            }
            if lane == best % 32 {
                pallet.load(carton);
            }
            if lane == turn {
                place = best % 32;
            }
        }
        if let Some(cell) = places.get(lane as usize) {
            cell.store(place);
        }
    }
}
