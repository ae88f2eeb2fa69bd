//! Solves many small sparse systems of one pattern by BiCGSTAB with Jacobi's preconditioner. A block takes a system, and
//! a thread a row.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const MOST_ROWS: usize = 256;

shared!(static OPERAND: [f64; MOST_ROWS]);

/// A matrix in ELLPACK form, stored slot by slot. The first slot is the diagonal, and a negative column is padding.
struct Matrix<'a> {
    columns: &'a [i32],
    values: &'a [f64],
    rows: usize,
}

impl Matrix<'_> {
    /// One row of the product with the vector of which each thread brings its element.
    fn times(&self, row: usize, element: f64) -> f64 {
        OPERAND[row].store(element);
        thread::sync_threads();
        if row >= self.rows {
            return 0.0;
        }
        let entries = (row..self.columns.len()).step_by(self.rows);
        entries
            .filter_map(|at| {
                let column = usize::try_from(self.columns[at]).ok()?;
                Some(self.values[at] * OPERAND[column].load())
            })
            .sum()
    }
}

fn dot(a: f64, b: f64) -> f64 {
    Block::sum(a * b)
}

#[kernel(block_dim(256))]
pub fn batched_bicgstab(
    columns: &[i32],
    values: &[f64],
    right_sides: &[f64],
    solutions: &[DeviceCell<f32>],
    rows: usize,
    most_iterations: u32,
    tolerance: f32,
) {
    let (system, row) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let matrix = Matrix { columns, values: &values[system * columns.len()..][..columns.len()], rows };
    let (shadow, inverse_diagonal) =
        if row < rows { (right_sides[system * rows + row], matrix.values[row].recip()) } else { (0.0, 0.0) };
    let goal = f64::from(tolerance).powi(2) * dot(shadow, shadow);

    let (mut x, mut r, mut p, mut v) = (0.0, shadow, 0.0, 0.0);
    let (mut last_rho, mut alpha, mut omega) = (1.0, 1.0, 1.0);
    for _ in 0..most_iterations {
        let rho = dot(shadow, r);
        p = r + (rho / last_rho) * (alpha / omega) * (p - omega * v);
        let y = inverse_diagonal * p;
        v = matrix.times(row, y);
        alpha = rho / dot(shadow, v);
        let s = r - alpha * v;
        let z = inverse_diagonal * s;
        let t = matrix.times(row, z);
        omega = dot(t, s) / dot(t, t);
        x += alpha * y + omega * z;
        r = s - omega * t;
        last_rho = rho;
        if dot(r, r) <= goal {
            break;
        }
    }
    if row < rows {
        solutions[system * rows + row].store(x as f32);
    }
}
