//! Video coding: AV1's constrained directional enhancement filter, on 10-bit luma. A block takes 64 by 32 pixels.

#![forbid(unsafe_code)]

use cuda_std::prelude::*;

const WIDTH: usize = 64;
const HEIGHT: usize = 32;
const HALO: usize = 2;
const PITCH: usize = WIDTH + 2 * HALO;
const THREADS: usize = 256;
/// Marks a pixel beyond the frame. It is so large that it never passes the constraint.
const OUTSIDE: u16 = 30_000;

/// The two steps, as rows and columns, along each direction.
static STEPS: [[[i8; 2]; 2]; 8] = [
    [[-1, 1], [-2, 2]],
    [[0, 1], [-1, 2]],
    [[0, 1], [0, 2]],
    [[0, 1], [1, 2]],
    [[1, 1], [2, 2]],
    [[1, 0], [2, 1]],
    [[1, 0], [2, 0]],
    [[1, 0], [2, -1]],
];

shared! {
    static TILE: [u16; PITCH * (HEIGHT + 2 * HALO)];
    static COSTS: [[i32; 32]; 8];
    static CHOICES: [[u32; 2]; 32];
}

/// How well a square of 8 by 8 pixels is described by lines, of which `line` gives each pixel's.
fn cost(corner: usize, line: impl Fn(usize, usize) -> usize) -> i32 {
    let (mut sums, mut lengths) = ([0; 15], [0; 15]);
    for y in 0..8 {
        unroll!();
        for x in 0..8 {
            unroll!();
            sums[line(y, x)] += i32::from(TILE[corner + y * PITCH + x].load() >> 2) - 128;
            lengths[line(y, x)] += 1;
        }
    }
    sums.iter()
        .zip(lengths)
        .filter(|&(_, length)| length > 0)
        .map(|(sum, length)| sum * sum * (840 / length))
        .sum()
}

/// Passes small differences, and fades out large ones.
struct Constraint {
    strength: i32,
    shift: u32,
}

impl Constraint {
    fn new(strength: u32, damping: u32) -> Self {
        Self { strength: strength as i32, shift: damping.saturating_sub(strength.max(1).ilog2()) }
    }

    fn apply(&self, difference: i32) -> i32 {
        let limit = (self.strength - (difference.abs() >> self.shift)).max(0);
        difference.clamp(-limit, limit)
    }
}

/// Each tile has a primary and a secondary strength. The frame is a whole number of tiles.
#[kernel(block_dim(256))]
pub fn cdef_filter(
    frame: &[u16],
    strengths: &[[u32; 2]],
    out: &[DeviceCell<u16>],
    width: usize,
    height: usize,
    damping: u32,
) {
    let t = thread::thread_idx_x() as usize;
    let (across, down) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let (left, top) = (across * WIDTH, down * HEIGHT);
    let frame = GridView::new(frame, [height, width]);
    for i in (t..TILE.len()).step_by(THREADS) {
        let at = [(top + i / PITCH).wrapping_sub(HALO), (left + i % PITCH).wrapping_sub(HALO)];
        TILE[i].store(frame.get(at).copied().unwrap_or(OUTSIDE));
    }
    thread::sync_threads();

    // A warp tries one direction on all 32 squares.
    let (direction, square) = (t / 32, t % 32);
    let corner = (square / 8 * 8 + HALO) * PITCH + square % 8 * 8 + HALO;
    COSTS[direction][square].store(match direction {
        0 => cost(corner, |y, x| y + x),
        1 => cost(corner, |y, x| y + x / 2),
        2 => cost(corner, |y, _| y),
        3 => cost(corner, |y, x| 3 + y - x / 2),
        4 => cost(corner, |y, x| 7 + y - x),
        5 => cost(corner, |y, x| 3 - y / 2 + x),
        6 => cost(corner, |_, x| x),
        _ => cost(corner, |y, x| y / 2 + x),
    });
    thread::sync_threads();

    let [primary, secondary] = strengths[down * (width / WIDTH) + across];
    if let Some(choice) = CHOICES.get(t) {
        // The first of equal costs wins. A square with little contrast gets a weaker filter.
        let best = (0..8).rev().max_by_key(|&d| COSTS[d][t].load()).unwrap();
        let contrast = (COSTS[best][t].load() - COSTS[best ^ 4][t].load()) >> 10;
        let boost = (contrast >> 6).checked_ilog2().map_or(0, |log| log.min(12));
        let strength = if contrast == 0 { 0 } else { (primary * (4 + boost) + 8) >> 4 };
        choice.store([if primary == 0 { 0 } else { best as u32 }, strength]);
    }
    thread::sync_threads();

    // A thread filters one column of a square.
    let (x, band) = (t % WIDTH, t / WIDTH);
    let [direction, strength] = CHOICES[band * 8 + x / 8].load();
    let (along, beside) = (Constraint::new(strength, damping), Constraint::new(secondary, damping));
    let weights = if strength >> 2 & 1 == 0 { [4, 2] } else { [3, 3] };
    let taps = [(0, &along, weights), (2, &beside, [2, 1]), (6, &beside, [2, 1])].map(
        |(turn, constraint, weights)| {
            let steps = STEPS[(direction as usize + turn) % 8];
            (steps.map(|[dy, dx]| isize::from(dy) * PITCH as isize + isize::from(dx)), constraint, weights)
        },
    );
    for y in band * 8..band * 8 + 8 {
        let at = (y + HALO) * PITCH + x + HALO;
        let centre = TILE[at].load();
        let (mut sum, mut low, mut high) = (0, centre, centre);
        for (steps, constraint, weights) in taps {
            for (step, weight) in steps.into_iter().zip(weights) {
                for offset in [step, -step] {
                    let pixel = TILE[at.wrapping_add_signed(offset)].load();
                    sum += weight * constraint.apply(i32::from(pixel) - i32::from(centre));
                    low = low.min(pixel);
                    if pixel != OUTSIDE {
                        high = high.max(pixel);
                    }
                }
            }
        }
        let value = i32::from(centre) + ((8 + sum - i32::from(sum < 0)) >> 4);
        out[(top + y) * width + left + x].store(value.clamp(low.into(), high.into()) as u16);
    }
}
