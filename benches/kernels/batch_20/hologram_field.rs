//! The light that a cloud of points sends to each pixel of a holographic display, in Fresnel's approximation.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const BATCH: usize = 256;
/// Phases are fractions of a turn in 32 bits, so they wrap exactly.
const RADIANS_PER_UNIT: f32 = PI / (1u32 << 31) as f32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Source {
    x: i16,
    y: i16,
    /// The phase for each square pixel of distance, which falls with depth.
    curvature: u32,
    /// How far away, in pixels, the fringes become too fine for the display.
    reach: u16,
    phase: u16,
    amplitude: f32,
}

impl Source {
    fn wave_at(&self, x: i32, y: i32) -> Option<[f32; 2]> {
        let (dx, dy) = (x.abs_diff(self.x.into()), y.abs_diff(self.y.into()));
        if dx.max(dy) > self.reach.into() {
            return None;
        }
        let phase = self.curvature.wrapping_mul(dx * dx + dy * dy).wrapping_add(u32::from(self.phase) << 16);
        let (sin, cos) = (phase as i32 as f32 * RADIANS_PER_UNIT).sin_cos();
        Some([self.amplitude * cos, self.amplitude * sin])
    }
}

shared! {
    static SOURCES: [Source; BATCH];
}

#[kernel(block_dim(16, 16))]
pub fn hologram_field(sources: &[Source], field: &[DeviceCell<[f32; 2]>], width: usize, height: usize) {
    let pixel = thread::index_2d();
    let t = thread::rank_in_block() as usize;

    let (mut real, mut imaginary) = (0.0, 0.0);
    for batch in sources.chunks(BATCH) {
        if let Some(&source) = batch.get(t) {
            SOURCES[t].store(source);
        }
        thread::sync_threads();
        let staged = SOURCES[..batch.len()].iter();
        for [re, im] in staged.filter_map(|source| source.load().wave_at(pixel.x as i32, pixel.y as i32)) {
            real += re;
            imaginary += im;
        }
        thread::sync_threads();
    }

    let (x, y) = (pixel.x as usize, pixel.y as usize);
    if x < width && y < height {
        field[y * width + x].store([real, imaginary]);
    }
}
