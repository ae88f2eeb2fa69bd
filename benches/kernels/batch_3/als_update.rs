//! Implicit-feedback alternating least squares: a warp refits a user's factors by conjugate gradients.
use cuda_std::prelude::*;
use cuda_std::warp::{FULL_MASK, warp_shuffle_idx, warp_sum};

const RANK: usize = 32;
const STEPS: usize = 4;

/// Lane `lane`'s value.
unsafe fn broadcast(value: f32, lane: usize) -> f32 {
    // SAFETY: the caller's whole warp is here.
    unsafe { warp_shuffle_idx(FULL_MASK, value, lane as u32, 32).0 }
}

/// The product of two vectors of which each lane holds one element.
unsafe fn dot(a: f32, b: f32) -> f32 {
    // SAFETY: the caller's whole warp is here.
    unsafe { warp_sum(FULL_MASK, a * b) }
}

/// # Safety
/// Blocks are one-dimensional and made of whole warps, and `out` has `RANK` elements for each user.
#[kernel(launch_bounds(128))]
pub unsafe fn als_update(
    starts: &[u32],
    items: &[u32],
    plays: &[f32],
    item_factors: &[[f32; RANK]],
    gram: &[[f32; RANK]],
    mut out: OutSlice<f32>,
    alpha: f32,
) {
    let Some((index, factor)) = out.get_mut() else { return };
    let (user, lane) = (index / RANK, index % RANK);

    // Each lane holds a row of the normal equations, which start as the regularised Gram matrix.
    let mut row: [f32; RANK] = core::array::from_fn(|j| gram[j][lane]);
    let mut residual = 0.0;
    let history = starts[user] as usize..starts[user + 1] as usize;
    for (&item, &count) in items[history.clone()].iter().zip(&plays[history]) {
        let y = item_factors[item as usize][lane];
        let weighted = alpha * count * y;
        residual += y + weighted;
        for (j, entry) in row.iter_mut().enumerate() {
            // SAFETY: the lanes share a user, and so a path.
            *entry += weighted * unsafe { broadcast(y, j) };
        }
    }

    let (mut solution, mut direction) = (0.0, residual);
    // SAFETY: the whole warp takes every step.
    unsafe {
        let mut norm = dot(residual, residual);
        for _ in 0..STEPS {
            let product: f32 = row.iter().enumerate().map(|(j, entry)| entry * broadcast(direction, j)).sum();
            let step = norm / (dot(direction, product) + 1e-20);
            solution += step * direction;
            residual -= step * product;
            let next = dot(residual, residual);
            direction = residual + next / (norm + 1e-20) * direction;
            norm = next;
        }
    }
    *factor = solution;
}
