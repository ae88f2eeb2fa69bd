//! The Coulomb matrix of a basis of s-type Gaussians, and its gradient. A warp sums the integrals of one shell pair.

use core::array;
use core::f64::consts::PI;

use cuda_std::FloatExt;
use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// The Boys functions of orders 0 to 7 are tabulated at this many points a unit, up to `TABLE_END`.
const PER_UNIT: f64 = 8.0;
const TABLE_END: f64 = 32.0;

/// The product of two primitive Gaussians, itself a Gaussian.
#[repr(C)]
pub struct Product {
    centre: [f64; 3],
    exponent: f64,
    coefficient: f64,
}

/// Pairs are sorted by falling Schwarz bound.
#[repr(C)]
pub struct ShellPair {
    start: u32,
    end: u32,
    bound: f64,
    density: f64,
}

impl ShellPair {
    fn products<'a>(&self, all: &'a [Product]) -> &'a [Product] {
        &all[self.start as usize..self.end as usize]
    }
}

/// The Boys functions of orders 0 and 1.
fn boys(table: &[[f64; 8]], t: f64) -> (f64, f64) {
    if t >= TABLE_END {
        let root = t.rsqrt();
        let zeroth = 0.5 * PI.sqrt() * root;
        return (zeroth, 0.5 * zeroth * root * root);
    }
    let nearest = (t * PER_UNIT + 0.5) as usize;
    let (row, step) = (&table[nearest], nearest as f64 / PER_UNIT - t);
    let taylor = |orders: &[f64]| {
        (0..6).rev().fold(orders[6], |sum, k| orders[k] + sum * step * (1.0 / (k + 1) as f64))
    };
    (taylor(row), taylor(&row[1..]))
}

#[kernel(block_dim(128))]
pub fn coulomb_matrix(
    pairs: &[ShellPair],
    products: &[Product],
    table: &[[f64; 8]],
    elements: &[DeviceCell<[f32; 4]>],
    threshold: f32,
) {
    let (row, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(bra) = pairs.get(row) else { return };
    let matters = |ket: &&ShellPair| bra.bound * ket.bound >= f64::from(threshold);

    let (mut potential, mut gradient) = (0.0, [0.0; 3]);
    for ket in pairs.iter().skip(lane).step_by(32).take_while(matters) {
        for q in ket.products(products) {
            let charge = ket.density * q.coefficient;
            for p in bra.products(products) {
                let apart: [f64; 3] = array::from_fn(|axis| p.centre[axis] - q.centre[axis]);
                let root = (p.exponent + q.exponent).rsqrt();
                let reduced = p.exponent * q.exponent * root * root;
                let (zeroth, first) = boys(table, reduced * apart.iter().map(|x| x * x).sum::<f64>());
                let scale = charge * p.coefficient * root;
                potential += scale * zeroth;
                for (slope, distance) in gradient.iter_mut().zip(apart) {
                    *slope -= 2.0 * reduced * scale * first * distance;
                }
            }
        }
    }

    let totals = [potential, gradient[0], gradient[1], gradient[2]].map(|part| Warp::sum(part) as f32);
    if lane == 0 {
        elements[row].store(totals);
    }
}
