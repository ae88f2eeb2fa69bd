//! One step of a glacier's thickness in the shallow-ice approximation, with sliding, snowfall and melt.

use cuda_std::prelude::*;

const WIDE: usize = 32;
const HIGH: usize = 8;
/// The factors of creep and of sliding, in metres and years.
const CREEP: f32 = 2.8e-5;
const SLIDING: f32 = 0.04;
const MOST_DIFFUSIVITY: f32 = 2.0e5;
const SNOW_LINE: f32 = 2500.0;
const MELT_GRADIENT: f32 = 0.009;
const SNOW_GRADIENT: f32 = 0.004;
const MOST_SNOW: f32 = 2.0;

shared!(static SURFACE: [[f32; WIDE + 2]; HIGH + 2]);
shared!(static ICE: [[f32; WIDE + 2]; HIGH + 2]);
shared!(static DIFFUSIVITY: [[f32; WIDE + 1]; HIGH + 1]);

/// This thread's share of the places in a tile.
fn places(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (thread::rank_in_block() as usize..rows * columns)
        .step_by(WIDE * HIGH)
        .map(move |i| (i / columns, i % columns))
}

/// Metres of ice gained in a year, at a height above the snow line.
fn mass_balance(height: f32) -> f32 {
    if height < 0.0 { MELT_GRADIENT * height } else { (SNOW_GRADIENT * height).min(MOST_SNOW) }
}

#[kernel(block_dim(32, 8))]
pub fn glacier_flow(
    bed: &[f32],
    ice: &[f32],
    next: &[DeviceCell<f32>],
    width: usize,
    height: usize,
    spacing: f32,
    years: f32,
) {
    let (left, top) = (thread::block_idx_x() as usize * WIDE, thread::block_idx_y() as usize * HIGH);
    for (y, x) in places(HIGH + 2, WIDE + 2) {
        let row = (top + y).saturating_sub(1).min(height - 1);
        let column = (left + x).saturating_sub(1).min(width - 1);
        let i = row * width + column;
        ICE[y][x].store(ice[i]);
        SURFACE[y][x].store(bed[i] + ice[i]);
    }
    thread::sync_threads();

    // Diffusivity lives on the corners of the cells.
    let per_metre = spacing.recip();
    for (y, x) in places(HIGH + 1, WIDE + 1) {
        let around = [(y, x), (y, x + 1), (y + 1, x), (y + 1, x + 1)];
        let [a, b, c, d] = around.map(|(y, x)| SURFACE[y][x].load());
        let depth = 0.25 * around.iter().map(|&(y, x)| ICE[y][x].load()).sum::<f32>();
        let east = 0.5 * per_metre * ((b - a) + (d - c));
        let south = 0.5 * per_metre * ((c - a) + (d - b));
        let mobility = (CREEP * depth.powi(2) + SLIDING) * depth.powi(3);
        DIFFUSIVITY[y][x].store((mobility * (east * east + south * south)).min(MOST_DIFFUSIVITY));
    }
    thread::sync_threads();

    let (x, y) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    if left + x >= width || top + y >= height {
        return;
    }
    let surface = SURFACE[y + 1][x + 1].load();
    let [nw, ne, sw, se] =
        [(y, x), (y, x + 1), (y + 1, x), (y + 1, x + 1)].map(|(y, x)| DIFFUSIVITY[y][x].load());
    let faces = [(nw + ne, y, x + 1), (sw + se, y + 2, x + 1), (nw + sw, y + 1, x), (ne + se, y + 1, x + 2)];
    let inflow: f32 = faces.iter().map(|&(both, y, x)| both * (SURFACE[y][x].load() - surface)).sum();
    let rate = 0.5 * per_metre * per_metre * inflow + mass_balance(surface - SNOW_LINE);
    next[(top + y) * width + left + x].store((ICE[y + 1][x + 1].load() + years * rate).max(0.0));
}
