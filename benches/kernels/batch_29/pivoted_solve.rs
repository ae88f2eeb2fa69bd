//! Solves many dense systems of 32 equations by Gaussian elimination with partial pivoting. A warp has a system and a
//! lane an equation. Equations never move: each remembers the step at which it was the pivot.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const ORDER: usize = 32;

#[repr(C)]
pub struct System {
    columns: [[f64; ORDER]; ORDER],
    right: [f64; ORDER],
}

/// The lowest lane for which `holds` is true.
fn first_lane(holds: bool) -> u32 {
    Warp::ballot(holds).trailing_zeros()
}

/// A singular system's solution is NaN.
#[kernel(block_dim(128))]
pub fn pivoted_solve(systems: &[System], mut solutions: OutSlice<f32>) {
    let Some((i, solution)) = solutions.get_mut() else { return };
    let (system, lane) = (&systems[i / ORDER], i % ORDER);
    let mut row = system.columns.each_ref().map(|column| column[lane]);
    let mut right = system.right[lane];
    let mut pivot_at = None;

    for k in 0..ORDER {
        let size = if pivot_at.is_none() { row[k].abs() } else { 0.0 };
        let largest = Warp::max(size);
        if largest == 0.0 {
            *solution = f32::NAN;
            return;
        }
        let pivot = first_lane(size == largest);
        let inverse = Warp::shuffle(row[k], pivot).recip();
        if lane == pivot as usize {
            pivot_at = Some(k);
            // Substitution needs only the diagonal's inverse.
            row[k] = inverse;
        }
        let factor = if pivot_at.is_none() { row[k] * inverse } else { 0.0 };
        for entry in &mut row[k + 1..] {
            *entry -= factor * Warp::shuffle(*entry, pivot);
        }
        right -= factor * Warp::shuffle(right, pivot);
    }

    let mut own = 0.0;
    for (k, &entry) in row.iter().enumerate().rev() {
        let unknown = Warp::shuffle(right * entry, first_lane(pivot_at == Some(k)));
        right -= entry * unknown;
        if lane == k {
            own = unknown;
        }
    }
    *solution = own as f32;
}
