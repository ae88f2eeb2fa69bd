//! Where in a genome Cas9 could cut with each of a set of guides, counted by the number of mismatches.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const SPACER: u32 = 20;
const SPACER_MASK: u32 = (1 << SPACER) - 1;
const MAX_MISMATCHES: usize = 4;

/// Up to 32 bases as two planes of bits, in which A, C, G and T count from zero.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Bases {
    low: u32,
    high: u32,
}

impl Bases {
    fn reverse_complement(self) -> Self {
        let flip = |plane: u32| (!plane).reverse_bits() >> (32 - SPACER);
        Self { low: flip(self.low), high: flip(self.high) }
    }

    fn mismatches(self, other: Self) -> usize {
        ((self.low ^ other.low) | (self.high ^ other.high)).count_ones() as usize
    }
}

fn set_bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let bit = mask.trailing_zeros();
            mask &= mask - 1;
            bit
        })
    })
}

#[kernel]
pub fn crispr_sites(genome: &[Bases], guides: &[Bases], counts: &[DeviceCell<[u32; MAX_MISMATCHES + 1]>]) {
    let word = thread::rank_in_grid();
    let Some([here, next]) = genome.get(word..word + 2) else { return };
    let low = u64::from(here.low) | u64::from(next.low) << 32;
    let high = u64::from(here.high) | u64::from(next.high) << 32;
    let spacer =
        |at: u32| Bases { low: (low >> at) as u32 & SPACER_MASK, high: (high >> at) as u32 & SPACER_MASK };

    // A site is a spacer followed by NGG, which on the other strand reads as CCN and then the spacer.
    let (g, c) = (high & !low, low & !high);
    let forward = set_bits((g >> (SPACER + 1) & g >> (SPACER + 2)) as u32).map(spacer);
    let backward = set_bits((c & c >> 1) as u32).map(|at| spacer(at + 3).reverse_complement());

    for site in forward.chain(backward) {
        for (&guide, tally) in guides.iter().zip(counts) {
            if let Some(count) = tally.get(site.mismatches(guide)) {
                count.as_atomic().fetch_add(1, Relaxed);
            }
        }
    }
}
