//! The KING kinship of every cow to every bull from their genotypes, a block to 64 of each.

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const SIDE: usize = 16;
/// A thread takes this many cows, and as many bulls.
const EACH: usize = 4;
const TILE: usize = SIDE * EACH;

/// 32 markers. One that has both alleles is heterozygous, and one that has neither was not read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Markers {
    major: u32,
    minor: u32,
}

impl Markers {
    fn heterozygous(self) -> u32 {
        self.major & self.minor
    }

    /// Those where the two animals are homozygous for different alleles.
    fn opposite(self, other: Self) -> u32 {
        (self.major ^ self.minor) & (self.major ^ other.major) & (self.minor ^ other.minor)
    }
}

shared! {
    static COWS: [[Markers; SIDE + 1]; TILE];
    static BULLS: [[Markers; SIDE + 1]; TILE];
}

/// An animal has `words` of markers, a multiple of 16. Both herds are padded to whole tiles.
#[kernel(block_dim(16, 16))]
pub fn herd_kinship(
    cows: &[Markers],
    bulls: &[Markers],
    cow_heterozygotes: &[u32],
    bull_heterozygotes: &[u32],
    kinships: &[DeviceCell<f32>],
    words: usize,
) {
    let (x, y) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (first_bull, first_cow) =
        (TILE * thread::block_idx_x() as usize, TILE * thread::block_idx_y() as usize);

    let mut scores = [[0i32; EACH]; EACH];
    for start in (0..words).step_by(SIDE) {
        for animal in (y..TILE).step_by(SIDE) {
            COWS[animal][x].store(cows[(first_cow + animal) * words + start + x]);
            BULLS[animal][x].store(bulls[(first_bull + animal) * words + start + x]);
        }
        thread::sync_threads();
        for word in 0..SIDE {
            let sires: [Markers; EACH] = std::array::from_fn(|j| BULLS[x + SIDE * j][word].load());
            for (i, row) in scores.iter_mut().enumerate() {
                let cow = COWS[y + SIDE * i][word].load();
                for (score, bull) in row.iter_mut().zip(sires) {
                    let shared = (cow.heterozygous() & bull.heterozygous()).count_ones();
                    *score += shared as i32 - 2 * cow.opposite(bull).count_ones() as i32;
                }
            }
        }
        thread::sync_threads();
    }

    for (i, row) in scores.iter().enumerate() {
        for (j, &score) in row.iter().enumerate() {
            let (cow, bull) = (first_cow + y + SIDE * i, first_bull + x + SIDE * j);
            let heterozygotes = (cow_heterozygotes[cow] + bull_heterozygotes[bull]).max(1);
            kinships[cow * bull_heterozygotes.len() + bull].store(score as f32 / heterozygotes as f32);
        }
    }
}
