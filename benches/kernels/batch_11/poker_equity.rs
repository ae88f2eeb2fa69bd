//! Deals random boards to pairs of Texas hold'em hands, and counts the first hand's wins, ties and losses.

use std::array;
use std::cmp::Ordering;

use cuda_std::atomic::{AtomicU32, Ordering::Relaxed};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Category {
    HighCard,
    Pair,
    TwoPair,
    Trips,
    Straight,
    Flush,
    FullHouse,
    Quads,
    StraightFlush,
}

/// A category, the ranks that make it, and the kickers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Strength(Category, u32, u32);

struct Pcg(u64);

impl Pcg {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let word = ((((self.0 >> 18) ^ self.0) >> 27) as u32).rotate_right((self.0 >> 59) as u32);
        ((u64::from(word) * u64::from(bound)) >> 32) as u32
    }
}

fn highest(mut ranks: u32, count: u32) -> u32 {
    while ranks.count_ones() > count {
        ranks &= ranks - 1;
    }
    ranks
}

fn straight(ranks: u32) -> Option<u32> {
    // The ace also counts as the lowest card.
    let line = (ranks << 1) | (ranks >> 12);
    (0..5).fold(line, |run, shift| run & (line >> shift)).checked_ilog2()
}

/// `cards` has 16 bits for each suit. Seven cards with a flush hold no full house or quads.
fn evaluate(cards: u64) -> Strength {
    let suits: [u32; 4] = array::from_fn(|suit| (cards >> (16 * suit)) as u32 & 0x1fff);
    if let Some(&flush) = suits.iter().find(|suit| suit.count_ones() >= 5) {
        return match straight(flush) {
            Some(rank) => Strength(Category::StraightFlush, rank, 0),
            None => Strength(Category::Flush, highest(flush, 5), 0),
        };
    }
    let [a, b, c, d] = suits;
    let any = a | b | c | d;
    let twice = (a & b) | (c & d) | ((a | b) & (c | d));
    let thrice = (a & b & (c | d)) | (c & d & (a | b));
    let quads = a & b & c & d;
    let with_kickers = |category, made: u32, count| Strength(category, made, highest(any & !made, count));
    if quads != 0 {
        with_kickers(Category::Quads, quads, 1)
    } else if thrice != 0 && twice.count_ones() > 1 {
        let trips = highest(thrice, 1);
        Strength(Category::FullHouse, trips, highest(twice & !trips, 1))
    } else if let Some(rank) = straight(any) {
        Strength(Category::Straight, rank, 0)
    } else if thrice != 0 {
        with_kickers(Category::Trips, thrice, 2)
    } else {
        match twice.count_ones() {
            0 => with_kickers(Category::HighCard, 0, 5),
            1 => with_kickers(Category::Pair, twice, 3),
            _ => with_kickers(Category::TwoPair, highest(twice, 2), 1),
        }
    }
}

#[kernel]
pub fn poker_equity(matchups: &[[u64; 2]], tallies: &[[AtomicU32; 3]], deals: u32, seed: u32) {
    let matchup = thread::block_idx_x() as usize;
    let [hero, villain] = matchups[matchup];
    let stream = (u64::from(seed) << 32) | thread::rank_in_grid() as u64;
    let mut rng = Pcg(stream.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (mut wins, mut ties, mut losses) = (0u32, 0, 0);
    for _ in 0..deals {
        let mut board = 0u64;
        while board.count_ones() < 5 {
            let card = rng.below(52);
            board |= (1 << (card % 4 * 16 + card / 4)) & !(hero | villain);
        }
        match evaluate(hero | board).cmp(&evaluate(villain | board)) {
            Ordering::Greater => wins += 1,
            Ordering::Equal => ties += 1,
            Ordering::Less => losses += 1,
        }
    }
    for (tally, count) in tallies[matchup].iter().zip([wins, ties, losses]) {
        let count = Warp::sum(count);
        if thread::thread_idx_x().is_multiple_of(32) {
            tally.fetch_add(count, Relaxed);
        }
    }
}
