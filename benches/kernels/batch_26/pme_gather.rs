//! Molecular dynamics: the forces of particle-mesh Ewald, gathered with cubic B-splines. Four threads take an atom.

#![forbid(unsafe_code)]

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const ORDER: usize = 4;
const ATOMS: usize = 32;

/// One edge of the periodic mesh. The vector and the shift turn a position into a positive mesh coordinate.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Axis {
    reciprocal: [f32; 3],
    shift: f32,
    points: u32,
}

shared! {
    static CELLS: [[u32; 3]; ATOMS];
    static WEIGHTS: [[[f32; ORDER]; 3]; ATOMS];
    static SLOPES: [[[f32; ORDER]; 3]; ATOMS];
}

/// Turns the weights of the order below into those of `order`.
fn raise(weights: &mut [f32; ORDER], order: usize, fraction: f32) {
    let scale = 1.0 / (order - 1) as f32;
    for k in (0..order).rev() {
        let below = if k > 0 { weights[k - 1] } else { 0.0 };
        weights[k] =
            scale * ((fraction + (order - 1 - k) as f32) * below + ((k + 1) as f32 - fraction) * weights[k]);
    }
}

/// The weights of a B-spline, and their derivatives.
fn spline(fraction: f32) -> ([f32; ORDER], [f32; ORDER]) {
    let mut weights = [0.0; ORDER];
    (weights[0], weights[1]) = (1.0 - fraction, fraction);
    for order in 3..ORDER {
        raise(&mut weights, order, fraction);
    }
    let slopes = array::from_fn(|k| if k > 0 { weights[k - 1] - weights[k] } else { -weights[0] });
    raise(&mut weights, ORDER, fraction);
    (weights, slopes)
}

/// An atom is its position and its charge.
#[kernel(block_dim(128))]
pub fn pme_gather(atoms: &[F32x4], axes: &[Axis], potential: &[f32], forces: &[DeviceCell<[f32; 3]>]) {
    let t = thread::thread_idx_x() as usize;
    let (local, part) = (t / ORDER, t % ORDER);
    let index = thread::block_idx_x() as usize * ATOMS + local;
    let Some(&atom) = atoms.get(index) else { return };
    let axes: &[Axis; 3] = axes.try_into().expect("a mesh has three axes");

    // Three of the threads make one axis's spline each.
    if let Some(&Axis { reciprocal: [a, b, c], shift, points }) = axes.get(part) {
        let coordinate = atom.x.mul_add(a, atom.y.mul_add(b, atom.z.mul_add(c, shift)));
        let (weights, slopes) = spline(coordinate - coordinate.floor());
        CELLS[local][part].store(coordinate as u32 % points);
        WEIGHTS[local][part].store(weights);
        SLOPES[local][part].store(slopes);
    }
    Warp::sync();

    // Each thread sums one plane of constant z.
    let sizes = axes.map(|axis| axis.points as usize);
    let cell = CELLS[local].load();
    let wrapped = |axis: usize, step: usize| {
        let point = cell[axis] as usize + step;
        if point >= sizes[axis] { point - sizes[axis] } else { point }
    };
    let (weights, slopes) = (&WEIGHTS[local], &SLOPES[local]);
    let z = wrapped(2, part);
    let (mut along_x, mut along_y, mut plain) = (0.0, 0.0, 0.0);
    for i in 0..ORDER {
        let (mut row, mut row_slope) = (0.0, 0.0);
        for j in 0..ORDER {
            let value = potential[(wrapped(0, i) * sizes[1] + wrapped(1, j)) * sizes[2] + z];
            row += weights[1][j].load() * value;
            row_slope += slopes[1][j].load() * value;
        }
        along_x += slopes[0][i].load() * row;
        along_y += weights[0][i].load() * row_slope;
        plain += weights[0][i].load() * row;
    }
    let (weight, slope) = (weights[2][part].load(), slopes[2][part].load());
    let gradient = [along_x * weight, along_y * weight, plain * slope].map(|mut sum| {
        sum += Warp::shuffle_xor(sum, 1);
        sum + Warp::shuffle_xor(sum, 2)
    });

    if let Some(force) = forces[index].get(part) {
        let field: f32 = axes.iter().zip(gradient).map(|(axis, slope)| axis.reciprocal[part] * slope).sum();
        force.store(-atom.w * field);
    }
}
