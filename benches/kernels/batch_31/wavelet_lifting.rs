//! One level of JPEG 2000's 9/7 wavelet transform of a cinema frame, by lifting. A block transforms a tile in shared memory,
//! along its rows and then its columns, and writes it to the four subbands.

use cuda_std::prelude::*;

const THREADS: usize = 256;
const TILE_WIDTH: usize = 64;
const TILE_HEIGHT: usize = 32;
const HALO: usize = 4;
const COLUMNS: usize = TILE_WIDTH + 2 * HALO;
const ROWS: usize = TILE_HEIGHT + 2 * HALO;
const MID_GREY: f32 = 2048.0;
const GAIN: f32 = 1.230_174_1;

/// The first sample that each step changes, and the weight of its neighbours.
const STEPS: [(usize, f32); 4] = [(1, -1.586_134_3), (2, -0.052_980_12), (1, 0.882_911_1), (2, 0.443_506_87)];

shared!(static TILE: [[f32; COLUMNS + 1]; ROWS]);

/// The rows and columns that this thread takes, when a block shares out a rectangle.
fn share(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (thread::thread_idx_x() as usize..rows * columns)
        .step_by(THREADS)
        .map(move |i| (i / columns, i % columns))
}

/// Where a place in a padded tile lies in the frame, which is mirrored at its edges.
fn mirror(padded: usize, size: usize) -> usize {
    let last = size - 1;
    last.abs_diff(last.abs_diff(padded.abs_diff(HALO)))
}

/// The frame's width and height are even.
#[kernel(block_dim(256))]
pub fn wavelet_lifting(frame: &[u16], subbands: &[DeviceCell<f32>], width: usize, height: usize) {
    let left = thread::block_idx_x() as usize * TILE_WIDTH;
    let top = thread::block_idx_y() as usize * TILE_HEIGHT;
    for (y, x) in share(ROWS, COLUMNS) {
        let sample = frame[mirror(top + y, height) * width + mirror(left + x, width)];
        TILE[y][x].store(f32::from(sample) - MID_GREY);
    }
    thread::sync_threads();

    for (first, weight) in STEPS {
        for (y, pair) in share(ROWS, COLUMNS / 2 - 1) {
            let (row, x) = (&TILE[y], first + 2 * pair);
            row[x].store(row[x].load() + weight * (row[x - 1].load() + row[x + 1].load()));
        }
        thread::sync_threads();
    }
    for (first, weight) in STEPS {
        for (pair, column) in share(ROWS / 2 - 1, TILE_WIDTH) {
            let (y, x) = (first + 2 * pair, HALO + column);
            TILE[y][x].store(TILE[y][x].load() + weight * (TILE[y - 1][x].load() + TILE[y + 1][x].load()));
        }
        thread::sync_threads();
    }

    for (row, column) in share(TILE_HEIGHT, TILE_WIDTH) {
        let (y, x) = (top + row, left + column);
        if y < height && x < width {
            let scale = match (y % 2, x % 2) {
                (0, 0) => 1.0 / (GAIN * GAIN),
                (1, 1) => GAIN * GAIN,
                _ => 1.0,
            };
            let (v, u) = (y / 2 + y % 2 * (height / 2), x / 2 + x % 2 * (width / 2));
            subbands[v * width + u].store(scale * TILE[HALO + row][HALO + column].load());
        }
    }
}
