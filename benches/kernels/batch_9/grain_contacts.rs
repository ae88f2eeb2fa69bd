//! The contact forces of a discrete-element model: Hertzian spheres with damping and friction, sorted into cells.

use core::ops::{Add, Mul, Sub};

use cuda_std::prelude::*;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, k: f32) -> Self {
        Self { x: self.x * k, y: self.y * k, z: self.z * k }
    }
}

impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Sphere {
    centre: Vec3,
    radius: f32,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Motion {
    velocity: Vec3,
    mass: f32,
    spin: Vec3,
    friction: f32,
}

#[repr(C)]
pub struct Load {
    force: Vec3,
    torque: Vec3,
}

const GRAVITY: f32 = 9.81;
/// Below this sliding speed, friction is viscous.
const CREEP: f32 = 0.01;

#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel(block_dim(128))]
pub fn grain_contacts(
    spheres: &[Sphere],
    motions: &[Motion],
    cell_starts: &[u32],
    mut loads: OutSlice<Load>,
    side: usize,
    cells_per_length: f32,
    stiffness: f32,
    damping: f32,
) {
    let Some((i, load)) = loads.get_mut() else { return };
    let (sphere, motion) = (spheres[i], motions[i]);
    let around = |coordinate: f32| {
        let cell = ((coordinate * cells_per_length) as usize).min(side - 1);
        cell.saturating_sub(1)..(cell + 2).min(side)
    };
    let xs = around(sphere.centre.x);

    let mut force = Vec3 { x: 0.0, y: 0.0, z: -GRAVITY * motion.mass };
    let mut torque = Vec3::default();
    for z in around(sphere.centre.z) {
        for y in around(sphere.centre.y) {
            // The cells of a row hold one run of grains.
            let row = (z * side + y) * side;
            for j in cell_starts[row + xs.start] as usize..cell_starts[row + xs.end] as usize {
                let other = spheres[j];
                let apart = sphere.centre - other.centre;
                let (squared, reach) = (apart.dot(apart), sphere.radius + other.radius);
                if j == i || squared >= reach * reach {
                    continue;
                }
                let distance = squared.sqrt();
                let normal = apart * distance.recip();
                let overlap = (reach - distance).max(0.0);

                let moving = motions[j];
                let rolling = motion.spin * sphere.radius + moving.spin * other.radius;
                let relative = motion.velocity - moving.velocity - rolling.cross(normal);
                let parting = relative.dot(normal);
                let sliding = relative - normal * parting;

                let patch = (overlap * sphere.radius * other.radius / reach).sqrt();
                let push = (stiffness * patch * overlap * (1.0 - damping * parting)).max(0.0);
                let limit = motion.friction.min(moving.friction) * push;
                let drag = sliding * (-limit / sliding.dot(sliding).sqrt().max(CREEP));
                force = force + normal * push + drag;
                torque = torque + drag.cross(normal) * sphere.radius;
            }
        }
    }
    *load = Load { force, torque };
}
