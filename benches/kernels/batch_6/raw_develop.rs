//! Photography: a 12-bit Bayer mosaic to RGBA, by white balance, Malvar's demosaic, a colour matrix and a curve.
#![forbid(unsafe_code)]

use cuda_std::prelude::*;
use cuda_std::vector::U8x4;

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 8;
const HALO: usize = 2;
const SPAN: usize = TILE_WIDTH + 2 * HALO;
const ROWS: usize = TILE_HEIGHT + 2 * HALO;
const WHITE: i32 = 4095;

shared!(static TILE: [[i32; SPAN]; ROWS]);

/// Gains and the matrix have ten fractional bits.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Camera {
    black: i32,
    gains: [i32; 4],
    matrix: [[i32; 3]; 3],
}

#[derive(Clone, Copy)]
enum Filter {
    Red,
    GreenBesideRed,
    GreenBesideBlue,
    Blue,
}

impl Filter {
    fn at(x: usize, y: usize) -> Self {
        match (y % 2, x % 2) {
            (0, 0) => Self::Red,
            (0, _) => Self::GreenBesideRed,
            (_, 0) => Self::GreenBesideBlue,
            _ => Self::Blue,
        }
    }
}

/// The coordinate `HALO` before `padded`, reflected into `0..size`.
fn mirror(padded: usize, size: usize) -> usize {
    let i = padded.abs_diff(HALO);
    if i < size { i } else { 2 * (size - 1) - i }
}

#[kernel(block_dim(32, 8))]
pub fn raw_develop(
    mosaic: &[u16],
    camera: &[Camera],
    curve: &[u8],
    image: &[DeviceCell<U8x4>],
    width: usize,
    height: usize,
) {
    let camera = &camera[0];
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let left = thread::block_idx_x() as usize * TILE_WIDTH;
    let top = thread::block_idx_y() as usize * TILE_HEIGHT;
    for i in (ty * TILE_WIDTH + tx..ROWS * SPAN).step_by(TILE_WIDTH * TILE_HEIGHT) {
        let (row, column) = (i / SPAN, i % SPAN);
        let (x, y) = (mirror(left + column, width), mirror(top + row, height));
        let signal = i32::from(mosaic[y * width + x]) - camera.black;
        TILE[row][column].store(((signal * camera.gains[Filter::at(x, y) as usize]) >> 10).clamp(0, WHITE));
    }
    thread::sync_threads();

    let (x, y) = (left + tx, top + ty);
    if x >= width || y >= height {
        return;
    }
    let at = |dx, dy| TILE[(ty + HALO).wrapping_add_signed(dy)][(tx + HALO).wrapping_add_signed(dx)].load();
    let centre = at(0, 0);
    let (near_x, near_y) = (at(-1, 0) + at(1, 0), at(0, -1) + at(0, 1));
    let (far_x, far_y) = (at(-2, 0) + at(2, 0), at(0, -2) + at(0, 2));
    let corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);

    // Each estimate is in sixteenths.
    let own = 16 * centre;
    let cross = 8 * centre + 4 * (near_x + near_y) - 2 * (far_x + far_y);
    let diagonal = 12 * centre + 4 * corners - 3 * (far_x + far_y);
    let along_x = 10 * centre + 8 * near_x - 2 * (corners + far_x) + far_y;
    let along_y = 10 * centre + 8 * near_y - 2 * (corners + far_y) + far_x;
    let sensor = match Filter::at(x, y) {
        Filter::Red => [own, cross, diagonal],
        Filter::GreenBesideRed => [along_x, own, along_y],
        Filter::GreenBesideBlue => [along_y, own, along_x],
        Filter::Blue => [diagonal, cross, own],
    }
    .map(|sixteenths| ((sixteenths + 8) >> 4).clamp(0, WHITE));

    let [red, green, blue] = camera.matrix.map(|row| {
        let linear: i32 = row.iter().zip(sensor).map(|(weight, value)| weight * value).sum();
        curve[((linear + 512) >> 10).clamp(0, WHITE) as usize]
    });
    image[y * width + x].store(U8x4::new(red, green, blue, u8::MAX));
}
