//! One step of an explicit crash simulation. A thread takes an eight-node brick with one integration point, updates
//! its stress with Johnson-Cook plasticity, and finds its nodal forces with viscous hourglass control.

use std::array::from_fn;

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

type Vector = [f32; 3];
type Matrix = [Vector; 3];

const CORNERS: [Vector; 8] = [
    [-1.0, -1.0, -1.0],
    [1.0, -1.0, -1.0],
    [1.0, 1.0, -1.0],
    [-1.0, 1.0, -1.0],
    [-1.0, -1.0, 1.0],
    [1.0, -1.0, 1.0],
    [1.0, 1.0, 1.0],
    [-1.0, 1.0, 1.0],
];
/// The plane that holds each component of a stress.
const VOIGT: [[usize; 3]; 3] = [[0, 5, 4], [5, 1, 3], [4, 3, 2]];
const STATE_PLANES: usize = 7;

#[repr(C)]
pub struct Material {
    lambda: f32,
    shear: f32,
    yield_stress: f32,
    hardening: f32,
    exponent: f32,
    rate_factor: f32,
    viscosity: f32,
}

impl Material {
    /// Returns a trial stress to the yield surface, and gives the new plastic strain.
    fn relax(&self, stress: &mut Matrix, strain: f32, rate: f32) -> f32 {
        let mean = trace(stress) / 3.0;
        let deviator: Matrix = from_fn(|i| from_fn(|j| stress[i][j] - if i == j { mean } else { 0.0 }));
        let mises = (1.5 * squared_norm(&deviator)).sqrt();
        let hardened = self.hardening * strain.powf(self.exponent);
        let boost = 1.0 + self.rate_factor * rate.max(1.0).ln();
        let limit = (self.yield_stress + hardened) * boost;
        if mises <= limit {
            return strain;
        }
        let flow = (mises - limit) / (3.0 * self.shear + boost * self.exponent * hardened / strain.max(1e-6));
        let shrink = 3.0 * self.shear * flow / mises;
        *stress = from_fn(|i| from_fn(|j| stress[i][j] - shrink * deviator[i][j]));
        strain + flow
    }
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn trace(m: &Matrix) -> f32 {
    m[0][0] + m[1][1] + m[2][2]
}

fn squared_norm(m: &Matrix) -> f32 {
    m.iter().map(|&row| dot(row, row)).sum()
}

/// The sum over the nodes of the outer products of `a` and `b`.
fn outer_sum(a: &[Vector; 8], b: &[Vector; 8]) -> Matrix {
    from_fn(|i| from_fn(|j| a.iter().zip(b).map(|(a, b)| a[i] * b[j]).sum()))
}

/// `state` has six planes of stress and one of plastic strain. `updated` has those, and then 24 of force.
#[kernel]
#[allow(clippy::too_many_arguments)]
pub fn plastic_bricks(
    bricks: &[[u32; 8]],
    parts: &[u8],
    materials: &[Material],
    positions: &[F32x4],
    velocities: &[F32x4],
    state: &[f32],
    updated: &[DeviceCell<f32>],
    dt: f32,
) {
    let (brick, count) = (thread::rank_in_grid(), bricks.len());
    let Some(nodes) = bricks.get(brick) else { return };
    let material = &materials[usize::from(parts[brick])];
    let gather = |field: &[F32x4]| nodes.map(|node| field[node as usize]).map(|v| [v.x, v.y, v.z]);
    let (x, v) = (gather(positions), gather(velocities));

    let tangents = outer_sum(&CORNERS, &x);
    let normals: Matrix = from_fn(|k| cross(tangents[(k + 1) % 3], tangents[(k + 2) % 3]));
    let determinant = dot(tangents[0], normals[0]);
    let (volume, inverse) = (determinant / 64.0, determinant.recip());
    let gradients = CORNERS.map(|corner| from_fn(|i| inverse * dot(corner, normals.map(|normal| normal[i]))));
    let flow = outer_sum(&v, &gradients);
    let stretch: Matrix = from_fn(|i| from_fn(|j| 0.5 * (flow[i][j] + flow[j][i])));
    let spin: Matrix = from_fn(|i| from_fn(|j| 0.5 * (flow[i][j] - flow[j][i])));

    let old = VOIGT.map(|row| row.map(|plane| state[plane * count + brick]));
    let swelling = material.lambda * trace(&stretch);
    let mut stress: Matrix = from_fn(|i| {
        from_fn(|j| {
            let elastic = 2.0 * material.shear * stretch[i][j] + if i == j { swelling } else { 0.0 };
            old[i][j] + dt * (elastic + dot(spin[i], old[j]) + dot(spin[j], old[i]))
        })
    });
    let rate = (2.0 / 3.0 * squared_norm(&stretch)).sqrt();
    let strain = material.relax(&mut stress, state[6 * count + brick], rate);
    let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = stress;

    let mut forces = gradients.map(|gradient| stress.map(|row| -volume * dot(row, gradient)));
    let damping = material.viscosity * volume.cbrt().powi(2);
    let modes = CORNERS.map(|[r, s, t]| [s * t, t * r, r * s, r * s * t]);
    for mode in 0..4 {
        let speed: Vector = from_fn(|i| v.iter().zip(&modes).map(|(v, signs)| v[i] * signs[mode]).sum());
        for (force, signs) in forces.iter_mut().zip(&modes) {
            *force = from_fn(|i| force[i] - damping * speed[i] * signs[mode]);
        }
    }

    let store = |plane: usize, value: f32| updated[plane * count + brick].store(value);
    for (plane, value) in [xx, yy, zz, yz, xz, xy, strain].into_iter().enumerate() {
        store(plane, value);
    }
    for (k, &force) in forces.as_flattened().iter().enumerate() {
        store(STATE_PLANES + k, force);
    }
}
