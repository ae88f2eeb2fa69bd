//! Solves many small linear least-squares problems by Householder QR, with a warp for each and a lane for each row.

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const ROWS: usize = 32;
const UNKNOWNS: usize = 12;

/// The columns of a design matrix, and after them the observations.
type Problem = [[f32; ROWS]; UNKNOWNS + 1];

/// Reflects the matrix so that column `k` is zero below the diagonal.
fn reflect(row: &mut [f32; UNKNOWNS + 1], k: usize, lane: usize) {
    let entry = if lane >= k { row[k] } else { 0.0 };
    let head = Warp::shuffle(entry, k as u32);
    let diagonal = -Warp::sum(entry * entry).sqrt().copysign(head);
    if diagonal == 0.0 {
        return;
    }
    let normal = if lane == k { head - diagonal } else { entry };
    let scale = 1.0 / (diagonal * (head - diagonal));
    for value in &mut row[k + 1..] {
        *value += scale * Warp::sum(normal * *value) * normal;
    }
    if lane == k {
        row[k] = diagonal;
    }
}

/// Each fit is the coefficients, and then the standard error of the residuals.
#[kernel(block_dim(128))]
pub fn householder_fit(problems: &[Problem], fits: &[DeviceCell<[f32; UNKNOWNS + 1]>]) {
    let (index, lane) = (thread::rank_in_grid() / ROWS, thread::rank_in_grid() % ROWS);
    let Some(problem) = problems.get(index) else { return };
    let mut row = array::from_fn(|column| problem[column][lane]);
    for k in 0..UNKNOWNS {
        reflect(&mut row, k, lane);
    }

    let mut rest = row[UNKNOWNS];
    let squares = Warp::sum(if lane >= UNKNOWNS { rest * rest } else { 0.0 });
    let mut result = (squares / (ROWS - UNKNOWNS) as f32).sqrt();
    for k in (0..UNKNOWNS).rev() {
        let [numerator, diagonal] = Warp::shuffle([rest, row[k]], k as u32);
        let coefficient = if diagonal == 0.0 { 0.0 } else { numerator / diagonal };
        rest -= coefficient * row[k];
        if lane == k {
            result = coefficient;
        }
    }
    if lane <= UNKNOWNS {
        fits[index][lane].store(result);
    }
}
