//! Counts the blood cells in each gate of a flow cytometer's panel, after undoing the spill between its dyes.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const CHANNELS: usize = 8;
const MAX_GATES: usize = 32;
/// The compensation matrix has this many bits of fraction.
const FRACTION: u32 = 12;
/// The table of the display scale starts this far below zero, and has an entry for each 16 counts.
const FLOOR: i32 = 4096;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Event([u16; CHANNELS]);

#[repr(u32)]
pub enum Region {
    Above { level: i32 },
    Rectangle { low: [i32; 2], high: [i32; 2] },
    Polygon { first: u32, count: u32 },
}

#[repr(C)]
pub struct Gate {
    /// A bit for each earlier gate that a cell must be in.
    parents: u32,
    axes: [u32; 2],
    region: Region,
}

impl Region {
    fn contains(&self, [x, y]: [i32; 2], vertices: &[[i32; 2]]) -> bool {
        match *self {
            Self::Above { level } => x >= level,
            Self::Rectangle { low, high } => (low[0]..high[0]).contains(&x) && (low[1]..high[1]).contains(&y),
            Self::Polygon { first, count } => {
                // The outline ends where it starts.
                let outline = &vertices[first as usize..][..count as usize];
                let crossed = outline.windows(2).filter(|edge| {
                    let ([ax, ay], [bx, by]) = (edge[0], edge[1]);
                    (ay > y) != (by > y) && ((x - ax) * (by - ay) < (bx - ax) * (y - ay)) == (by > ay)
                });
                crossed.count() % 2 == 1
            }
        }
    }
}

shared!(static COUNTS: [u32; MAX_GATES]);

/// Each row of blocks takes one tube of `per_tube` events.
#[kernel(block_dim(256))]
pub fn cytometry_gates(
    events: &[Event],
    compensation: &[[i32; CHANNELS]],
    scale: &[u16],
    gates: &[Gate],
    vertices: &[[i32; 2]],
    populations: &[DeviceCell<u32>],
    per_tube: usize,
) {
    let (t, tube) = (thread::thread_idx_x() as usize, thread::block_idx_y() as usize);
    if t < MAX_GATES {
        COUNTS[t].store(0);
    }
    thread::sync_threads();

    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize;
    for event in
        events[tube * per_tube..][..per_tube].iter().skip(thread::index_1d() as usize).step_by(stride)
    {
        let shown: [i32; CHANNELS] = std::array::from_fn(|dye| {
            let sum: i32 = compensation[dye].iter().zip(event.0).map(|(k, raw)| k * i32::from(raw)).sum();
            scale[((sum >> FRACTION) + FLOOR).clamp(0, 65_535) as usize / 16].into()
        });
        let mut inside = 0;
        for (index, gate) in gates.iter().enumerate() {
            if inside & gate.parents == gate.parents
                && gate.region.contains(gate.axes.map(|axis| shown[axis as usize]), vertices)
            {
                inside |= 1 << index;
                COUNTS[index].as_atomic().fetch_add(1, Relaxed);
            }
        }
    }
    thread::sync_threads();

    if t < gates.len() {
        populations[tube * gates.len() + t].as_atomic().fetch_add(COUNTS[t].load(), Relaxed);
    }
}
