//! The velocity that a helicopter rotor's vortex filaments induce around it, by the law of Biot and Savart.

use std::f32::consts::PI;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const TILE: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vector(f32, f32, f32);

impl Vector {
    fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for Vector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;
    fn mul(self, scale: f32) -> Self {
        Self(self.0 * scale, self.1 * scale, self.2 * scale)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Segment {
    start: Vector,
    circulation: f32,
    end: Vector,
    core_radius: f32,
}

impl Segment {
    /// Times 4 pi, with Scully's core.
    fn velocity_at(&self, point: Vector) -> Vector {
        let (along, from_start, from_end) = (self.end - self.start, point - self.start, point - self.end);
        let (normal, core) = (along.cross(from_start), self.core_radius * self.core_radius);
        let projection = |ray: Vector| along.dot(ray) / (ray.dot(ray) + core).sqrt();
        let subtended = projection(from_start) - projection(from_end);
        normal * (self.circulation * subtended / (normal.dot(normal) + core * along.dot(along)))
    }
}

shared!(static SEGMENTS: [Segment; TILE]);

#[kernel(block_dim(128))]
pub fn rotor_downwash(wake: &[Segment], points: &[Vector], velocities: &[DeviceCell<Vector>], airspeed: f32) {
    let (index, t) = (thread::rank_in_grid(), thread::thread_idx_x() as usize);
    let point = points[index.min(points.len() - 1)];
    let mut induced = Vector::zeroed();
    for tile in wake.chunks(TILE) {
        if let Some(&segment) = tile.get(t) {
            SEGMENTS[t].store(segment);
        }
        thread::sync_threads();
        induced =
            SEGMENTS[..tile.len()].iter().fold(induced, |sum, cell| sum + cell.load().velocity_at(point));
        thread::sync_threads();
    }
    if let Some(velocity) = velocities.get(index) {
        velocity.store(induced * (0.25 / PI) + Vector(airspeed, 0.0, 0.0));
    }
}
