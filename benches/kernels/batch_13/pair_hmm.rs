//! The log likelihood of each read under each candidate haplotype, by a pair HMM swept across a warp.

use core::array;

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// Bases of the read for each lane.
const ROWS: usize = 4;
const EXTEND: f32 = 0.1;
/// Keeps the probabilities from underflowing.
const SCALE: f32 = 1e30;

/// A letter, and the Phred scores of an error, an insertion and a deletion there.
#[repr(C)]
pub struct Base {
    letter: u8,
    quality: u8,
    insertion: u8,
    deletion: u8,
}

#[repr(C)]
pub struct Pair {
    read_start: u32,
    read_length: u32,
    haplotype_start: u32,
    haplotype_length: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    matched: f32,
    inserted: f32,
    deleted: f32,
}

#[derive(Default)]
struct Row {
    letter: u8,
    agree: f32,
    differ: f32,
    stay: f32,
    insert: f32,
    delete: f32,
}

impl Row {
    fn new(base: &Base, phred: &[f32]) -> Self {
        let [error, insert, delete] =
            [base.quality, base.insertion, base.deletion].map(|q| phred[usize::from(q)]);
        Self {
            letter: base.letter,
            agree: 1.0 - error,
            differ: error / 3.0,
            stay: 1.0 - insert - delete,
            insert,
            delete,
        }
    }

    fn next(&self, letter: u8, diagonal: Cell, above: Cell, left: Cell) -> Cell {
        let prior = if letter == self.letter { self.agree } else { self.differ };
        Cell {
            matched: prior
                * (self.stay * diagonal.matched + (1.0 - EXTEND) * (diagonal.inserted + diagonal.deleted)),
            inserted: self.insert * above.matched + EXTEND * above.inserted,
            deleted: self.delete * left.matched + EXTEND * left.deleted,
        }
    }
}

#[kernel]
pub fn pair_hmm(
    bases: &[Base],
    haplotypes: &[u8],
    pairs: &[Pair],
    phred: &[f32],
    likelihoods: &[DeviceCell<f32>],
) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(pair) = pairs.get(index) else { return };
    let read = &bases[pair.read_start as usize..][..pair.read_length as usize];
    let haplotype = &haplotypes[pair.haplotype_start as usize..][..pair.haplotype_length as usize];
    let rows: [Row; ROWS] =
        array::from_fn(|r| read.get(lane * ROWS + r).map(|base| Row::new(base, phred)).unwrap_or_default());

    // The read may start anywhere in the haplotype.
    let border = Cell { deleted: SCALE / haplotype.len() as f32, ..Cell::default() };
    let mut column = [Cell::default(); ROWS];
    let mut corner = if lane == 0 { border } else { Cell::default() };
    let mut total = 0.0;
    for step in 0..haplotype.len() + 31 {
        let passed = Warp::shuffle_up(column[ROWS - 1], 1);
        let top = if lane == 0 { border } else { passed };
        if let Some(&letter) = step.checked_sub(lane).and_then(|j| haplotype.get(j)) {
            let (mut diagonal, mut above) = (corner, top);
            for (r, (row, cell)) in rows.iter().zip(&mut column).enumerate() {
                above = row.next(letter, diagonal, above, *cell);
                diagonal = core::mem::replace(cell, above);
                if lane * ROWS + r + 1 == read.len() {
                    total += above.matched + above.inserted;
                }
            }
            corner = top;
        }
    }
    if lane == (read.len() - 1) / ROWS {
        likelihoods[index].store(total.log10() - SCALE.log10());
    }
}
