//! Databases: the size of the intersection of Roaring bitmaps. A block takes a query, and a warp two containers.

#![forbid(unsafe_code)]

use cuda_std::group::Block;
use cuda_std::prelude::*;

const WARPS: usize = 4;
const WORDS: usize = 1024;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Kind {
    Array,
    Bitmap,
    Runs,
}

/// Where the rows whose high half is `key` are kept, in the pool of their kind.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Header {
    key: u32,
    kind: Kind,
    start: u32,
    length: u32,
}

/// Consecutive rows, with both ends.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Run {
    first: u16,
    last: u16,
}

#[derive(Clone, Copy)]
enum Container<'a> {
    Array(&'a [u16]),
    Bitmap(&'a [u64; WORDS]),
    Runs(&'a [Run]),
}

impl Container<'_> {
    fn contains(self, row: u16) -> bool {
        match self {
            Self::Array(rows) => rows.binary_search(&row).is_ok(),
            Self::Bitmap(words) => words[usize::from(row) / 64] >> (row % 64) & 1 == 1,
            Self::Runs(runs) => {
                runs.get(runs.partition_point(|run| run.last < row)).is_some_and(|run| run.first <= row)
            }
        }
    }
}

fn bits_within(words: &[u64; WORDS], run: Run) -> u32 {
    let (first, last) = (usize::from(run.first) / 64, usize::from(run.last) / 64);
    let (head, tail) = (u64::MAX << (run.first % 64), u64::MAX >> (63 - run.last % 64));
    if first == last {
        return (words[first] & head & tail).count_ones();
    }
    let middle: u32 = words[first + 1..last].iter().map(|word| word.count_ones()).sum();
    (words[first] & head).count_ones() + middle + (words[last] & tail).count_ones()
}

fn overlap(runs: &[Run], run: Run) -> u32 {
    runs[runs.partition_point(|other| other.last < run.first)..]
        .iter()
        .take_while(|other| other.first <= run.last)
        .map(|other| u32::from(other.last.min(run.last) - other.first.max(run.first)) + 1)
        .sum()
}

/// The items that fall to one lane.
fn share<T: Copy>(items: &[T], lane: usize) -> impl Iterator<Item = T> {
    items.iter().skip(lane).step_by(32).copied()
}

/// One lane's part of the size of an intersection.
fn common(left: Container, right: Container, lane: usize) -> u32 {
    use Container::{Array, Bitmap, Runs};
    let probe =
        |rows: &[u16], other: Container| share(rows, lane).filter(|&row| other.contains(row)).count() as u32;
    match (left, right) {
        (Array(a), Array(b)) => {
            let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
            probe(short, Array(long))
        }
        (Array(rows), other) | (other, Array(rows)) => probe(rows, other),
        (Bitmap(a), Bitmap(b)) => share(a, lane).zip(share(b, lane)).map(|(a, b)| (a & b).count_ones()).sum(),
        (Bitmap(words), Runs(runs)) | (Runs(runs), Bitmap(words)) => {
            share(runs, lane).map(|run| bits_within(words, run)).sum()
        }
        (Runs(a), Runs(b)) => share(a, lane).map(|run| overlap(b, run)).sum(),
    }
}

/// A set's headers are sorted by key.
#[kernel(block_dim(128))]
pub fn roaring_intersect(
    queries: &[[u32; 2]],
    starts: &[u32],
    headers: &[Header],
    arrays: &[u16],
    bitmaps: &[[u64; WORDS]],
    runs: &[Run],
    counts: &[DeviceCell<u32>],
) {
    let (query, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let [left, right] =
        queries[query].map(|set| &headers[starts[set as usize] as usize..starts[set as usize + 1] as usize]);
    let open = |header: &Header| {
        let (start, length) = (header.start as usize, header.length as usize);
        match header.kind {
            Kind::Array => Container::Array(&arrays[start..start + length]),
            Kind::Bitmap => Container::Bitmap(&bitmaps[start]),
            Kind::Runs => Container::Runs(&runs[start..start + length]),
        }
    };
    let mut count = 0;
    for header in left.iter().skip(t / 32).step_by(WARPS) {
        if let Ok(found) = right.binary_search_by_key(&header.key, |other| other.key) {
            count += common(open(header), open(&right[found]), t % 32);
        }
    }
    let total = Block::sum(count);
    if t == 0 {
        counts[query].store(total);
    }
}
