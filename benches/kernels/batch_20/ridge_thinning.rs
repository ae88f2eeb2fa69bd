//! Thins the ridges of fingerprints by Zhang and Suen's method and marks their minutiae, a block to each patch.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const SIDE: usize = 64;
const PADDED: usize = SIDE + 2;
const ROWS_AT_ONCE: usize = 8;
/// Clockwise from north, as rows and columns from the north-west neighbour.
const AROUND: [(usize, usize); 8] = [(0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0)];
const NORTH: u8 = 1;
const EAST: u8 = 4;
const SOUTH: u8 = 16;
const WEST: u8 = 64;
/// For each half of a round, the neighbours that keep a pixel if all of either set are there.
const SHIELDS: [[u8; 2]; 2] =
    [[NORTH | EAST | SOUTH, EAST | SOUTH | WEST], [NORTH | EAST | WEST, NORTH | SOUTH | WEST]];

type Image = DeviceCell<[[u8; PADDED]; PADDED]>;

shared! {
    static IMAGES: [[[u8; PADDED]; PADDED]; 2];
}

/// A bit for each neighbour, if the pixel is on a ridge.
fn neighbours(image: &Image, y: usize, x: usize) -> Option<u8> {
    let bits = AROUND.iter().enumerate().map(|(k, (dy, dx))| image[y + dy][x + dx].load() << k);
    (image[y + 1][x + 1].load() != 0).then(|| bits.fold(0, |ring, bit| ring | bit))
}

/// The number of separate ridges around a pixel.
fn crossings(ring: u8) -> u32 {
    (!ring & ring.rotate_right(1)).count_ones()
}

/// Gives the skeleton, the endings and the forks as bits, for each half of each row.
#[kernel(block_dim(32, 8))]
pub fn ridge_thinning(
    patches: &[[[u8; SIDE]; SIDE]],
    marks: &[DeviceCell<[[[u32; 3]; 2]; SIDE]>],
    threshold: u32,
) {
    let index = thread::block_idx_x() as usize;
    let (lane, warp) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let pixels = || (warp..SIDE).step_by(ROWS_AT_ONCE).flat_map(|y| [(y, lane), (y, lane + 32)]);

    let t = 32 * warp + lane;
    if t <= SIDE {
        for image in IMAGES.iter() {
            for (y, x) in [(0, t), (t, SIDE + 1), (SIDE + 1, t + 1), (t + 1, 0)] {
                image[y][x].store(0);
            }
        }
    }
    let patch = &patches[index];
    for (y, x) in pixels() {
        IMAGES[0][y + 1][x + 1].store(u8::from(u32::from(patch[y][x]) < threshold));
    }
    thread::sync_threads();

    loop {
        let mut busy = 0;
        for (half, shields) in SHIELDS.iter().enumerate() {
            let mut has_changed = false;
            for (y, x) in pixels() {
                let ring = neighbours(&IMAGES[half], y, x);
                let goes = ring.is_some_and(|ring| {
                    (2..=6).contains(&ring.count_ones())
                        && crossings(ring) == 1
                        && shields.iter().all(|&shield| ring & shield != shield)
                });
                IMAGES[1 - half][y + 1][x + 1].store(u8::from(ring.is_some() && !goes));
                has_changed |= goes;
            }
            busy += thread::sync_threads_count(has_changed.into());
        }
        if busy == 0 {
            break;
        }
    }

    for (y, x) in pixels() {
        let ridges = neighbours(&IMAGES[0], y, x).map(crossings);
        let words = [ridges.is_some(), ridges == Some(1), ridges == Some(3)].map(Warp::ballot);
        if lane == 0 {
            marks[index][y][x / 32].store(words);
        }
    }
}
