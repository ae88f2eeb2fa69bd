//! Solves many small linear programs by the simplex method, a block for each: the most profitable mix of products
//! that the resources allow.

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const RESOURCES: usize = 32;
const PRODUCTS: usize = 64;
/// A condensed tableau ends in a column of stocks, and in a row of negated profits.
const WIDTH: usize = PRODUCTS + 1;
const HEIGHT: usize = RESOURCES + 1;
const TOLERANCE: f32 = 1e-6;

shared! {
    static TABLEAU: [[f32; WIDTH]; HEIGHT];
    static PIVOT_ROW: [f32; WIDTH];
    static PIVOT_COLUMN: [f32; HEIGHT];
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Candidate {
    value: f32,
    index: u32,
}

impl Candidate {
    fn least(self, other: Self) -> Self {
        if (other.value, other.index) < (self.value, self.index) { other } else { self }
    }
}

enum Step {
    Optimal,
    Unbounded,
    Pivot { row: usize, column: usize },
}

/// Dantzig's rule and the ratio test. Every warp comes to the same choice.
fn choose(lane: usize) -> Step {
    let cost = |column: usize| Candidate { value: TABLEAU[RESOURCES][column].load(), index: column as u32 };
    let entering = Warp::reduce(cost(lane).least(cost(lane + 32)), Candidate::least);
    if entering.value > -TOLERANCE {
        return Step::Optimal;
    }
    let column = entering.index as usize;
    let usage = TABLEAU[lane][column].load();
    let ratio = if usage > TOLERANCE { TABLEAU[lane][PRODUCTS].load() / usage } else { f32::INFINITY };
    let leaving = Warp::reduce(Candidate { value: ratio, index: lane as u32 }, Candidate::least);
    if leaving.value == f32::INFINITY {
        Step::Unbounded
    } else {
        Step::Pivot { row: leaving.index as usize, column }
    }
}

/// The cells of the tableau that a thread looks after.
fn cells(t: usize) -> impl Iterator<Item = (usize, usize)> {
    (t..HEIGHT * WIDTH).step_by(THREADS).map(|k| (k / WIDTH, k % WIDTH))
}

fn pivot(row: usize, column: usize, t: usize) {
    let scale = TABLEAU[row][column].load().recip();
    if t < WIDTH {
        PIVOT_ROW[t].store(if t == column { scale } else { TABLEAU[row][t].load() * scale });
    }
    if t < HEIGHT {
        PIVOT_COLUMN[t].store(TABLEAU[t][column].load());
    }
    thread::sync_threads();
    for (y, x) in cells(t) {
        let old = if x == column { 0.0 } else { TABLEAU[y][x].load() };
        let along = PIVOT_ROW[x].load();
        TABLEAU[y][x].store(if y == row { along } else { old - PIVOT_COLUMN[y].load() * along });
    }
    thread::sync_threads();
}

#[kernel(block_dim(128))]
pub fn product_mix(problems: &[[[f32; WIDTH]; HEIGHT]], profits: &[DeviceCell<f32>], most_pivots: usize) {
    let (problem, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let given = &problems[problem];
    for (y, x) in cells(t) {
        TABLEAU[y][x].store(given[y][x]);
    }
    thread::sync_threads();

    let mut is_bounded = true;
    for _ in 0..most_pivots {
        match choose(t % 32) {
            Step::Pivot { row, column } => pivot(row, column, t),
            Step::Optimal => break,
            Step::Unbounded => {
                is_bounded = false;
                break;
            }
        }
    }
    if t == 0 {
        profits[problem].store(if is_bounded { TABLEAU[RESOURCES][PRODUCTS].load() } else { f32::INFINITY });
    }
}
