//! Radio astronomy: image-domain gridding. A block sums a baseline's visibilities onto a subgrid of 32 by 32 pixels.

#![forbid(unsafe_code)]

use core::array;

use cuda_std::FloatExt;
use cuda_std::prelude::*;
use cuda_std::vector::{F32x2, F32x4};

const THREADS: usize = 256;
const PER_THREAD: usize = 4;
const PIXELS: usize = THREADS * PER_THREAD;
const CHANNELS: usize = 8;
const POLARISATIONS: usize = 4;
/// The time steps that are staged at once.
const BATCH: usize = 16;

/// The four complex correlations of one channel, two to a vector.
type Visibility = [F32x4; 2];

/// A run of time steps, and the centre of their subgrid in half wavelengths.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Subgrid {
    first: u32,
    steps: u32,
    centre: [f32; 3],
}

shared! {
    static BASELINES: [F32x4; BATCH];
    static SAMPLES: [[Visibility; CHANNELS]; BATCH];
}

/// The path difference of a baseline towards a pixel.
fn delay([u, v, w]: [f32; 3], pixel: F32x4) -> f32 {
    u.mul_add(pixel.x, v.mul_add(pixel.y, w * pixel.z))
}

/// A pixel holds its direction cosines and its taper. Phases are in half turns.
#[kernel(block_dim(256))]
pub fn visibility_grid(
    subgrids: &[Subgrid],
    pixels: &[F32x4],
    wavenumbers: &[f32],
    baselines: &[[f32; 3]],
    visibilities: &[[Visibility; CHANNELS]],
    out: &[DeviceCell<[[F32x2; PIXELS]; POLARISATIONS]>],
) {
    let (block, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let subgrid = &subgrids[block];
    let own: [F32x4; PER_THREAD] = array::from_fn(|p| pixels[p * THREADS + t]);
    let shifts = own.map(|pixel| delay(subgrid.centre, pixel));
    let mut sums = [[F32x2::default(); POLARISATIONS]; PER_THREAD];

    let steps = subgrid.first as usize..(subgrid.first + subgrid.steps) as usize;
    let batches = baselines[steps.clone()].chunks(BATCH).zip(visibilities[steps].chunks(BATCH));
    for (baselines, visibilities) in batches {
        thread::sync_threads();
        if let Some(&[u, v, w]) = baselines.get(t) {
            BASELINES[t].store(F32x4::new(u, v, w, 0.0));
        }
        if let Some(&half) = visibilities.as_flattened().as_flattened().get(t) {
            SAMPLES[t / (2 * CHANNELS)][t / 2 % CHANNELS][t % 2].store(half);
        }
        thread::sync_threads();

        for (baseline, samples) in BASELINES.iter().zip(SAMPLES.iter()).take(baselines.len()) {
            let F32x4 { x: u, y: v, z: w, .. } = baseline.load();
            let delays = own.map(|pixel| delay([u, v, w], pixel));
            for (sample, &wavenumber) in samples.iter().zip(&wavenumbers[..CHANNELS]) {
                let [a, b] = sample.load();
                let correlations = [(a.x, a.y), (a.z, a.w), (b.x, b.y), (b.z, b.w)];
                for ((sums, delay), shift) in sums.iter_mut().zip(delays).zip(shifts) {
                    let (sin, cos) = (-delay).mul_add(wavenumber, shift).sincospi();
                    for (sum, (re, im)) in sums.iter_mut().zip(correlations) {
                        sum.x = sum.x + re * cos - im * sin;
                        sum.y = sum.y + re * sin + im * cos;
                    }
                }
            }
        }
    }

    for (p, (sums, pixel)) in sums.iter().zip(own).enumerate() {
        for (plane, sum) in out[block].iter().zip(sums) {
            plane[p * THREADS + t].store(F32x2::new(sum.x * pixel.w, sum.y * pixel.w));
        }
    }
}
