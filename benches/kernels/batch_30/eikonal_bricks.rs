//! A round of the fast iterative method for seismic travel times. A block takes one active brick of the volume, with its
//! halo, and solves the eikonal equation there again and again until no time falls.

use core::array;

use cuda_std::prelude::*;

const BRICK: usize = 8;
const PADDED: usize = BRICK + 2;
const MAX_SWEEPS: usize = 24;
/// A time has settled when it keeps this share of itself.
const SETTLED: f32 = 0.999_999;

shared!(static TIMES: [[[f32; PADDED]; PADDED]; PADDED]);

fn cell([x, y, z]: [usize; 3]) -> &'static DeviceCell<f32> {
    &TIMES[z][y][x]
}

fn moved(mut at: [usize; 3], axis: usize, step: isize) -> [usize; 3] {
    at[axis] = at[axis].wrapping_add_signed(step);
    at
}

/// Godunov's upwind solution, from the earlier neighbour along each axis and the time to cross a cell.
fn arrival([x, y, z]: [f32; 3], crossing: f32) -> f32 {
    let (low, high) = (x.min(y), x.max(y));
    let first = low.min(z);
    let (second, third) = (low.max(high.min(z)) - first, high.max(z) - first);
    let mut delay = crossing;
    if delay > second {
        delay = 0.5 * (second + (2.0 * crossing * crossing - second * second).sqrt());
        if delay > third {
            let sum = second + third;
            let excess = second * second + third * third - crossing * crossing;
            delay = (sum + (sum * sum - 3.0 * excess).sqrt()) / 3.0;
        }
    }
    first + delay
}

/// The volume is a cube of whole bricks, and a time is infinite where no wave has come. The results are stored by brick.
#[kernel(block_dim(512))]
pub fn eikonal_bricks(
    times: &[f32],
    slowness: &[f32],
    active: &[[u32; 3]],
    mut updated: OutSlice<f32>,
    side: usize,
    spacing: f32,
) {
    let t = thread::thread_idx_x() as usize;
    let brick = active[thread::block_idx_x() as usize];
    let within = [t % BRICK, t / BRICK % BRICK, t / (BRICK * BRICK)];
    let global: [usize; 3] = array::from_fn(|axis| brick[axis] as usize * BRICK + within[axis]);
    let local = within.map(|coordinate| coordinate + 1);
    let index = |[x, y, z]: [usize; 3]| (z * side + y) * side + x;

    let crossing = spacing * slowness[index(global)];
    let mut time = times[index(global)];
    cell(local).store(time);
    for (axis, coordinate) in within.into_iter().enumerate() {
        let step = match coordinate {
            0 => -1,
            last if last == BRICK - 1 => 1,
            _ => continue,
        };
        let outside = moved(global, axis, step);
        let halo = if outside[axis] < side { times[index(outside)] } else { f32::INFINITY };
        cell(moved(local, axis, step)).store(halo);
    }
    thread::sync_threads();

    for _ in 0..MAX_SWEEPS {
        let upwind = array::from_fn(|axis| {
            cell(moved(local, axis, -1)).load().min(cell(moved(local, axis, 1)).load())
        });
        let candidate = arrival(upwind, crossing);
        let falls = candidate < SETTLED * time;
        time = time.min(candidate);
        if thread::sync_threads_or(falls.into()) == 0 {
            break;
        }
        cell(local).store(time);
        thread::sync_threads();
    }
    if let Some((_, updated)) = updated.get_mut() {
        *updated = time;
    }
}
