//! Finds targets in a car radar's range-Doppler maps with an ordered-statistic detector of constant false alarm rate. A
//! target is the peak of its guard cells, and stands well above most of the training cells around those.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const CHANNELS: usize = 4;
const WIDTH: usize = 32;
const HEIGHT: usize = 16;
/// How far the guard cells and the training cells reach, in range and in Doppler.
const GUARD: (usize, usize) = (2, 1);
const REACH: (usize, usize) = (8, 4);
const TILE_WIDTH: usize = WIDTH + 2 * REACH.0;
const TILE_HEIGHT: usize = HEIGHT + 2 * REACH.1;

shared!(static POWERS: [[f32; TILE_WIDTH]; TILE_HEIGHT]);

/// A complex sample of 14 bits from each antenna.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Cell([[i16; 2]; CHANNELS]);

impl Cell {
    fn power(self) -> f32 {
        self.0.as_flattened().iter().map(|&part| i32::from(part).pow(2)).sum::<i32>() as f32
    }
}

/// Maps are stacked, with a row of `ranges` cells for each of `dopplers` speeds, and whole tiles cover each.
/// `detections` has a bit for each cell.
#[kernel(block_dim(32, 16))]
pub fn cfar_detect(
    cells: &[Cell],
    detections: &[DeviceCell<u32>],
    ranges: usize,
    dopplers: usize,
    rank: usize,
    margin: f32,
) {
    let (x, y) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (left, top) = (thread::block_idx_x() as usize * WIDTH, thread::block_idx_y() as usize * HEIGHT);
    let map = &cells[top / dopplers * dopplers * ranges..][..dopplers * ranges];

    // Doppler wraps round, and range repeats its ends.
    for at in (y * WIDTH + x..TILE_WIDTH * TILE_HEIGHT).step_by(WIDTH * HEIGHT) {
        let (row, column) = (at / TILE_WIDTH, at % TILE_WIDTH);
        let doppler = (top + row + dopplers - REACH.1) % dopplers;
        let range = (left + column).saturating_sub(REACH.0).min(ranges - 1);
        POWERS[row][column].store(map[doppler * ranges + range].power());
    }
    thread::sync_threads();

    let power = POWERS[y + REACH.1][x + REACH.0].load();
    let limit = power / margin;
    let (mut is_peak, mut quiet) = (true, 0);
    for (j, row) in POWERS[y..=y + 2 * REACH.1].iter().enumerate() {
        for (i, other) in row[x..=x + 2 * REACH.0].iter().map(DeviceCell::load).enumerate() {
            if i.abs_diff(REACH.0) <= GUARD.0 && j.abs_diff(REACH.1) <= GUARD.1 {
                is_peak &= other <= power;
            } else if other < limit {
                quiet += 1;
            }
        }
    }

    let found = Warp::ballot(is_peak && quiet >= rank);
    if x == 0 {
        detections[((top + y) * ranges + left) / WIDTH].store(found);
    }
}
