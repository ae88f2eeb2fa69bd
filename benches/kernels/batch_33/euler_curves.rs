//! How the Euler characteristic of a scanned porous sample changes at each grey level, as a threshold rises. A voxel brings
//! in those of its faces, edges and corners that no earlier voxel has. A thread walks down a column.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const LEVELS: usize = 256;
/// The voxel's own place in its neighbourhood of 3 by 3 by 3.
const CENTRE: usize = 13;

/// A face, an edge or a corner of a voxel, or its inside.
#[derive(Clone, Copy)]
struct Part {
    /// A bit for each voxel of the neighbourhood that has it.
    sharers: u32,
    /// 1 if its dimension is even, or else -1.
    sign: i32,
}

const PARTS: [Part; 27] = {
    let mut parts = [Part { sharers: 1 << CENTRE, sign: -1 }; 27];
    let mut i = 0;
    while i < parts.len() {
        let mut stride = 1;
        while stride < parts.len() {
            let Part { sharers, sign } = parts[i];
            parts[i] = match i / stride % 3 {
                0 => Part { sharers: sharers | sharers >> stride, sign: -sign },
                1 => parts[i],
                _ => Part { sharers: sharers | sharers << stride, sign: -sign },
            };
            stride *= 3;
        }
        i += 1;
    }
    parts
};

shared!(static CHANGES: [i32; LEVELS]);

#[kernel(block_dim(32, 8))]
pub fn euler_curves(voxels: &[u8], changes: &[DeviceCell<i32>], width: usize, height: usize, depth: usize) {
    let t = thread::rank_in_block() as usize;
    CHANGES[t].store(0);
    thread::sync_threads();

    let volume = GridView::new(voxels, [depth, height, width]);
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x < width && y < height {
        let layer = |z: usize| -> [Option<u8>; 9] {
            core::array::from_fn(|i| {
                volume.get([z, (y + i / 3).checked_sub(1)?, (x + i % 3).checked_sub(1)?]).copied()
            })
        };
        let mut window = [[None; 9], [None; 9], layer(0)];
        for z in 0..depth {
            window = [window[1], window[2], layer(z + 1)];
            let Some(level) = window[1][4] else { break };
            // Of two voxels of one level, the first in memory is the earlier.
            let earlier = window.as_flattened().iter().enumerate().fold(0, |bits, (i, other)| {
                let is_earlier =
                    other.is_some_and(|other| if i < CENTRE { other <= level } else { other < level });
                bits | u32::from(is_earlier) << i
            });
            let change: i32 =
                PARTS.iter().filter(|part| part.sharers & earlier == 0).map(|part| part.sign).sum();
            if change != 0 {
                CHANGES[usize::from(level)].as_atomic().fetch_add(change, Relaxed);
            }
        }
    }
    thread::sync_threads();

    let change = CHANGES[t].load();
    if change != 0 {
        changes[t].as_atomic().fetch_add(change, Relaxed);
    }
}
