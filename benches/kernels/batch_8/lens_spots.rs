//! Tolerancing of a camera lens: the image of a point through each of many imperfect copies.
//! A block has one copy and one field angle, and a thread one point of the pupil in three colours.

use std::ops::{Add, Mul, Sub};

use cuda_std::FloatExt;
use cuda_std::group::Block;
use cuda_std::prelude::*;

const COLOURS: usize = 3;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector {
    x: f64,
    y: f64,
    z: f64,
}

impl Vector {
    const AXIS: Self = Self { x: 0.0, y: 0.0, z: 1.0 };

    fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn radius2(self) -> f64 {
        self.x * self.x + self.y * self.y
    }
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f64> for Vector {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

#[repr(C, u32)]
pub enum Shape {
    Flat,
    Sphere { curvature: f64 },
    Asphere { curvature: f64, conic: f64, terms: [f64; 3] },
}

#[repr(C)]
pub struct Surface {
    shape: Shape,
    /// From the vertex before.
    offset: Vector,
    radius: f64,
    /// The index before the surface over that after it.
    ratios: [f64; COLOURS],
}

impl Shape {
    /// Where a ray meets the surface, and the normal there.
    fn meet(&self, origin: Vector, direction: Vector) -> Option<(Vector, Vector)> {
        let mut point = origin - direction * (origin.z / direction.z);
        match *self {
            Self::Flat => Some((point, Vector::AXIS)),
            Self::Sphere { curvature } => {
                let f = curvature * point.radius2();
                let g = direction.z - curvature * (point.x * direction.x + point.y * direction.y);
                let discriminant = g * g - curvature * f;
                if discriminant < 0.0 {
                    return None;
                }
                point = point + direction * (f / (g + discriminant.sqrt()));
                Some((point, Vector::AXIS - point * curvature))
            }
            Self::Asphere { curvature, conic, terms: [a4, a6, a8] } => {
                for _ in 0..10 {
                    let r2 = point.radius2();
                    let under = 1.0 - (1.0 + conic) * curvature * curvature * r2;
                    if under <= 0.0 {
                        return None;
                    }
                    let root = under.sqrt();
                    let sag = curvature * r2 / (1.0 + root) + r2 * r2 * (a4 + r2 * (a6 + r2 * a8));
                    let slope = curvature / root + r2 * (4.0 * a4 + r2 * (6.0 * a6 + r2 * 8.0 * a8));
                    let normal = Vector { z: 1.0, ..point * -slope };
                    let gap = sag - point.z;
                    if gap.abs() < 1e-10 {
                        return Some((point, normal * normal.dot(normal).rsqrt()));
                    }
                    point = point + direction * (gap / normal.dot(direction));
                }
                None
            }
        }
    }
}

/// Where a ray lands on the last surface, if it gets there.
fn trace(lens: &[Surface], colour: usize, mut point: Vector, mut direction: Vector) -> Option<Vector> {
    for surface in lens {
        let (hit, normal) = surface.shape.meet(point - surface.offset, direction)?;
        let (ratio, cosine) = (surface.ratios[colour], direction.dot(normal));
        let refracted2 = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
        if hit.radius2() > surface.radius * surface.radius || refracted2 < 0.0 {
            return None;
        }
        point = hit;
        direction = direction * ratio + normal * (refracted2.sqrt() - ratio * cosine);
    }
    Some(point)
}

/// A spot is its centre in millimetres, its RMS radius in micrometres, and the percentage of light in it.
#[kernel(block_dim(256))]
pub fn lens_spots(
    surfaces: &[Surface],
    pupil: &[Vector],
    fields: &[Vector],
    spots: &[DeviceCell<[f32; 4]>],
    per_lens: usize,
) {
    let (copy, field) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let t = thread::thread_idx_x() as usize;
    let lens = &surfaces[copy * per_lens..][..per_lens];

    let (mut x, mut y, mut squares, mut rays) = (0.0, 0.0, 0.0, 0.0);
    for hit in (0..COLOURS).filter_map(|colour| trace(lens, colour, pupil[t], fields[field])) {
        (x, y) = (x + hit.x, y + hit.y);
        squares += hit.radius2();
        rays += 1.0;
    }
    let [x, y, squares, rays] = [x, y, squares, rays].map(Block::sum);
    if t == 0 {
        let (x, y) = (x / rays, y / rays);
        let radius = (squares / rays - (x * x + y * y)).sqrt();
        let spot = [x, y, 1000.0 * radius, rays * (100.0 / (256 * COLOURS) as f64)];
        spots[copy * fields.len() + field].store(spot.map(|value| value as f32));
    }
}
