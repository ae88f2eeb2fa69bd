//! Gillespie's exact simulation of Vilar's circadian clock. A thread takes a cell, and a block a set of rates, for which it
//! counts how much activator the cells have at each of a few times.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

use Species::*;

const SPECIES: usize = 9;
const SAMPLES: usize = 8;
const BINS: usize = 64;
const BIN_WIDTH: usize = 16;

#[derive(Clone, Copy)]
enum Species {
    GeneA,
    BoundGeneA,
    GeneR,
    BoundGeneR,
    MessengerA,
    MessengerR,
    Activator,
    Repressor,
    Complex,
}

struct Reaction {
    first: Species,
    second: Option<Species>,
    change: [i8; SPECIES],
}

const REACTIONS: [Reaction; 16] = [
    Reaction { first: GeneA, second: Some(Activator), change: [-1, 1, 0, 0, 0, 0, -1, 0, 0] },
    Reaction { first: BoundGeneA, second: None, change: [1, -1, 0, 0, 0, 0, 1, 0, 0] },
    Reaction { first: GeneR, second: Some(Activator), change: [0, 0, -1, 1, 0, 0, -1, 0, 0] },
    Reaction { first: BoundGeneR, second: None, change: [0, 0, 1, -1, 0, 0, 1, 0, 0] },
    Reaction { first: GeneA, second: None, change: [0, 0, 0, 0, 1, 0, 0, 0, 0] },
    Reaction { first: BoundGeneA, second: None, change: [0, 0, 0, 0, 1, 0, 0, 0, 0] },
    Reaction { first: GeneR, second: None, change: [0, 0, 0, 0, 0, 1, 0, 0, 0] },
    Reaction { first: BoundGeneR, second: None, change: [0, 0, 0, 0, 0, 1, 0, 0, 0] },
    Reaction { first: MessengerA, second: None, change: [0, 0, 0, 0, 0, 0, 1, 0, 0] },
    Reaction { first: MessengerR, second: None, change: [0, 0, 0, 0, 0, 0, 0, 1, 0] },
    Reaction { first: Activator, second: Some(Repressor), change: [0, 0, 0, 0, 0, 0, -1, -1, 1] },
    Reaction { first: Complex, second: None, change: [0, 0, 0, 0, 0, 0, 0, 1, -1] },
    Reaction { first: Activator, second: None, change: [0, 0, 0, 0, 0, 0, -1, 0, 0] },
    Reaction { first: Repressor, second: None, change: [0, 0, 0, 0, 0, 0, 0, -1, 0] },
    Reaction { first: MessengerA, second: None, change: [0, 0, 0, 0, -1, 0, 0, 0, 0] },
    Reaction { first: MessengerR, second: None, change: [0, 0, 0, 0, 0, -1, 0, 0, 0] },
];

impl Reaction {
    /// In how many ways its reactants can meet.
    fn ways(&self, counts: &[i32; SPECIES]) -> i32 {
        counts[self.first as usize] * self.second.map_or(1, |second| counts[second as usize])
    }
}

struct SplitMix(u64);

impl SplitMix {
    /// Two numbers above zero and up to one.
    fn pair(&mut self) -> [f32; 2] {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        [(z >> 32) as u32, (z ^ z >> 31) as u32].map(|word| ((word >> 8) + 1) as f32 / 16_777_216.0)
    }
}

#[kernel]
pub fn circadian_cells(rates: &[[f32; 16]], histograms: &[DeviceCell<u32>], interval: f32, seed: u32) {
    let variant = thread::block_idx_x() as usize;
    let rates = rates[variant];
    let histograms = &histograms[variant * SAMPLES * BINS..][..SAMPLES * BINS];
    let mut random = SplitMix(u64::from(seed) << 32 | thread::rank_in_grid() as u64);
    let mut counts = [0; SPECIES];
    counts[GeneA as usize] = 1;
    counts[GeneR as usize] = 1;

    for histogram in histograms.chunks_exact(BINS) {
        let mut time = 0.0;
        loop {
            let mut total = 0.0;
            let thresholds: [f32; 16] = core::array::from_fn(|r| {
                total = rates[r].mul_add(REACTIONS[r].ways(&counts) as f32, total);
                total
            });
            let [wait, choice] = random.pair();
            time -= wait.ln() / total;
            if time >= interval {
                break;
            }
            let chosen = thresholds.iter().filter(|&&threshold| threshold < choice * total).count();
            for (count, &change) in counts.iter_mut().zip(&REACTIONS[chosen].change) {
                *count += i32::from(change);
            }
        }
        let bin = (counts[Activator as usize] as usize / BIN_WIDTH).min(BINS - 1);
        histogram[bin].as_atomic().fetch_add(1, Relaxed);
    }
}
