//! Each query molecule's nearest neighbours in a library, by the Tanimoto similarity of fingerprints.
//! A block has 128 queries and one shard of the library, which passes through shared memory.

use cuda_std::prelude::*;

const WORDS: usize = 16;
const THREADS: usize = 128;
const TILE: usize = 64;
const KEPT: usize = 4;
/// A similarity of one.
const SAME: u32 = 1 << 16;

type Fingerprint = [u64; WORDS];

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Hit {
    similarity: u32,
    molecule: u32,
}

/// The best hits so far, best first.
struct Ranking([Hit; KEPT]);

impl Ranking {
    /// Whether a similarity of `common / either` would get in.
    fn admits(&self, common: u32, either: u32) -> bool {
        common * SAME >= (self.0[KEPT - 1].similarity + 1) * either
    }

    fn insert(&mut self, hit: Hit) {
        self.0[KEPT - 1] = hit;
        for i in (1..KEPT).rev() {
            if self.0[i].similarity > self.0[i - 1].similarity {
                self.0.swap(i, i - 1);
            }
        }
    }
}

shared! {
    static PRINTS: [Fingerprint; TILE];
    static BITS: [u32; TILE];
}

/// The queries fill whole blocks, and no fingerprint is empty.
#[kernel(block_dim(128))]
pub fn molecule_screen(
    queries: &[Fingerprint],
    library: &[Fingerprint],
    bit_counts: &[u32],
    mut hits: OutSlice<[Hit; KEPT]>,
    shards: usize,
    threshold: u32,
) {
    let (block, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let query = queries[block / shards * THREADS + t];
    let own_bits: u32 = query.iter().map(|word| word.count_ones()).sum();
    let shard_size = library.len().div_ceil(shards);
    let start = block % shards * shard_size;
    let end = library.len().min(start + shard_size);

    let mut best = Ranking([Hit { similarity: threshold, molecule: u32::MAX }; KEPT]);
    for first in (start..end).step_by(TILE) {
        let tile = &library[first..end.min(first + TILE)];
        let words = tile.as_flattened();
        for i in (t..words.len()).step_by(THREADS) {
            PRINTS[i / WORDS][i % WORDS].store(words[i]);
        }
        if t < tile.len() {
            BITS[t].store(bit_counts[first + t]);
        }
        thread::sync_threads();
        for m in 0..tile.len() {
            let bits = BITS[m].load();
            // The counts alone bound the similarity.
            if !best.admits(bits.min(own_bits), bits.max(own_bits)) {
                continue;
            }
            let common: u32 =
                query.iter().zip(PRINTS[m].iter()).map(|(a, b)| (a & b.load()).count_ones()).sum();
            let either = own_bits + bits - common;
            if best.admits(common, either) {
                best.insert(Hit { similarity: common * SAME / either, molecule: (first + m) as u32 });
            }
        }
        thread::sync_threads();
    }
    if let Some((_, hits)) = hits.get_mut() {
        *hits = best.0;
    }
}
