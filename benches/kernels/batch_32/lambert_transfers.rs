//! A porkchop plot. For each date of departure and of arrival, Izzo's method solves Lambert's problem for the direct
//! prograde transfer.

use core::array;

use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const MAX_ITERATIONS: usize = 12;

type Vector = [f64; 3];

#[repr(C)]
pub struct State {
    time: f64,
    position: Vector,
    velocity: Vector,
}

fn norm(v: Vector) -> f64 {
    v.iter().map(|x| x * x).sum::<f64>().sqrt()
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn flight_time(x: f64, y: f64, lambda: f64) -> f64 {
    let e = 1.0 - x * x;
    if (x - 1.0).abs() < 0.01 {
        // Battin's series, as the closed form cancels near a parabola.
        let eta = y - lambda * x;
        let z = 0.5 * (1.0 - lambda - x * eta);
        let series = (0..6).map(f64::from).rev().fold(1.0, |sum, k| 1.0 + sum * z * (3.0 + k) / (2.5 + k));
        return 0.5 * eta * (eta * eta * series * (4.0 / 3.0) + 4.0 * lambda);
    }
    let root = e.abs().sqrt();
    let psi = if e > 0.0 {
        (x * y + lambda * e).acos()
    } else {
        ((y - x * lambda) * root + x * y + lambda * e).ln()
    };
    (psi / root - x + lambda * y) / e
}

/// Householder's iteration for Lancaster's `x` and `y`.
fn solve(lambda: f64, target: f64) -> Option<(f64, f64)> {
    let (l2, l3) = (lambda.powi(2), lambda.powi(3));
    let y_of = |x: f64| (1.0 - l2 * (1.0 - x * x)).sqrt();
    let (t0, t1) = (lambda.acos() + lambda * (1.0 - l2).sqrt(), 2.0 / 3.0 * (1.0 - l3));
    let mut x = if target < t1 {
        2.5 * t1 * (t1 - target) / (target * (1.0 - l2 * l3)) + 1.0
    } else {
        let power = if target >= t0 { 2.0 / 3.0 } else { 1.0 / (t0 / t1).log2() };
        (t0 / target).powf(power) - 1.0
    };
    for _ in 0..MAX_ITERATIONS {
        let y = y_of(x);
        let t = flight_time(x, y, lambda);
        let (over_e, over_y) = ((1.0 - x * x).recip(), y.recip());
        let d1 = (3.0 * t * x - 2.0 + 2.0 * l3 * x * over_y) * over_e;
        let d2 = (3.0 * t + 5.0 * x * d1 + 2.0 * (1.0 - l2) * l3 * over_y.powi(3)) * over_e;
        let d3 = (7.0 * x * d2 + 8.0 * d1 - 6.0 * (1.0 - l2) * l2 * l3 * x * over_y.powi(5)) * over_e;
        let miss = t - target;
        let step = miss * (d1 * d1 - 0.5 * miss * d2) / (d1 * (d1 * d1 - miss * d2) + d3 * miss * miss / 6.0);
        x -= step;
        if step.abs() < 1e-7 {
            return Some((x, y_of(x)));
        }
    }
    None
}

/// The speeds relative to the two planets.
fn transfer(from: &State, to: &State, mu: f64) -> Option<[f32; 2]> {
    if to.time <= from.time {
        return None;
    }
    let (r1, r2) = (norm(from.position), norm(to.position));
    let chord = norm(array::from_fn(|k| to.position[k] - from.position[k]));
    let s = 0.5 * (r1 + r2 + chord);
    let normal = cross(from.position, to.position);
    let way = 1.0f64.copysign(normal[2]);
    let lambda = way * (1.0 - chord / s).sqrt();
    let (x, y) = solve(lambda, (2.0 * mu / s.powi(3)).sqrt() * (to.time - from.time))?;

    let (gamma, rho) = ((0.5 * mu * s).sqrt(), (r1 - r2) / chord);
    let (minus, plus) = (lambda * y - x, lambda * y + x);
    let across = way * (1.0 - rho * rho).sqrt() * (y + lambda * x) / norm(normal);
    let excess = |planet: &State, radius: f64, radial: f64| {
        let (tangent, scale) = (cross(normal, planet.position), gamma / (radius * radius));
        norm(array::from_fn(|k| {
            scale * (radial * planet.position[k] + across * tangent[k]) - planet.velocity[k]
        })) as f32
    };
    Some([excess(from, r1, minus - rho * plus), excess(to, r2, -minus - rho * plus)])
}

/// A pair of dates with no transfer gets -1.
#[kernel]
pub fn lambert_transfers(departures: &[State], arrivals: &[State], mut speeds: OutSlice<F32x2>, mu: f32) {
    let Some((i, speeds)) = speeds.get_mut() else { return };
    let (from, to) = (&departures[i % departures.len()], &arrivals[i / departures.len()]);
    *speeds = transfer(from, to, f64::from(mu)).unwrap_or([-1.0; 2]).into();
}
