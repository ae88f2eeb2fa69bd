//! The spatial pass of ReSTIR for direct light. Each pixel resamples its own light and those of a few similar neighbours,
//! and is shaded by the one that wins.

use core::ops::Sub;

use cuda_std::FloatExt;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

/// Each pixel mirrors these at random.
const OFFSETS: [(isize, isize); 5] = [(3, 1), (-2, 6), (-9, -4), (7, -11), (15, 8)];

#[derive(Clone, Copy)]
#[repr(C)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

/// In view space. The sky has a depth of zero.
#[repr(C, align(16))]
pub struct Surface {
    position: Vec3,
    depth: f32,
    normal: Vec3,
    albedo: f32,
}

#[repr(C, align(16))]
pub struct Light {
    position: Vec3,
    range: f32,
    colour: Vec3,
    luminance: f32,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Reservoir {
    light: u16,
    samples: u16,
    weight: f32,
}

impl Surface {
    fn resembles(&self, other: &Self) -> bool {
        (self.depth - other.depth).abs() < 0.1 * self.depth && self.normal.dot(other.normal) > 0.9
    }

    /// The part of a light that this reflects, shadows aside.
    fn reflectance(&self, light: &Light) -> f32 {
        let towards = light.position - self.position;
        let square = towards.dot(towards);
        let window = (1.0 - (square / (light.range * light.range)).powi(2)).max(0.0);
        self.albedo * self.normal.dot(towards).max(0.0) * square.rsqrt() * window * window / (square + 0.01)
    }
}

struct Random(u32);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277_803_737);
        (word >> 22) ^ word
    }

    fn uniform(&mut self) -> f32 {
        (self.word() >> 8) as f32 / 16_777_216.0
    }
}

#[kernel]
pub fn restir_reuse(
    surfaces: &[Surface],
    reservoirs: &[Reservoir],
    lights: &[Light],
    mut image: OutSlice<F32x4>,
    width: usize,
    height: usize,
    frame: u32,
) {
    let Some((i, pixel)) = image.get_mut() else { return };
    let here = &surfaces[i];
    if here.depth == 0.0 {
        *pixel = F32x4::default();
        return;
    }
    let mut random = Random((i as u32).wrapping_mul(0x9e37_79b9) ^ frame);
    let flips = random.word();
    let [sign_x, sign_y] = [1, 2].map(|bit| if flips & bit == 0 { 1 } else { -1 });
    let neighbours = OFFSETS.map(|(dx, dy)| {
        let x = (i % width).checked_add_signed(sign_x * dx).filter(|&x| x < width)?;
        let y = (i / width).checked_add_signed(sign_y * dy).filter(|&y| y < height)?;
        Some(y * width + x).filter(|&other| here.resembles(&surfaces[other]))
    });

    let (mut total, mut winner) = (0.0, None);
    for source in [i].into_iter().chain(neighbours.into_iter().flatten()) {
        let reservoir = reservoirs[source];
        let light = &lights[usize::from(reservoir.light)];
        let weight =
            here.reflectance(light) * light.luminance * reservoir.weight * f32::from(reservoir.samples);
        total += weight;
        if random.uniform() * total < weight {
            winner = Some(light);
        }
    }

    *pixel = winner.map_or(F32x4::new(0.0, 0.0, 0.0, 1.0), |light| {
        // Only the pixels that could have chosen this light count, or the result would be too dark.
        let others =
            neighbours.into_iter().flatten().filter(|&other| surfaces[other].reflectance(light) > 0.0);
        let samples: u32 = others.chain([i]).map(|source| u32::from(reservoirs[source].samples)).sum();
        let scale = total / (samples as f32 * light.luminance);
        F32x4::new(light.colour.x * scale, light.colour.y * scale, light.colour.z * scale, 1.0)
    });
}
