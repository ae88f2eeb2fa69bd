//! Deferred shading: each tile of the screen culls the lights, and shades its pixels with those that remain.

use core::f32::consts::PI;

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::glam::Vec3;
use cuda_std::prelude::*;

const TILE: usize = 16;
const MOST_LIGHTS: usize = 1024;

#[repr(C)]
pub struct Texel {
    depth: f32,
    normal: [i16; 2],
    albedo: [u8; 4],
    roughness: u16,
    metalness: u16,
}

/// A point light in view space.
#[repr(C)]
pub struct Light {
    position: Vec3,
    radius: f32,
    colour: Vec3,
    intensity: f32,
}

struct Surface {
    position: Vec3,
    normal: Vec3,
    view: Vec3,
    diffuse: Vec3,
    specular: Vec3,
    alpha: f32,
}

impl Surface {
    fn new(texel: &Texel, position: Vec3) -> Self {
        let [x, y] = texel.normal.map(|n| f32::from(n) / 32767.0);
        let [red, green, blue, _] = texel.albedo.map(f32::from);
        let albedo = Vec3::new(red, green, blue) * (1.0 / 255.0);
        let [roughness, metalness] = [texel.roughness, texel.metalness].map(|n| f32::from(n) / 65535.0);
        Self {
            position,
            normal: Vec3::new(x, y, -(1.0 - x * x - y * y).max(0.0).sqrt()),
            view: -position.normalize(),
            diffuse: albedo * ((1.0 - metalness) / PI),
            specular: Vec3::splat(0.04).lerp(albedo, metalness),
            alpha: roughness * roughness,
        }
    }

    /// Lambert's term and a GGX lobe.
    fn reflect(&self, light: &Light) -> Vec3 {
        let offset = light.position - self.position;
        let distance2 = offset.length_squared();
        let window = 1.0 - (distance2 / (light.radius * light.radius)).powi(2);
        let towards = offset.normalize();
        let n_l = self.normal.dot(towards);
        if window <= 0.0 || n_l <= 0.0 {
            return Vec3::ZERO;
        }
        let half = (towards + self.view).normalize();
        let (n_h, n_v) = (self.normal.dot(half), self.normal.dot(self.view).max(1e-3));
        let alpha2 = self.alpha * self.alpha;
        let spread = alpha2 / (PI * (n_h * n_h * (alpha2 - 1.0) + 1.0).powi(2));
        let visible = 0.5 / (2.0 * n_l * n_v * (1.0 - self.alpha) + (n_l + n_v) * self.alpha);
        let fresnel = self.specular.lerp(Vec3::ONE, (1.0 - half.dot(self.view)).powi(5));
        let strength = light.intensity * window * window * n_l / (distance2 + 1.0);
        (self.diffuse + fresnel * (spread * visible)) * light.colour * strength
    }
}

shared! {
    static NEAREST: u32;
    static FARTHEST: u32;
    static COUNT: u32;
    static VISIBLE: [u32; MOST_LIGHTS];
}

#[kernel(block_dim(16, 16))]
pub fn tiled_lights(
    texels: &[Texel],
    lights: &[Light],
    image: &[DeviceCell<[f32; 3]>],
    width: usize,
    height: usize,
    pixel_size: f32,
) {
    let (left, top) = (thread::block_idx_x() as usize * TILE, thread::block_idx_y() as usize * TILE);
    let (x, y) = (left + thread::thread_idx_x() as usize, top + thread::thread_idx_y() as usize);
    let t = thread::rank_in_block() as usize;
    let ray = |x: f32, y: f32| {
        Vec3::new((x - 0.5 * width as f32) * pixel_size, (y - 0.5 * height as f32) * pixel_size, 1.0)
    };
    if t == 0 {
        NEAREST.store(u32::MAX);
        FARTHEST.store(0);
        COUNT.store(0);
    }
    thread::sync_threads();

    // Positive floats are in the order of their bits.
    let texel = (x < width && y < height).then(|| &texels[y * width + x]);
    if let Some(texel) = texel {
        NEAREST.as_atomic().fetch_min(texel.depth.to_bits(), Relaxed);
        FARTHEST.as_atomic().fetch_max(texel.depth.to_bits(), Relaxed);
    }
    thread::sync_threads();

    let (near, far) = (f32::from_bits(NEAREST.load()), f32::from_bits(FARTHEST.load()));
    let (first, last) = (ray(left as f32, top as f32), ray((left + TILE) as f32, (top + TILE) as f32));
    let (low, high) = ((first * near).min(first * far), (last * near).max(last * far));
    for (i, light) in lights.iter().enumerate().take(MOST_LIGHTS).skip(t).step_by(TILE * TILE) {
        if light.position.clamp(low, high).distance_squared(light.position) < light.radius * light.radius {
            VISIBLE[COUNT.as_atomic().fetch_add(1, Relaxed) as usize].store(i as u32);
        }
    }
    thread::sync_threads();

    let Some(texel) = texel else { return };
    let surface = Surface::new(texel, ray(x as f32 + 0.5, y as f32 + 0.5) * texel.depth);
    let visible = &VISIBLE[..COUNT.load() as usize];
    let direct: Vec3 = visible.iter().map(|i| surface.reflect(&lights[i.load() as usize])).sum();
    let radiance = direct + 0.1 * surface.diffuse;
    image[y * width + x].store((radiance / (radiance + 1.0)).to_array());
}
