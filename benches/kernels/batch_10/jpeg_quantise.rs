//! JPEG's integer cosine transform of each 8 by 8 block of a plane, quantised and in zigzag order.

use core::array;

use cuda_std::prelude::*;

/// The image blocks, side by side, that one block of threads takes.
const STRIP: usize = 32;

shared! {
    static ROWS: [[[i32; STRIP]; 8]; 8];
    static ORDERED: [[i16; 66]; STRIP];
}

/// The transform of Loeffler, Ligtenberg and Moschytz, with 13 fractional bits, of which `shift` are dropped.
fn transform(x: [i32; 8], shift: u32) -> [i32; 8] {
    let sum: [i32; 4] = array::from_fn(|i| x[i] + x[7 - i]);
    let [d7, d6, d5, d4] = array::from_fn(|i| x[i] - x[7 - i]);
    let (outer, inner) = (sum[0] + sum[3], sum[1] + sum[2]);
    let (wide, narrow) = (sum[0] - sum[3], sum[1] - sum[2]);
    let even = (wide + narrow) * 4433;
    let odd = (d4 + d5 + d6 + d7) * 9633;
    let (z1, z2) = ((d4 + d7) * -7373, (d5 + d6) * -20995);
    let (z3, z4) = (odd - (d4 + d6) * 16069, odd - (d5 + d7) * 3196);
    let scaled = [
        (outer + inner) * 8192,
        d7 * 12299 + z1 + z4,
        even + wide * 6270,
        d6 * 25172 + z2 + z3,
        (outer - inner) * 8192,
        d5 * 16819 + z2 + z4,
        even - narrow * 15137,
        d4 * 2446 + z1 + z3,
    ];
    scaled.map(|value| (value + (1 << (shift - 1))) >> shift)
}

/// Divides, and rounds halves away from zero.
fn quantise(value: i32, step: u32) -> i16 {
    let level = ((value.unsigned_abs() + step / 2) / step) as i16;
    if value < 0 { -level } else { level }
}

#[kernel(block_dim(32, 8))]
pub fn jpeg_quantise(plane: &[u8], steps: &[u8], zigzag: &[u8], levels: &[DeviceCell<i16>], width: usize) {
    let (block, line) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (first, band) = (thread::block_idx_x() as usize * STRIP, thread::block_idx_y() as usize);
    let across = width / 8;
    let blocks = STRIP.min(across - first);

    if block < blocks {
        let pixels = &plane[(band * 8 + line) * width + (first + block) * 8..][..8];
        let row = transform(array::from_fn(|i| i32::from(pixels[i]) - 128), 11);
        for (column, value) in ROWS[line].iter().zip(row) {
            column[block].store(value);
        }
    }
    thread::sync_threads();

    if block < blocks {
        let column = transform(array::from_fn(|row| ROWS[row][line][block].load()), 15);
        for (row, value) in column.into_iter().enumerate() {
            let place = row * 8 + line;
            ORDERED[block][usize::from(zigzag[place])].store(quantise(value, 8 * u32::from(steps[place])));
        }
    }
    thread::sync_threads();

    let strip = &levels[(band * across + first) * 64..][..blocks * 64];
    for i in (line * STRIP + block..strip.len()).step_by(8 * STRIP) {
        strip[i].store(ORDERED[i / 64][i % 64].load());
    }
}
