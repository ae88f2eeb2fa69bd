//! Carries floating debris through daily maps of ocean currents, by fourth-order Runge-Kutta steps.

use core::ops::{Add, Mul};

use cuda_std::prelude::*;

const METRES_PER_DEGREE: f32 = 111_195.0;
const CELLS_PER_DEGREE: f32 = 12.0;
const DAY: f32 = 86_400.0;
const TRADE_WIND: Vector = Vector { east: -6.0, north: -2.0 };

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector {
    east: f32,
    north: f32,
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { east: self.east + other.east, north: self.north + other.north }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self { east: self.east * factor, north: self.north * factor }
    }
}

#[repr(C)]
pub struct Drifter {
    /// In degrees from the maps' corner, which is on the equator.
    start: Vector,
    release_time: f32,
    windage: f32,
}

struct Ocean<'a> {
    currents: &'a [Vector],
    columns: usize,
    rows: usize,
    days: usize,
}

/// The grid point before a coordinate, and how far past it that lies.
fn locate(coordinate: f32, points: usize) -> (usize, f32) {
    let coordinate = coordinate.clamp(0.0, (points - 1) as f32);
    let before = (coordinate as usize).min(points - 2);
    (before, coordinate - before as f32)
}

fn blend(a: Vector, b: Vector, share: f32) -> Vector {
    a * (1.0 - share) + b * share
}

impl Ocean<'_> {
    fn current(&self, place: Vector, time: f32) -> Vector {
        let (x, fx) = locate(place.east * CELLS_PER_DEGREE, self.columns);
        let (y, fy) = locate(place.north * CELLS_PER_DEGREE, self.rows);
        let (day, ft) = locate(time * (1.0 / DAY), self.days);
        let on_row = |day: usize, y: usize| {
            let at = (day * self.rows + y) * self.columns + x;
            blend(self.currents[at], self.currents[at + 1], fx)
        };
        let on_day = |day: usize| blend(on_row(day, y), on_row(day, y + 1), fy);
        blend(on_day(day), on_day(day + 1), ft)
    }
}

#[kernel]
pub fn drifter_tracks(
    currents: &[Vector],
    drifters: &[Drifter],
    mut ends: OutSlice<Vector>,
    columns: usize,
    rows: usize,
    steps: usize,
    dt: f32,
) {
    let Some((i, end)) = ends.get_mut() else { return };
    let ocean = Ocean { currents, columns, rows, days: currents.len() / (columns * rows) };
    let drifter = &drifters[i];
    let degrees_per_second = |place: Vector, time: f32| {
        let speed = (ocean.current(place, time) + TRADE_WIND * drifter.windage) * (1.0 / METRES_PER_DEGREE);
        Vector { east: speed.east / place.north.to_radians().cos(), ..speed }
    };
    *end = (0..steps).fold(drifter.start, |place, step| {
        let time = drifter.release_time + step as f32 * dt;
        let k1 = degrees_per_second(place, time);
        let k2 = degrees_per_second(place + k1 * (0.5 * dt), time + 0.5 * dt);
        let k3 = degrees_per_second(place + k2 * (0.5 * dt), time + 0.5 * dt);
        let k4 = degrees_per_second(place + k3 * dt, time + dt);
        place + (k1 + (k2 + k3) * 2.0 + k4) * (dt / 6.0)
    });
}
