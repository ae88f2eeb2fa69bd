//! Shrinks an RGBA image with a fixed-point Lanczos filter, along the rows into shared memory and then down the columns.

use cuda_std::prelude::*;

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 16;
const THREAD_ROWS: usize = 8;
/// The most source rows that a tile needs, when the image shrinks by up to two.
const SOURCE_ROWS: usize = 48;
const PRECISION: u32 = 14;

/// The source pixels that make up one output column or row.
#[repr(C)]
pub struct Window {
    first: u16,
    count: u16,
    weights: [i16; 14],
}

impl Window {
    fn start(&self) -> usize {
        self.first.into()
    }

    fn end(&self) -> usize {
        self.start() + usize::from(self.count)
    }

    fn blend(&self, pixels: impl Iterator<Item = u32>) -> u32 {
        let mut sums = [1 << (PRECISION - 1); 4];
        for (&weight, pixel) in self.weights[..self.count.into()].iter().zip(pixels) {
            for (sum, channel) in sums.iter_mut().zip(pixel.to_le_bytes()) {
                *sum += i32::from(weight) * i32::from(channel);
            }
        }
        u32::from_le_bytes(sums.map(|sum: i32| (sum >> PRECISION).clamp(0, 255) as u8))
    }
}

shared!(static NARROWED: [[u32; TILE_WIDTH]; SOURCE_ROWS]);

#[kernel(block_dim(32, 8))]
pub fn lanczos_resize(
    source: &[u32],
    columns: &[Window],
    rows: &[Window],
    output: &[DeviceCell<u32>],
    source_width: usize,
) {
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let x = thread::block_idx_x() as usize * TILE_WIDTH + tx;
    let top = thread::block_idx_y() as usize * TILE_HEIGHT;
    let bottom = (top + TILE_HEIGHT).min(rows.len());
    let (start, end) = (rows[top].start(), rows[bottom - 1].end());

    if let Some(window) = columns.get(x) {
        for y in (start + ty..end).step_by(THREAD_ROWS) {
            let line = &source[y * source_width..][..source_width];
            NARROWED[y - start][tx].store(window.blend(line[window.start()..].iter().copied()));
        }
    }
    thread::sync_threads();

    if x < columns.len() {
        for y in (top + ty..bottom).step_by(THREAD_ROWS) {
            let window = &rows[y];
            let pixels = (window.start()..window.end()).map(|row| NARROWED[row - start][tx].load());
            output[y * columns.len() + x].store(window.blend(pixels));
        }
    }
}
