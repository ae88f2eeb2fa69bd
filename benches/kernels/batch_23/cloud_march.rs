//! Renders a layer of cloud by marching through a tiling noise volume, with a short march to the sun for shade.

use core::f32::consts::PI;
use core::ops::{Add, Mul};

use cuda_std::prelude::*;

const SIDE: usize = 64;
const BASE: f32 = 1.0;
const THICKNESS: f32 = 1.0;
const TEXELS_PER_KM: f32 = 8.0;
const EXTINCTION: f32 = 6.0;
const SHADOW_STEPS: usize = 4;
const SHADOW_STRIDE: f32 = 0.1;
const SUN: Vec3 = Vec3::new(0.48, 0.6, 0.64);
const SUNLIGHT: Vec3 = Vec3::new(9.0, 8.4, 7.5);
const AMBIENT: Vec3 = Vec3::new(0.25, 0.3, 0.4);

type Volume = [[[u8; SIDE]; SIDE]; SIDE];

#[derive(Clone, Copy)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Vec3 {
    const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

/// The texels on either side of a coordinate, and the weight of the second.
fn straddle(km: f32) -> (usize, usize, f32) {
    let at = km * TEXELS_PER_KM;
    let first = (at.floor() as i32).rem_euclid(SIDE as i32) as usize;
    (first, (first + 1) % SIDE, at - at.floor())
}

fn density(noise: &Volume, cover: f32, at: Vec3) -> f32 {
    let [(x0, x1, u), (y0, y1, v), (z0, z1, w)] = [at.x, at.y, at.z].map(straddle);
    let line = |z: usize, y: usize| lerp(noise[z][y][x0].into(), noise[z][y][x1].into(), u);
    let plane = |z| lerp(line(z, y0), line(z, y1), v);
    let height = (at.y - BASE) / THICKNESS;
    let profile = (4.0 * height * (1.0 - height)).max(0.0);
    (lerp(plane(z0), plane(z1), w) * (1.0 / 255.0) + cover - 1.0).max(0.0) * profile
}

/// The phase function of Henyey and Greenstein.
fn phase(cosine: f32, g: f32) -> f32 {
    let d = 1.0 + g * g - 2.0 * g * cosine;
    (1.0 - g * g) / (4.0 * PI * d * d.sqrt())
}

#[kernel]
pub fn cloud_march(noise: &[Volume], mut image: OutSlice<[f32; 4]>, width: usize, steps: usize, cover: f32) {
    let Some((i, pixel)) = image.get_mut() else { return };
    let noise = &noise[0];
    let (u, v) = ((i % width) as f32 / width as f32, (i / width) as f32 / width as f32);
    let ray = Vec3::new(u - 0.5, 1.0 - v, 0.7);
    let ray = ray * ray.dot(ray).sqrt().recip();
    let stride = THICKNESS / (ray.y * steps as f32);
    let glare = lerp(phase(ray.dot(SUN), 0.6), phase(ray.dot(SUN), -0.3), 0.3);

    let (mut colour, mut clear) = (Vec3::new(0.0, 0.0, 0.0), 1.0);
    for step in 0..steps {
        let at = ray * (BASE / ray.y + (step as f32 + 0.5) * stride);
        let here = density(noise, cover, at);
        if here > 0.0 {
            let towards_sun = (1..=SHADOW_STEPS).map(|n| at + SUN * (n as f32 * SHADOW_STRIDE));
            let shade: f32 = towards_sun.map(|at| density(noise, cover, at)).sum();
            let light = SUNLIGHT * (glare * (-EXTINCTION * SHADOW_STRIDE * shade).exp()) + AMBIENT;
            let passed = (-EXTINCTION * stride * here).exp();
            colour = colour + light * (clear * (1.0 - passed));
            clear *= passed;
        }
    }
    let colour = colour + Vec3::new(lerp(0.6, 0.2, ray.y), lerp(0.75, 0.4, ray.y), 0.9) * clear;
    *pixel = [colour.x, colour.y, colour.z, 1.0 - clear];
}
