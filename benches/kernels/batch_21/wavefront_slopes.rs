//! The spot displacements in frames from a Shack-Hartmann sensor, a warp to each lenslet of 16 by 16 pixels.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const SIDE: usize = 16;
const RUN: usize = 8;
/// The share of a spot's peak that is taken for background.
const THRESHOLD: f32 = 0.15;
/// A flat-field gain of one is stored as this.
const UNIT_GAIN: f32 = 16_384.0;

/// Neighbouring pixels of a row.
#[repr(C, align(16))]
pub struct Run([u16; RUN]);

#[kernel(block_dim(128))]
pub fn wavefront_slopes(
    frames: &[Run],
    dark: &[Run],
    flat: &[Run],
    references: &[[f32; 2]],
    slopes: &[DeviceCell<[f32; 2]>],
    across: usize,
) {
    let rank = thread::block_idx_x() as usize * 128 + thread::thread_idx_x() as usize;
    let (frame, lenslet, lane) = (thread::block_idx_y() as usize, rank / 32, rank % 32);
    let Some(&[reference_x, reference_y]) = references.get(lenslet) else { return };
    let (row, half) = (lane / 2, lane % 2);
    let at = (lenslet / across * SIDE + row) * 2 * across + lenslet % across * 2 + half;

    let (Run(raw), Run(bias), Run(gain)) = (&frames[frame * dark.len() + at], &dark[at], &flat[at]);
    let light: [f32; RUN] =
        std::array::from_fn(|i| f32::from(raw[i].saturating_sub(bias[i])) * f32::from(gain[i]) / UNIT_GAIN);
    let floor = THRESHOLD * Warp::max(light.into_iter().fold(0.0, f32::max));

    let (mut flux, mut moment) = (0.0, 0.0);
    for (i, value) in light.into_iter().enumerate() {
        let weight = (value - floor).max(0.0);
        flux += weight;
        moment += weight * i as f32;
    }
    let x = Warp::sum(moment + flux * ((half * RUN) as f32 - 7.5));
    let y = Warp::sum(flux * (row as f32 - 7.5));
    let total = Warp::sum(flux);

    if lane == 0 {
        let slope = if total > 0.0 { [x / total - reference_x, y / total - reference_y] } else { [0.0; 2] };
        slopes[frame * references.len() + lenslet].store(slope);
    }
}
