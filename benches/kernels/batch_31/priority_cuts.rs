//! One level of cut enumeration, for mapping a logic network to an FPGA's lookup tables. Each gate unites the cuts of its
//! two inputs, pair by pair, and keeps the best few that contain no better one.

use core::cmp::Ordering;

use cuda_std::prelude::*;

const LEAVES: usize = 6;
const KEPT: usize = 8;

/// A cut without leaves ends a set.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Cut {
    /// In rising order.
    leaves: [u32; LEAVES],
    /// A bit for each leaf, modulo 32.
    signature: u32,
    size: u16,
    /// When its last leaf arrives.
    delay: u16,
}

impl Cut {
    fn leaves(&self) -> &[u32] {
        &self.leaves[..usize::from(self.size)]
    }

    fn cost(&self) -> (u16, u16) {
        (self.delay, self.size)
    }

    fn is_within(&self, other: &Self) -> bool {
        self.signature & !other.signature == 0
            && self.leaves().iter().all(|leaf| other.leaves().contains(leaf))
    }

    /// The cut with the leaves of both, if a lookup table has that many inputs.
    fn union(&self, other: &Self) -> Option<Self> {
        let signature = self.signature | other.signature;
        if signature.count_ones() as usize > LEAVES {
            return None;
        }
        let mut cut = Self { signature, delay: self.delay.max(other.delay), ..Self::default() };
        let (mut left, mut right) = (self.leaves(), other.leaves());
        loop {
            let leaf;
            (leaf, left, right) = match (left, right) {
                ([], []) => return Some(cut),
                ([a, rest @ ..], []) => (a, rest, right),
                ([], [b, rest @ ..]) => (b, left, rest),
                ([a, after_a @ ..], [b, after_b @ ..]) => match a.cmp(b) {
                    Ordering::Less => (a, after_a, right),
                    Ordering::Greater => (b, left, after_b),
                    Ordering::Equal => (a, after_a, after_b),
                },
            };
            *cut.leaves.get_mut(usize::from(cut.size))? = *leaf;
            cut.size += 1;
        }
    }
}

/// The best cuts so far, cheapest first.
#[derive(Default)]
struct Ranking {
    cuts: [Cut; KEPT],
    len: usize,
}

impl Ranking {
    fn offer(&mut self, cut: Cut) {
        let place = self.cuts[..self.len].iter().take_while(|kept| kept.cost() <= cut.cost()).count();
        if place == KEPT || self.cuts[..place].iter().any(|kept| kept.is_within(&cut)) {
            return;
        }
        self.len = (self.len + 1).min(KEPT);
        self.cuts.copy_within(place..self.len - 1, place + 1);
        self.cuts[place] = cut;
    }
}

#[kernel]
pub fn priority_cuts(fanins: &[[u32; 2]], sets: &[[Cut; KEPT]], mut best: OutSlice<[Cut; KEPT]>) {
    let Some((gate, best)) = best.get_mut() else { return };
    let [left, right] = fanins[gate].map(|input| sets[input as usize].iter().take_while(|cut| cut.size > 0));
    let mut ranking = Ranking::default();
    for a in left {
        for cut in right.clone().filter_map(|b| a.union(b)) {
            ranking.offer(cut);
        }
    }
    *best = ranking.cuts;
}
