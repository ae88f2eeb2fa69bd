//! Fuses depth images into a truncated signed distance volume, with a thread for each column of voxels.

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const IMAGE_WIDTH: usize = 640;
const IMAGE_HEIGHT: usize = 480;
const FOCAL_LENGTH: f32 = 525.0;
const NEAR: f32 = 0.1;
/// Weights fade over this many pixels at an image's edge.
const FADE: f32 = 16.0;
const MAX_WEIGHT: f32 = 16.0;

/// Depths in millimetres.
type Image = [[u16; IMAGE_WIDTH]; IMAGE_HEIGHT];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Voxel {
    distance: f32,
    weight: f32,
}

/// From voxel coordinates to a camera's, in metres.
#[repr(C)]
pub struct Pose([[f32; 4]; 3]);

impl Pose {
    fn apply(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.0.map(|[a, b, c, d]| a * x + b * y + c * z + d)
    }
}

fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

fn observe(image: &Image, [x, y, z]: [f32; 3], truncation: f32) -> Option<Voxel> {
    if z < NEAR {
        return None;
    }
    let (right, bottom) = ((IMAGE_WIDTH - 1) as f32, (IMAGE_HEIGHT - 1) as f32);
    let scale = FOCAL_LENGTH / z;
    let (u, v) = (x * scale + 0.5 * right, y * scale + 0.5 * bottom);
    let margin = u.min(right - u).min(v.min(bottom - v));
    if margin <= 0.0 {
        return None;
    }
    let (column, row) = (u as usize, v as usize);
    let along = |line: &[u16]| lerp(line[column].into(), line[column + 1].into(), u.fract());
    let depth = 0.001 * lerp(along(&image[row]), along(&image[row + 1]), v.fract());
    let distance = (depth - z) / truncation;
    (distance > -1.0).then(|| Voxel {
        distance: distance.min(1.0),
        weight: (margin / FADE).min(1.0) * (1.0 + distance).min(1.0),
    })
}

#[kernel]
pub fn depth_fusion(
    volume: &[Voxel],
    images: &[Image],
    poses: &[Pose],
    fused: &[DeviceCell<Voxel>],
    side: usize,
    layers: usize,
    truncation: f32,
) {
    let x = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let y = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if x >= side || y >= side {
        return;
    }
    for z in 0..layers {
        let index = (z * side + y) * side + x;
        let old = volume[index];
        let (mut sum, mut weight) = (old.distance * old.weight, old.weight);
        for (image, pose) in images.iter().zip(poses) {
            if let Some(seen) = observe(image, pose.apply([x as f32, y as f32, z as f32]), truncation) {
                sum += seen.distance * seen.weight;
                weight += seen.weight;
            }
        }
        fused[index].store(Voxel { distance: sum / weight, weight: weight.min(MAX_WEIGHT) });
    }
}
