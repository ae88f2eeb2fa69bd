//! One step of Kobayashi's phase-field model of crystals that grow in a cold melt, on a periodic grid.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 8;
const SPACING: f32 = 0.03;
const TIME_STEP: f32 = 1e-4;
const RELAXATION: f32 = 3e-4;
const THICKNESS: f32 = 0.01;
const LATENT_HEAT: f32 = 1.8;
const CENTRAL: f32 = 0.5 / SPACING;
const SECOND: f32 = 1.0 / (SPACING * SPACING);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Site {
    phase: f32,
    temperature: f32,
}

shared! {
    static PHASE: [[f32; TILE_WIDTH + 4]; TILE_HEIGHT + 4];
    static HEAT: [[f32; TILE_WIDTH + 4]; TILE_HEIGHT + 4];
    static FLUX_X: [[f32; TILE_WIDTH + 2]; TILE_HEIGHT + 2];
    static FLUX_Y: [[f32; TILE_WIDTH + 2]; TILE_HEIGHT + 2];
}

/// This thread's share of the tile and its halo, as rows and columns.
fn share(halo: usize) -> impl Iterator<Item = (usize, usize)> {
    let (columns, rows) = (TILE_WIDTH + 2 * halo, TILE_HEIGHT + 2 * halo);
    (thread::rank_in_block() as usize..rows * columns)
        .step_by(TILE_WIDTH * TILE_HEIGHT)
        .map(move |i| (i / columns, i % columns))
}

#[kernel(block_dim(32, 8))]
pub fn dendrite_growth(
    sites: &[Site],
    next: &[DeviceCell<Site>],
    width: usize,
    height: usize,
    anisotropy: f32,
    symmetry: f32,
) {
    let left = thread::block_idx_x() as usize * TILE_WIDTH;
    let top = thread::block_idx_y() as usize * TILE_HEIGHT;
    for (row, column) in share(2) {
        let site = sites[(top + row + height - 2) % height * width + (left + column + width - 2) % width];
        PHASE[row][column].store(site.phase);
        HEAT[row][column].store(site.temperature);
    }
    thread::sync_threads();

    for (row, column) in share(1) {
        let dx = (PHASE[row + 1][column + 2].load() - PHASE[row + 1][column].load()) * CENTRAL;
        let dy = (PHASE[row + 2][column + 1].load() - PHASE[row][column + 1].load()) * CENTRAL;
        let (sin, cos) = (symmetry * dy.atan2(dx)).sin_cos();
        let thickness = THICKNESS * (1.0 + anisotropy * cos);
        let turn = -THICKNESS * anisotropy * symmetry * sin;
        FLUX_X[row][column].store(thickness * (thickness * dx - turn * dy));
        FLUX_Y[row][column].store(thickness * (thickness * dy + turn * dx));
    }
    thread::sync_threads();

    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    if left + tx >= width || top + ty >= height {
        return;
    }
    let (phase, temperature) = (PHASE[ty + 2][tx + 2].load(), HEAT[ty + 2][tx + 2].load());
    let across = FLUX_X[ty + 1][tx + 2].load() - FLUX_X[ty + 1][tx].load();
    let down = FLUX_Y[ty + 2][tx + 1].load() - FLUX_Y[ty][tx + 1].load();
    let drive = 0.9 / PI * (10.0 * (1.0 - temperature)).atan();
    let growth =
        TIME_STEP / RELAXATION * ((across + down) * CENTRAL + phase * (1.0 - phase) * (phase - 0.5 + drive));
    let around: f32 = [(1, 2), (2, 1), (2, 3), (3, 2)].iter().map(|(y, x)| HEAT[ty + y][tx + x].load()).sum();
    next[(top + ty) * width + left + tx].store(Site {
        phase: phase + growth,
        temperature: temperature + TIME_STEP * SECOND * (around - 4.0 * temperature) + LATENT_HEAT * growth,
    });
}
