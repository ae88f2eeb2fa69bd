//! The reprojection errors of a photogrammetric survey, and their derivatives by dual numbers.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use cuda_std::prelude::*;

/// A camera's rotation vector, translation, focal length and two radial distortions, and then a point.
const UNKNOWNS: usize = 12;

#[derive(Clone, Copy)]
struct Dual {
    value: f32,
    slopes: [f32; UNKNOWNS],
}

impl Dual {
    fn variable(value: f32, index: usize) -> Self {
        Self { value, slopes: from_fn(|i| if i == index { 1.0 } else { 0.0 }) }
    }

    /// A function of `self`, given its value and its derivative there.
    fn chain(self, value: f32, derivative: f32) -> Self {
        Self { value, slopes: self.slopes.map(|slope| derivative * slope) }
    }

    fn recip(self) -> Self {
        let inverse = self.value.recip();
        self.chain(inverse, -inverse * inverse)
    }

    fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.chain(root, 0.5 / root)
    }
}

impl Add for Dual {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, slopes: from_fn(|i| self.slopes[i] + other.slopes[i]) }
    }
}

impl Sub for Dual {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, slopes: from_fn(|i| self.slopes[i] - other.slopes[i]) }
    }
}

impl Mul for Dual {
    type Output = Self;
    #[allow(clippy::suspicious_arithmetic_impl, reason = "it is the product rule")]
    fn mul(self, other: Self) -> Self {
        let slopes = from_fn(|i| self.value * other.slopes[i] + other.value * self.slopes[i]);
        Self { value: self.value * other.value, slopes }
    }
}

fn dot(a: &[Dual; 3], b: &[Dual; 3]) -> Dual {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Rodrigues' formula, for a rotation that is not zero.
fn rotate(rotation: &[Dual; 3], point: &[Dual; 3]) -> [Dual; 3] {
    let angle = dot(rotation, rotation).sqrt();
    let (s, c) = angle.value.sin_cos();
    let (sin, cos, inverse) = (angle.chain(s, c), angle.chain(c, -s), angle.recip());
    let axis = rotation.map(|component| component * inverse);
    let along = dot(&axis, point) * angle.chain(1.0 - c, s);
    from_fn(|i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        point[i] * cos + (axis[j] * point[k] - axis[k] * point[j]) * sin + axis[i] * along
    })
}

#[repr(C)]
pub struct Observation {
    camera: u32,
    point: u32,
    pixel: [f32; 2],
}

/// The output has a plane of residuals, and then one for each unknown.
#[kernel(block_dim(128))]
pub fn bundle_jacobians(
    cameras: &[[f32; 9]],
    points: &[[f32; 3]],
    observations: &[Observation],
    planes: &[DeviceCell<[f32; 2]>],
) {
    let index = thread::rank_in_grid();
    let Some(seen) = observations.get(index) else { return };
    let (camera, point) = (&cameras[seen.camera as usize], &points[seen.point as usize]);
    let [rx, ry, rz, tx, ty, tz, focal, k1, k2] = from_fn(|i| Dual::variable(camera[i], i));
    let [x, y, z] = rotate(&[rx, ry, rz], &from_fn(|i| Dual::variable(point[i], 9 + i)));

    let nearness = (z + tz).recip();
    let (u, v) = ((x + tx) * nearness, (y + ty) * nearness);
    let radius = u * u + v * v;
    let scale = focal + focal * radius * (k1 + k2 * radius);
    let (u, v) = (scale * u, scale * v);

    planes[index].store([u.value - seen.pixel[0], v.value - seen.pixel[1]]);
    for (unknown, (du, dv)) in u.slopes.into_iter().zip(v.slopes).enumerate() {
        planes[(unknown + 1) * observations.len() + index].store([du, dv]);
    }
}
