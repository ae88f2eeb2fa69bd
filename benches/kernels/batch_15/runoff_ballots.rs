//! Bootstrap recounts of an instant-runoff election, a block to each resampling of the ballots.

use std::iter::successors;
use std::sync::atomic::Ordering::Relaxed;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const WARPS: usize = THREADS / 32;
/// Candidates are numbered from 1. Pile 0 is for exhausted ballots.
const PILES: usize = 16;
/// The distribution function of a Poisson variable of mean 1, out of 65,536.
const POISSON: [u32; 5] = [24_109, 48_219, 60_273, 64_292, 65_296];

/// Up to eight preferences, the first in the lowest four bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ballot(u32);

impl Ballot {
    fn preferences(self) -> impl Iterator<Item = usize> {
        successors(Some(self.0), |rest| Some(rest >> 4))
            .take_while(|&rest| rest != 0)
            .map(|rest| (rest & 15) as usize)
    }
}

/// How many times a resampling draws a ballot.
fn copies(ballot: u32, seed: u32) -> u32 {
    let mut hash = ballot.wrapping_mul(0x9e37_79b9) ^ seed;
    hash = (hash ^ hash >> 16).wrapping_mul(0x7feb_352d);
    hash = (hash ^ hash >> 15).wrapping_mul(0x846c_a68b);
    POISSON.iter().filter(|&&limit| hash >> 16 >= limit).count() as u32
}

shared! {
    static TALLIES: [[u32; PILES]; WARPS];
    static LOSER: u32;
}

/// Each round gives who is eliminated, and with how many votes.
#[kernel(block_dim(256))]
pub fn runoff_ballots(ballots: &[Ballot], seeds: &[u32], rounds: &[DeviceCell<[u32; 2]>], candidates: usize) {
    let (recount, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let (seed, tally) = (seeds[recount], &TALLIES[t / 32]);
    let mut standing = (2u32 << candidates) - 2;

    for round in &rounds[recount * (candidates - 1)..][..candidates - 1] {
        if let Some(pile) = tally.get(t % 32) {
            pile.store(0);
        }
        Warp::sync();
        for (i, ballot) in ballots.iter().enumerate().skip(t).step_by(THREADS) {
            let weight = copies(i as u32, seed);
            if weight > 0 {
                let pile = ballot.preferences().find(|candidate| standing >> candidate & 1 == 1).unwrap_or(0);
                tally[pile].as_atomic().fetch_add(weight, Relaxed);
            }
        }
        thread::sync_threads();

        if t < 32 {
            // A tie goes against the lower number.
            let key = if standing >> t & 1 == 1 {
                TALLIES.iter().map(|tally| tally[t].load()).sum::<u32>() << 4 | t as u32
            } else {
                u32::MAX
            };
            let last = Warp::min(key);
            if t == 0 {
                LOSER.store(last & 15);
                round.store([last & 15, last >> 4]);
            }
        }
        thread::sync_threads();
        standing &= !(1 << LOSER.load());
    }
}
