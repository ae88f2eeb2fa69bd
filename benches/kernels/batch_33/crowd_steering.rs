//! The next velocity of each pedestrian in an evacuation, by Helbing's social forces. People are sorted by the cell that
//! they stand in, and each cell lists the walls in reach of it.

use core::ops::{Add, Mul, Range, Sub};

use cuda_std::prelude::*;

/// The side of a cell, and the distance at which forces fade out, in metres.
const REACH: f32 = 2.0;
const REPULSION: f32 = 25.0;
const FALLOFF: f32 = 0.3;
const STIFFNESS: f32 = 300.0;
const FRICTION: f32 = 60.0;
const RELAXATION: f32 = 0.5;
/// How much someone behind counts, against someone ahead.
const REAR_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Vector(f32, f32);

impl Vector {
    fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

#[repr(C, align(16))]
pub struct Person {
    position: Vector,
    velocity: Vector,
    heading: Vector,
    radius: f32,
    pace: f32,
}

impl Person {
    /// The acceleration from a disc, if it is in reach and is not this person.
    fn pushed_by(&self, centre: Vector, radius: f32, velocity: Vector) -> Option<Vector> {
        let away = self.position - centre;
        let square = away.dot(away);
        if square == 0.0 || square >= REACH * REACH {
            return None;
        }
        let distance = square.sqrt();
        let (normal, overlap) = (away * distance.recip(), self.radius + radius - distance);
        let attention = REAR_WEIGHT + (1.0 - REAR_WEIGHT) * 0.5 * (1.0 - normal.dot(self.heading));
        let mut push =
            normal * (REPULSION * (overlap / FALLOFF).exp() * attention * (1.0 - distance / REACH));
        if overlap > 0.0 {
            let tangent = Vector(-normal.1, normal.0);
            let slip = (velocity - self.velocity).dot(tangent);
            push = push + (normal * STIFFNESS + tangent * (FRICTION * slip)) * overlap;
        }
        Some(push)
    }
}

#[repr(C, align(16))]
pub struct Wall {
    start: Vector,
    extent: Vector,
}

impl Wall {
    fn nearest(&self, point: Vector) -> Vector {
        let part = (point - self.start).dot(self.extent) / self.extent.dot(self.extent);
        self.start + self.extent * part.clamp(0.0, 1.0)
    }
}

/// The items of a run of cells.
fn items(starts: &[u32], cells: Range<usize>) -> Range<usize> {
    starts[cells.start] as usize..starts[cells.end] as usize
}

/// The site is `side` cells each way.
#[kernel]
pub fn crowd_steering(
    people: &[Person],
    person_starts: &[u32],
    walls: &[Wall],
    wall_starts: &[u32],
    mut velocities: OutSlice<Vector>,
    side: usize,
    time_step: f32,
) {
    let Some((i, next)) = velocities.get_mut() else { return };
    let me = &people[i];
    let [column, row] = [me.position.0, me.position.1].map(|it| ((it / REACH) as usize).min(side - 1));
    let (left, right) = (column.saturating_sub(1), (column + 2).min(side));

    let from_people = (row.saturating_sub(1)..(row + 2).min(side))
        .flat_map(|row| &people[items(person_starts, row * side + left..row * side + right)])
        .filter_map(|other| me.pushed_by(other.position, other.radius, other.velocity));
    let cell = row * side + column;
    let from_walls = walls[items(wall_starts, cell..cell + 1)]
        .iter()
        .filter_map(|wall| me.pushed_by(wall.nearest(me.position), 0.0, Vector(0.0, 0.0)));
    let drive = (me.heading * me.pace - me.velocity) * RELAXATION.recip();
    let acceleration = from_people.chain(from_walls).fold(drive, Vector::add);

    let velocity = me.velocity + acceleration * time_step;
    *next = velocity * (1.3 * me.pace / velocity.length()).min(1.0);
}
