//! Cuts each DNA read into exact matches with a genome, by backward search in an FM-index.

use std::ops::Range;

use cuda_std::prelude::*;

const MAX_SEEDS: usize = 4;

/// 64 bases of the Burrows-Wheeler transform as two bit planes, and the count of each base before them.
#[repr(C, align(32))]
pub struct Bucket {
    before: [u32; 4],
    low: u64,
    high: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Seed {
    start: u32,
    length: u32,
    first_row: u32,
    hits: u32,
}

struct Index<'a> {
    buckets: &'a [Bucket],
    /// The first row that starts with each base, and then the number of rows.
    firsts: &'a [u32],
}

impl Index<'_> {
    fn rank(&self, base: usize, row: u32) -> u32 {
        let bucket = &self.buckets[row as usize / 64];
        let low = if base & 1 == 0 { !bucket.low } else { bucket.low };
        let high = if base & 2 == 0 { !bucket.high } else { bucket.high };
        bucket.before[base] + (low & high & ((1 << (row % 64)) - 1)).count_ones()
    }

    /// The rows that match with one more base in front. An unknown base matches nothing.
    fn extend(&self, rows: &Range<u32>, base: u8) -> Option<Range<u32>> {
        let base = usize::from(base);
        if base > 3 {
            return None;
        }
        let first = self.firsts[base];
        let rows = first + self.rank(base, rows.start)..first + self.rank(base, rows.end);
        (!rows.is_empty()).then_some(rows)
    }

    fn longest_suffix(&self, read: &[u8]) -> (usize, Range<u32>) {
        let (mut length, mut rows) = (0, 0..self.firsts[4]);
        for &base in read.iter().rev() {
            let Some(narrower) = self.extend(&rows, base) else { break };
            rows = narrower;
            length += 1;
        }
        (length, rows)
    }
}

#[kernel]
pub fn read_seeds(
    buckets: &[Bucket],
    firsts: &[u32],
    reads: &[u8],
    mut seeds: OutSlice<Seed, MAX_SEEDS>,
    read_length: usize,
    min_length: usize,
) {
    let Some((first, seeds)) = seeds.chunk_mut() else { return };
    let index = Index { buckets, firsts };
    let mut rest = &reads[first / MAX_SEEDS * read_length..][..read_length];
    let mut found = 0;
    while rest.len() >= min_length && found < seeds.len() {
        let (length, rows) = index.longest_suffix(rest);
        let start = rest.len() - length;
        if length >= min_length {
            let hits = rows.end - rows.start;
            seeds[found] = Seed { start: start as u32, length: length as u32, first_row: rows.start, hits };
            found += 1;
        }
        // The base that did not match is skipped.
        rest = &rest[..start.saturating_sub(1)];
    }
    seeds[found..].fill(Seed::default());
}
