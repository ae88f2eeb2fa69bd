//! The dose of a scanned proton beam, as a sum of pencil beams with a Gaussian core and halo.
//! A thread has one voxel. The slices of the volume lie one after another along the grid's y.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const TILE: usize = 128;
const BINS: usize = 256;

/// The spots of one energy.
#[repr(C)]
pub struct Layer {
    first: u32,
    count: u32,
    bins_per_mm: f32,
    air_sigma: f32,
}

/// A beam at one depth in water.
#[repr(C, align(16))]
pub struct Sample {
    dose: f32,
    core_sigma: f32,
    halo_sigma: f32,
    halo_share: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spot {
    x: f32,
    y: f32,
    weight: f32,
}

struct Gaussian {
    height: f32,
    falloff: f32,
}

impl Gaussian {
    fn new(dose: f32, sigma: f32, air_sigma: f32) -> Self {
        let falloff = 0.5 / (sigma * sigma + air_sigma * air_sigma);
        Self { height: dose * falloff * (1.0 / PI), falloff }
    }

    fn at(&self, radius2: f32) -> f32 {
        self.height * (-radius2 * self.falloff).exp()
    }
}

/// The core and the halo at a depth, unless the protons stop sooner.
fn profile(layer: &Layer, curve: &[Sample; BINS], depth: f32) -> Option<(Gaussian, Gaussian)> {
    let position = depth * layer.bins_per_mm;
    let bin = position as usize;
    if bin >= BINS - 1 {
        return None;
    }
    let (near, far) = (&curve[bin], &curve[bin + 1]);
    let mix = |a: f32, b: f32| a + (b - a) * (position - bin as f32);
    let (dose, share) = (mix(near.dose, far.dose), mix(near.halo_share, far.halo_share));
    Some((
        Gaussian::new(dose * (1.0 - share), mix(near.core_sigma, far.core_sigma), layer.air_sigma),
        Gaussian::new(dose * share, mix(near.halo_sigma, far.halo_sigma), layer.air_sigma),
    ))
}

shared!(static SPOTS: [Spot; TILE]);

#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel(block_dim(16, 8))]
pub fn proton_dose(
    depths: &[f32],
    layers: &[Layer],
    curves: &[[Sample; BINS]],
    spots: &[Spot],
    doses: &[DeviceCell<f32>],
    width: usize,
    height: usize,
    spacing: f32,
) {
    let at = thread::index_2d();
    let (column, row) = (at.x as usize, at.y as usize);
    let voxel = row * width + column;
    let depth = if column < width { depths.get(voxel).copied() } else { None };
    let x = (column as f32 - 0.5 * width as f32) * spacing;
    let y = ((row % height) as f32 - 0.5 * height as f32) * spacing;

    let mut dose = 0.0;
    for (layer, curve) in layers.iter().zip(curves) {
        let beam = depth.and_then(|depth| profile(layer, curve, depth));
        if thread::sync_threads_or(beam.is_some().into()) == 0 {
            continue;
        }
        for tile in spots[layer.first as usize..][..layer.count as usize].chunks(TILE) {
            let t = thread::rank_in_block() as usize;
            if let Some(&spot) = tile.get(t) {
                SPOTS[t].store(spot);
            }
            thread::sync_threads();
            if let Some((core, halo)) = &beam {
                let reach2 = 8.0 / halo.falloff;
                for spot in SPOTS[..tile.len()].iter().map(DeviceCell::load) {
                    let radius2 = (x - spot.x).powi(2) + (y - spot.y).powi(2);
                    if radius2 < reach2 {
                        dose += spot.weight * (core.at(radius2) + halo.at(radius2));
                    }
                }
            }
            thread::sync_threads();
        }
    }
    if depth.is_some() {
        doses[voxel].store(dose);
    }
}
