//! The masked Hamming distance between iris codes, at the best of fifteen tilts of the head.

use cuda_std::prelude::*;

const ANGLES: usize = 64;
const MAX_TILT: usize = 7;
const TILTS: usize = 2 * MAX_TILT + 1;
/// A comparison of fewer bits than this proves nothing.
const MIN_BITS: u32 = 400;

/// The phase bits at one angle, and which of them no lid or lash hides.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub struct Spoke {
    code: u32,
    visible: u32,
}

#[derive(Clone, Copy, Default)]
struct Distance {
    differing: u32,
    compared: u32,
}

impl Distance {
    fn is_closer_than(self, other: Self) -> bool {
        self.differing * other.compared < other.differing * self.compared
    }
}

shared!(static PROBE: [Spoke; ANGLES + 2 * MAX_TILT]);

/// The gallery has a row for each angle, and a column for each person.
#[kernel(block_dim(128))]
pub fn iris_match(
    probes: &[[Spoke; ANGLES]],
    gallery: &[Spoke],
    matches: &[DeviceCell<[u16; 4]>],
    people: usize,
) {
    let (probe, t) = (thread::block_idx_y() as usize, thread::thread_idx_x() as usize);
    if let Some(cell) = PROBE.get(t) {
        cell.store(probes[probe][(t + ANGLES - MAX_TILT) % ANGLES]);
    }
    thread::sync_threads();
    let person = thread::block_idx_x() as usize * 128 + t;
    if person >= people {
        return;
    }

    let mut distances = [Distance::default(); TILTS];
    for (angle, window) in PROBE.windows(TILTS).enumerate() {
        let enrolled = gallery[angle * people + person];
        for (distance, cell) in distances.iter_mut().zip(window) {
            let seen = cell.load();
            let both = seen.visible & enrolled.visible;
            distance.differing += ((seen.code ^ enrolled.code) & both).count_ones();
            distance.compared += both.count_ones();
        }
    }

    let mut best = (0, Distance { differing: 1, compared: 1 });
    for (tilt, distance) in distances.into_iter().enumerate() {
        if distance.compared >= MIN_BITS && distance.is_closer_than(best.1) {
            best = (tilt, distance);
        }
    }
    let (tilt, Distance { differing, compared }) = best;
    let is_match = 100 * differing < 32 * compared;
    matches[probe * people + person].store([differing as u16, compared as u16, tilt as u16, is_match.into()]);
}
