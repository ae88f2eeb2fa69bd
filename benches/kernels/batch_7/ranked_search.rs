//! Boolean text search over bit-packed posting lists. A block finds one query's best documents in one shard.

use core::array;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::group::{Block, Warp};
use cuda_std::prelude::*;

const THREADS: usize = 256;
const DOCUMENT_BITS: u32 = 12;
const DOCUMENTS: usize = 1 << DOCUMENT_BITS;
const IMPACT_BITS: u32 = 6;
const BEST: usize = 8;
/// A tally is a score, under a count of required terms, under a count of forbidden ones.
const REQUIRED: u32 = 1 << 20;
const FORBIDDEN: u32 = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Occurrence {
    Should,
    Must,
    MustNot,
}

#[repr(C)]
pub struct Clause {
    term: u32,
    weight: u32,
    occurrence: Occurrence,
}

/// 32 postings of `width` bits: the gap from the last document, then the impact. Padding has no impact.
#[repr(C)]
pub struct Frame {
    start: u32,
    base: u16,
    width: u16,
}

impl Frame {
    fn posting(&self, packed: &[u32], lane: usize) -> u32 {
        let bit = lane * usize::from(self.width);
        let word = self.start as usize + bit / 32;
        let window = u64::from(packed[word]) | (u64::from(packed[word + 1]) << 32);
        (window >> (bit % 32)) as u32 & ((1 << self.width) - 1)
    }
}

shared!(static TALLIES: [u32; DOCUMENTS]);

#[kernel(block_dim(256))]
pub fn ranked_search(
    queries: &[u32],
    clauses: &[Clause],
    lists: &[u32],
    frames: &[Frame],
    packed: &[u32],
    hits: &[DeviceCell<u32>],
    shards: usize,
) {
    let (shard, query) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let t = thread::thread_idx_x() as usize;
    for tally in TALLIES.iter().skip(t).step_by(THREADS) {
        tally.store(0);
    }
    thread::sync_threads();

    let mut required = 0;
    for clause in &clauses[queries[query] as usize..queries[query + 1] as usize] {
        required += u32::from(clause.occurrence == Occurrence::Must);
        let mark = match clause.occurrence {
            Occurrence::Should => 0,
            Occurrence::Must => REQUIRED,
            Occurrence::MustNot => FORBIDDEN,
        };
        let list = clause.term as usize * shards + shard;
        let list = &frames[lists[list] as usize..lists[list + 1] as usize];
        for frame in list.iter().skip(t / 32).step_by(THREADS / 32) {
            let posting = frame.posting(packed, t % 32);
            let document = u32::from(frame.base) + Warp::inclusive_sum(posting >> IMPACT_BITS);
            let impact = posting % (1 << IMPACT_BITS);
            if impact > 0 {
                TALLIES[document as usize].as_atomic().fetch_add(mark + impact * clause.weight, Relaxed);
            }
        }
    }
    thread::sync_threads();

    // A key is a score above a document, so no two matches tie.
    let keys: [u32; DOCUMENTS / THREADS] = array::from_fn(|k| {
        let document = t + k * THREADS;
        let tally = TALLIES[document].load();
        let is_match = tally != 0 && tally / REQUIRED == required;
        if is_match { ((tally % REQUIRED) << DOCUMENT_BITS) | document as u32 } else { 0 }
    });
    let mut last = u32::MAX;
    for hit in &hits[(query * shards + shard) * BEST..][..BEST] {
        last = Block::max(keys.iter().copied().filter(|&key| key < last).max().unwrap_or(0));
        if t == 0 {
            hit.store(last);
        }
    }
}
