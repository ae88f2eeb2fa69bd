//! The recursive Newton-Euler algorithm: the efforts that give a robot's seven joints their accelerations, a thread for
//! each state. Vectors are in each link's own frame, whose z is the joint's axis.

use std::ops::{Add, Mul};

use cuda_std::prelude::*;

const JOINTS: usize = 7;
const GRAVITY: f32 = 9.81;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Vec3 {
    fn along_z(z: f32) -> Self {
        Self { x: 0.0, y: 0.0, z }
    }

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

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, k: f32) -> Self {
        Self { x: self.x * k, y: self.y * k, z: self.z * k }
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Joint {
    Revolute,
    Prismatic,
}

/// A link, with its modified Denavit-Hartenberg parameters.
#[repr(C)]
pub struct Link {
    joint: Joint,
    /// The sine and the cosine.
    twist: [f32; 2],
    length: f32,
    offset: f32,
    mass: f32,
    friction: f32,
    centre: Vec3,
    inertia: [Vec3; 3],
}

impl Link {
    fn momentum(&self, spin: Vec3) -> Vec3 {
        let [x, y, z] = self.inertia.map(|row| row.dot(spin));
        Vec3 { x, y, z }
    }
}

/// A link's place in its parent's frame.
#[derive(Clone, Copy, Default)]
struct Frame {
    twist: [f32; 2],
    turn: (f32, f32),
    origin: Vec3,
}

impl Frame {
    fn new(link: &Link, position: f32) -> Self {
        let (turn, offset) = match link.joint {
            Joint::Revolute => (position.sin_cos(), link.offset),
            Joint::Prismatic => ((0.0, 1.0), link.offset + position),
        };
        let [sin, cos] = link.twist;
        Self { twist: link.twist, turn, origin: Vec3 { x: link.length, y: -sin * offset, z: cos * offset } }
    }

    fn inward(&self, v: Vec3) -> Vec3 {
        let ([sa, ca], (sin, cos)) = (self.twist, self.turn);
        let y = sin * v.x + cos * v.y;
        Vec3 { x: cos * v.x - sin * v.y, y: ca * y - sa * v.z, z: sa * y + ca * v.z }
    }

    fn outward(&self, v: Vec3) -> Vec3 {
        let ([sa, ca], (sin, cos)) = (self.twist, self.turn);
        let y = ca * v.y + sa * v.z;
        Vec3 { x: cos * v.x + sin * y, y: cos * y - sin * v.x, z: ca * v.z - sa * v.y }
    }
}

/// A state has each joint's position, speed and acceleration.
#[kernel]
pub fn inverse_dynamics(links: &[Link], states: &[[[f32; 3]; JOINTS]], mut efforts: OutSlice<[f32; JOINTS]>) {
    let Some((n, efforts)) = efforts.get_mut() else { return };
    let (links, state) = (&links[..JOINTS], &states[n]);

    let mut loads = [(Frame::default(), Vec3::default(), Vec3::default()); JOINTS];
    let (mut spin, mut spin_rate, mut linear) = (Vec3::default(), Vec3::default(), Vec3::along_z(GRAVITY));
    for ((link, &[position, speed, acceleration]), load) in links.iter().zip(state).zip(&mut loads) {
        let frame = Frame::new(link, position);
        linear = frame.outward(linear + spin_rate.cross(frame.origin) + spin.cross(spin.cross(frame.origin)));
        (spin, spin_rate) = (frame.outward(spin), frame.outward(spin_rate));
        let coupling = spin.cross(Vec3::along_z(speed));
        match link.joint {
            Joint::Revolute => {
                spin_rate = spin_rate + coupling + Vec3::along_z(acceleration);
                spin.z += speed;
            }
            Joint::Prismatic => linear = linear + coupling * 2.0 + Vec3::along_z(acceleration),
        }
        let force = (linear + spin_rate.cross(link.centre) + spin.cross(spin.cross(link.centre))) * link.mass;
        let moment = link.momentum(spin_rate) + spin.cross(link.momentum(spin)) + link.centre.cross(force);
        *load = (frame, force, moment);
    }

    let (mut force, mut moment) = (Vec3::default(), Vec3::default());
    for (i, &(frame, own_force, own_moment)) in loads.iter().enumerate().rev() {
        (force, moment) = (force + own_force, moment + own_moment);
        let effort = match links[i].joint {
            Joint::Revolute => moment.z,
            Joint::Prismatic => force.z,
        };
        efforts[i] = effort + links[i].friction * state[i][1];
        force = frame.inward(force);
        moment = frame.inward(moment) + frame.origin.cross(force);
    }
}
