//! WalkSAT local search on a 3-SAT formula of 1,024 variables. A warp makes one walk, and writes where it ends.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 4;

/// Twice a variable, plus one if it is negated.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Literal(u32);

impl Literal {
    fn variable(self) -> usize {
        self.0 as usize / 2
    }

    fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

type Clause = [Literal; 3];

struct Assignment<'a>(&'a DeviceCell<[u32; 32]>);

impl Assignment<'_> {
    fn holds(&self, literal: Literal) -> bool {
        let variable = literal.variable();
        ((self.0[variable / 32].load() >> (variable % 32)) ^ literal.0) & 1 == 1
    }

    fn support(&self, clause: &Clause) -> usize {
        clause.iter().filter(|&&literal| self.holds(literal)).count()
    }

    fn flip(&self, variable: usize) {
        let word = &self.0[variable / 32];
        word.store(word.load() ^ (1 << (variable % 32)));
    }

    /// The first false clause from `start` on, round the end of the formula.
    fn false_clause(&self, clauses: &[Clause], start: usize, lane: usize) -> Option<usize> {
        let wrap = |i: usize| if i >= clauses.len() { i - clauses.len() } else { i };
        (0..clauses.len()).step_by(32).find_map(|offset| {
            let is_false =
                offset + lane < clauses.len() && self.support(&clauses[wrap(start + offset + lane)]) == 0;
            let votes = Warp::ballot(is_false);
            (votes != 0).then(|| wrap(start + offset + votes.trailing_zeros() as usize))
        })
    }
}

struct Random(u32);

impl Random {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277_803_737);
        (word >> 22) ^ word
    }

    fn below(&mut self, limit: usize) -> usize {
        ((u64::from(self.next()) * limit as u64) >> 32) as usize
    }
}

shared!(static BITS: [[u32; 32]; WARPS]);

/// `occurrences` lists the clauses of each literal, from its entry in `starts`.
#[kernel(block_dim(128))]
pub fn walk_sat(
    clauses: &[Clause],
    starts: &[u32],
    occurrences: &[u32],
    seeds: &[u32],
    mut ends: OutSlice<u32>,
    flips: u32,
    noise: u32,
) {
    let Some((i, end)) = ends.get_mut() else { return };
    let (lane, mut random) = (i % 32, Random(seeds[i / 32]));
    let assignment = Assignment(&BITS[thread::thread_idx_x() as usize / 32]);
    assignment.0[lane].store(Random(random.next() ^ lane as u32).next());
    Warp::sync();

    // How many clauses rest on this literal alone.
    let breaks = |literal: Literal| {
        let list = &occurrences[starts[literal.0 as usize] as usize..starts[literal.0 as usize + 1] as usize];
        let is_critical = |&&clause: &&u32| assignment.support(&clauses[clause as usize]) == 1;
        Warp::sum(list.iter().skip(lane).step_by(32).filter(is_critical).count() as u32)
    };

    for _ in 0..flips {
        let Some(found) = assignment.false_clause(clauses, random.below(clauses.len()), lane) else { break };
        let clause = &clauses[found];
        let costs = clause.iter().map(|&literal| (breaks(literal.negated()), literal));
        let (cost, cheapest) = costs.min_by_key(|&(cost, _)| cost).unwrap();
        let chosen = if cost > 0 && random.next() < noise { clause[random.below(3)] } else { cheapest };
        Warp::sync();
        if lane == 0 {
            assignment.flip(chosen.variable());
        }
        Warp::sync();
    }
    *end = assignment.0[lane].load();
}
