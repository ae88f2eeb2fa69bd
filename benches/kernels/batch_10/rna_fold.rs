//! The least free energy of each short RNA, with stacked pairs and loop penalties, one diagonal at a time.

use cuda_std::prelude::*;

const LONGEST: usize = 96;
/// The least distance between the bases of a pair.
const TURN: usize = 4;
/// Energies are in tenths of a kcal/mol.
const INNER_LOOP: i32 = 30;
const IMPOSSIBLE: i32 = 10_000;

shared! {
    static BASES: [u8; LONGEST];
    // By span, then by first base.
    static BEST: [[i16; LONGEST]; LONGEST];
    // The same where the ends pair, for the last three spans.
    static CLOSED: [[i16; LONGEST]; 3];
}

#[derive(Clone, Copy)]
enum Pair {
    Cg,
    Gc,
    Gu,
    Ug,
    Au,
    Ua,
}

impl Pair {
    fn between(i: usize, j: usize) -> Option<Self> {
        match (BASES[i].load(), BASES[j].load()) {
            (b'C', b'G') => Some(Self::Cg),
            (b'G', b'C') => Some(Self::Gc),
            (b'G', b'U') => Some(Self::Gu),
            (b'U', b'G') => Some(Self::Ug),
            (b'A', b'U') => Some(Self::Au),
            (b'U', b'A') => Some(Self::Ua),
            _ => None,
        }
    }

    /// The cost of ending a helix.
    fn penalty(self) -> i32 {
        if matches!(self, Self::Cg | Self::Gc) { 0 } else { 5 }
    }
}

#[kernel(block_dim(96))]
pub fn rna_fold(
    letters: &[u8],
    starts: &[u32],
    stacking: &[[i32; 6]],
    hairpins: &[i32],
    energies: &[DeviceCell<i32>],
) {
    let (strand, i) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let sequence = &letters[starts[strand] as usize..starts[strand + 1] as usize];
    if let Some(&base) = sequence.get(i) {
        BASES[i].store(base);
    }
    for diagonal in &BEST[..TURN] {
        diagonal[i].store(0);
    }
    for diagonal in CLOSED.iter() {
        diagonal[i].store(IMPOSSIBLE as i16);
    }
    thread::sync_threads();

    for span in TURN..sequence.len() {
        let j = i + span;
        if j < sequence.len() {
            let closed = Pair::between(i, j).map_or(IMPOSSIBLE, |pair| {
                let inside = i32::from(BEST[span - 2][i + 1].load());
                let looped = hairpins[span - 1].min(inside + INNER_LOOP + span as i32 / 4) + pair.penalty();
                Pair::between(j - 1, i + 1).map_or(looped, |inner| {
                    let helix = i32::from(CLOSED[(span - 2) % 3][i + 1].load());
                    looped.min(helix + stacking[pair as usize][inner as usize])
                })
            });
            let best = (0..span)
                .map(|k| i32::from(BEST[k][i].load()) + i32::from(BEST[span - 1 - k][i + k + 1].load()))
                .fold(closed, i32::min);
            CLOSED[span % 3][i].store(closed as i16);
            BEST[span][i].store(best as i16);
        }
        thread::sync_threads();
    }

    if i == 0 {
        energies[strand].store(BEST[sequence.len() - 1][0].load().into());
    }
}
