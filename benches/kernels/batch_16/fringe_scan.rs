//! A point cloud from a structured-light scanner's photographs: four shifted fringes and a Gray code.

use std::array::from_fn;
use std::f32::consts::TAU;

use cuda_std::prelude::*;

/// The last bit changes in the middle of a fringe, so that it can settle doubts at the ends.
const CODE_BITS: usize = 7;
/// Fringes fainter than this are in shadow.
const MIN_CONTRAST: i32 = 12;

#[repr(C)]
pub struct Rig {
    centre: [f32; 2],
    inverse_focal: f32,
    distortion: f32,
    /// The projector lights the plane `first + fringe * sweep`, in the camera's frame.
    first: [f32; 4],
    sweep: [f32; 4],
}

impl Rig {
    fn triangulate(&self, x: usize, y: usize, fringe: f32) -> [f32; 3] {
        let u = (x as f32 - self.centre[0]) * self.inverse_focal;
        let v = (y as f32 - self.centre[1]) * self.inverse_focal;
        let stretch = 1.0 + self.distortion * (u * u + v * v);
        let ray = [stretch * u, stretch * v, 1.0];
        let [a, b, c, d] = from_fn(|i| self.first[i] + fringe * self.sweep[i]);
        let depth = -d / (a * ray[0] + b * ray[1] + c);
        ray.map(|component| depth * component)
    }
}

/// The position among the fringes and their contrast, unless the pixel is in shadow or glare.
fn decode(shifts: [u8; 4], stripes: [u8; CODE_BITS]) -> Option<(f32, f32)> {
    let [a, b, c, d] = shifts.map(i32::from);
    let (sine, cosine) = (b - d, a - c);
    let power = sine * sine + cosine * cosine;
    if power < MIN_CONTRAST * MIN_CONTRAST || shifts.contains(&u8::MAX) {
        return None;
    }
    let is_lit = |level: u8| 4 * i32::from(level) > a + b + c + d;
    let halves = stripes.into_iter().fold(0, |code, level| code << 1 | (code & 1) ^ u32::from(is_lit(level)));
    let whole = if cosine > 0 { (halves + 1) >> 1 } else { (halves >> 1) + u32::from(sine < 0) };
    let phase = (sine as f32).atan2(cosine as f32);
    Some((whole as f32 + phase * (1.0 / TAU), (power as f32).sqrt()))
}

/// Each point has a position and a quality, which is zero where nothing was measured.
#[kernel(block_dim(32, 8))]
pub fn fringe_scan(frames: &[u8], rigs: &[Rig], cloud: &[DeviceCell<[f32; 4]>], width: usize, height: usize) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x >= width || y >= height {
        return;
    }
    let level = |frame: usize| frames[(frame * height + y) * width + x];
    let point = decode(from_fn(level), from_fn(|bit| level(4 + bit))).map(|(fringe, contrast)| {
        let [x, y, z] = rigs[0].triangulate(x, y, fringe);
        [x, y, z, contrast]
    });
    cloud[y * width + x].store(point.unwrap_or_default());
}
