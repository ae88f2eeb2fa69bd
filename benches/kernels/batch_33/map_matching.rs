//! Matches vehicles' satellite fixes to the roads that they most likely drove on, by Newson and Krumm's hidden Markov model.
//! A warp takes a trip, and a lane one candidate road of each fix. Lengths are in decimetres.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const CANDIDATES: usize = 32;
const MAX_FIXES: usize = 64;
const WARPS: usize = 4;
/// The squared distance from a road that costs as much as a decimetre of detour.
const NOISE: u32 = 50;

#[repr(C, align(16))]
pub struct Fix {
    position: [i32; 2],
    /// By the odometer, since the fix before.
    travelled: u32,
    /// The map tile, which lists the candidates.
    tile: u32,
}

/// One way, and straight.
#[repr(C, align(8))]
pub struct Road {
    start: [i32; 2],
    direction: [i32; 2],
    length: i32,
    from: u16,
    to: u16,
}

impl Road {
    /// How far along the road its nearest point to `position` is, and the cost of being there.
    fn project(&self, position: [i32; 2]) -> (u32, u32) {
        let (x, y) = (position[0] - self.start[0], position[1] - self.start[1]);
        let [dx, dy] = self.direction;
        let (ahead, aside) = ((x * dx + y * dy) / self.length, (x * dy - y * dx) / self.length);
        let along = ahead.clamp(0, self.length);
        (along as u32, ((ahead - along).pow(2) + aside.pow(2)) as u32 / NOISE)
    }
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct State {
    cost: u32,
    road: u32,
    /// The junction ahead, and the distance to it.
    exit: u32,
    remaining: u32,
}

shared!(static PARENTS: [[[u8; CANDIDATES]; MAX_FIXES]; WARPS]);

/// `routes` has the shortest distance from each junction to each.
#[kernel(block_dim(128))]
pub fn map_matching(
    fixes: &[Fix],
    starts: &[u32],
    tiles: &[[u32; CANDIDATES]],
    roads: &[Road],
    routes: &[u32],
    matched: &[DeviceCell<u32>],
    junctions: usize,
) {
    let (trip, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(&[first, end]) = starts.get(trip..trip + 2) else { return };
    let (fixes, matched) = (&fixes[first as usize..end as usize], &matched[first as usize..end as usize]);
    let parents = &PARENTS[trip % WARPS];

    let mut state = State::default();
    for (i, fix) in fixes.iter().enumerate() {
        let id = tiles[fix.tile as usize][lane];
        let road = &roads[id as usize];
        let (along, mut cost) = road.project(fix.position);
        let remaining = road.length as u32 - along;
        if i > 0 {
            let arrivals = (0..CANDIDATES as u32).map(|parent| {
                let before = Warp::shuffle(state, parent);
                let driven = if before.road == id && before.remaining >= remaining {
                    before.remaining - remaining
                } else {
                    before.remaining
                        + routes[before.exit as usize * junctions + usize::from(road.from)]
                        + along
                };
                (before.cost + driven.abs_diff(fix.travelled), parent)
            });
            let (best, parent) = arrivals.min_by_key(|&(cost, _)| cost).unwrap();
            parents[i][lane].store(parent as u8);
            cost += best;
        }
        state = State { cost, road: id, exit: road.to.into(), remaining };
    }

    let mut choice = Warp::ballot(state.cost == Warp::min(state.cost)).trailing_zeros() as usize;
    Warp::sync();
    if lane == 0 {
        for (i, (fix, road)) in fixes.iter().zip(matched).enumerate().rev() {
            road.store(tiles[fix.tile as usize][choice]);
            if i > 0 {
                choice = parents[i][choice].load().into();
            }
        }
    }
}
