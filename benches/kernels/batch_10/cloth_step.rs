//! One step of a cloth of masses and damped springs, in wind and over a ball.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3(f32, f32, f32);

impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    position: Vec3,
    velocity: Vec3,
}

/// A family of springs: where they lead, their length in grid spacings, and their stiffness per unit mass.
struct Springs {
    offsets: [(isize, isize); 4],
    rest: f32,
    stiffness: f32,
}

/// Stretch, shear and bend.
const SPRINGS: [Springs; 3] = [
    Springs { offsets: [(-1, 0), (1, 0), (0, -1), (0, 1)], rest: 1.0, stiffness: 4e5 },
    Springs {
        offsets: [(-1, -1), (1, -1), (-1, 1), (1, 1)],
        rest: core::f32::consts::SQRT_2,
        stiffness: 1e5,
    },
    Springs { offsets: [(-2, 0), (2, 0), (0, -2), (0, 2)], rest: 2.0, stiffness: 2e4 },
];
const DAMPING: f32 = 40.0;
const DRAG: f32 = 0.8;
const GRAVITY: Vec3 = Vec3(0.0, 0.0, -9.81);
const WIND: Vec3 = Vec3(3.0, 1.0, 0.5);
const BALL: Vec3 = Vec3(0.0, 0.0, -0.45);
const RADIUS: f32 = 0.5;
const CONTACT: f32 = 5e3;

#[kernel]
pub fn cloth_step(
    before: &[Particle],
    after: &[DeviceCell<Particle>],
    width: usize,
    height: usize,
    spacing: f32,
    dt: f32,
) {
    let x = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let y = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if x >= width || y >= height {
        return;
    }
    let neighbour = |(dx, dy): (isize, isize)| {
        let x = x.checked_add_signed(dx).filter(|&x| x < width)?;
        let y = y.checked_add_signed(dy).filter(|&y| y < height)?;
        Some(before[y * width + x])
    };
    let Particle { position, velocity } = before[y * width + x];

    let air = WIND - velocity;
    let mut acceleration = GRAVITY + air * (DRAG * air.length());
    for springs in &SPRINGS {
        for other in springs.offsets.into_iter().filter_map(neighbour) {
            let apart = other.position - position;
            let length = apart.length();
            let direction = apart * length.recip();
            let stretch = length - springs.rest * spacing;
            let pull = springs.stiffness * stretch + DAMPING * (other.velocity - velocity).dot(direction);
            acceleration = acceleration + direction * pull;
        }
    }
    let outward = position - BALL;
    let distance = outward.length();
    if distance < RADIUS {
        acceleration = acceleration + outward * (CONTACT * (RADIUS - distance) / distance);
    }

    // The first row is pinned.
    let velocity = if y == 0 { Vec3::zeroed() } else { velocity + acceleration * dt };
    after[y * width + x].store(Particle { position: position + velocity * dt, velocity });
}
