//! Nagel and Schreckenberg's traffic model on a ring road of two lanes. A block drives one road.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const CELLS: usize = 1024;
const TOP_SPEED: usize = 5;

type Road = [[u8; CELLS]; 2];

/// A cell that is not zero: a bit for presence, a bit for a lorry, and the speed.
#[derive(Clone, Copy)]
struct Vehicle(u8);

impl Vehicle {
    fn at(lane: &DeviceCell<[u8; CELLS]>, x: usize) -> Option<Self> {
        let cell = lane[x % CELLS].load();
        (cell != 0).then_some(Self(cell))
    }

    fn speed(self) -> usize {
        usize::from(self.0 & 7)
    }

    fn wanted_speed(self) -> usize {
        let is_lorry = self.0 & 0x40 != 0;
        (self.speed() + 1).min(if is_lorry { 3 } else { TOP_SPEED })
    }

    fn with_speed(self, speed: usize) -> Self {
        Self((self.0 & !7) | speed as u8)
    }
}

/// The empty cells ahead of `x`, up to `limit`.
fn headway(lane: &DeviceCell<[u8; CELLS]>, x: usize, limit: usize) -> usize {
    (1..=limit).take_while(|ahead| Vehicle::at(lane, x + ahead).is_none()).count()
}

fn should_change(vehicle: Vehicle, lane: usize, x: usize) -> bool {
    let (own, other, wanted) = (&ROAD[lane], &ROAD[1 - lane], vehicle.wanted_speed());
    let room = headway(own, x, wanted);
    let is_safe = |behind| Vehicle::at(other, x + CELLS - behind).is_none_or(|next| next.speed() < behind);
    room < wanted && headway(other, x, wanted) > room && (0..=TOP_SPEED).all(is_safe)
}

fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

shared!(static ROAD: Road);
shared!(static CHANGED: Road);

/// Counts each road's cells driven, lane changes and standstills.
#[kernel(block_dim(256))]
pub fn ring_traffic(roads: &[Road], counts: &[DeviceCell<u32>], steps: u32, dawdling: u32) {
    let (road, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let own_cells = || (t..CELLS).step_by(THREADS);
    for x in own_cells() {
        for (lane, cells) in roads[road].iter().enumerate() {
            ROAD[lane][x].store(cells[x]);
        }
    }
    thread::sync_threads();

    let (mut driven, mut changes, mut standstills) = (0, 0, 0);
    for step in 0..steps {
        for x in own_cells() {
            let here = [0, 1].map(|lane| Vehicle::at(&ROAD[lane], x));
            let swaps = match here {
                [Some(vehicle), None] => should_change(vehicle, 0, x),
                [None, Some(vehicle)] => should_change(vehicle, 1, x),
                _ => false,
            };
            changes += u32::from(swaps);
            for (lane, vehicle) in here.into_iter().enumerate() {
                CHANGED[lane ^ usize::from(swaps)][x].store(vehicle.map_or(0, |vehicle| vehicle.0));
            }
        }
        thread::sync_threads();
        for x in own_cells() {
            ROAD.iter().for_each(|lane| lane[x].store(0));
        }
        thread::sync_threads();

        let seed = hash(road as u32 * steps + step);
        for x in own_cells() {
            for lane in 0..2 {
                let Some(vehicle) = Vehicle::at(&CHANGED[lane], x) else { continue };
                let dawdles = hash(seed ^ (lane * CELLS + x) as u32) < dawdling;
                let speed = headway(&CHANGED[lane], x, vehicle.wanted_speed()).saturating_sub(dawdles.into());
                ROAD[lane][(x + speed) % CELLS].store(vehicle.with_speed(speed).0);
                driven += speed as u32;
                standstills += u32::from(speed == 0);
            }
        }
        thread::sync_threads();
    }

    for (count, part) in counts[3 * road..][..3].iter().zip([driven, changes, standstills]) {
        let total = Warp::sum(part);
        if t % 32 == 0 {
            count.as_atomic().fetch_add(total, Relaxed);
        }
    }
}
