//! Fills the memory of Argon2d password hashes, whose parallelism is one. A warp has a hash, and a lane four words of
//! each block.

use core::array;
use core::ops::BitXor;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 4;
const WORDS: usize = 128;
const SLICES: usize = 4;

shared!(static EXCHANGE: [[u64; WORDS]; WARPS]);

/// One column of the 4 by 4 words that a round of BLAKE2 mixes. Four lanes hold them all.
#[derive(Clone, Copy)]
struct Column([u64; 4]);

impl BitXor for Column {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(array::from_fn(|j| self.0[j] ^ other.0[j]))
    }
}

fn blamka(x: u64, y: u64) -> u64 {
    let product = u64::from(x as u32) * u64::from(y as u32);
    x.wrapping_add(y).wrapping_add(product.wrapping_mul(2))
}

impl Column {
    fn mix(self) -> Self {
        let [mut a, mut b, mut c, mut d] = self.0;
        for (first, second) in [(32, 24), (16, 63)] {
            a = blamka(a, b);
            d = (d ^ a).rotate_right(first);
            c = blamka(c, d);
            b = (b ^ c).rotate_right(second);
        }
        Self([a, b, c, d])
    }

    /// Takes word `j` from `j * step` lanes further round the four.
    fn skew(mut self, lane: usize, step: usize) -> Self {
        for (j, word) in self.0.iter_mut().enumerate().skip(1) {
            *word = Warp::shuffle(*word, (lane & !3 | (lane + j * step) & 3) as u32);
        }
        self
    }

    fn round(self, lane: usize) -> Self {
        self.mix().skew(lane, 1).mix().skew(lane, 3)
    }

    fn exchange(self, through: &[DeviceCell<u64>; WORDS], from: [usize; 4], to: [usize; 4]) -> Self {
        for (at, word) in from.into_iter().zip(self.0) {
            through[at].store(word);
        }
        Warp::sync();
        Self(to.map(|at| through[at].load()))
    }
}

/// The earlier block that `random` picks for block `i`, with a bias to recent ones.
fn reference(random: u32, pass: u32, i: usize, blocks: usize) -> usize {
    let segment = blocks / SLICES;
    let (start, area) = match pass {
        0 => (0, i - 1),
        _ => ((i / segment + 1) * segment, blocks - segment + i % segment - 1),
    };
    let skewed = (random as usize).pow(2) >> 32;
    (start + area - 1 - ((area * skewed) >> 32)) % blocks
}

/// `seeds` has each hash's first two blocks. In them and in `memory`, a lane's words are 32 apart.
#[kernel(block_dim(128))]
pub fn argon2_fill(
    seeds: &[[[u64; WORDS]; 2]],
    memory: &[DeviceCell<[u64; WORDS]>],
    blocks: usize,
    passes: u32,
) {
    let (hash, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(seeds) = seeds.get(hash) else { return };
    let memory = &memory[hash * blocks..][..blocks];
    let load = |i: usize| Column(array::from_fn(|j| memory[i][32 * j + lane].load()));
    let store = |i: usize, column: Column| {
        for (j, word) in column.0.into_iter().enumerate() {
            memory[i][32 * j + lane].store(word);
        }
    };
    let exchange = &EXCHANGE[hash % WARPS];
    let (group, member) = (lane / 4, lane % 4);
    let by_rows = array::from_fn(|j| 16 * group + 4 * j + member);
    let by_columns = array::from_fn(|j| 32 * j + 16 * (member / 2) + 2 * group + member % 2);

    let [first, mut previous] = seeds.each_ref().map(|seed| Column(array::from_fn(|j| seed[32 * j + lane])));
    store(0, first);
    store(1, previous);
    for pass in 0..passes {
        for i in if pass == 0 { 2 } else { 0 }..blocks {
            let random = Warp::shuffle(previous.0[0] as u32, 0);
            let input = previous ^ load(reference(random, pass, i, blocks));
            let kept = if pass == 0 { input } else { input ^ load(i) };
            let halfway = input.round(lane).exchange(exchange, by_rows, by_columns);
            previous = kept ^ halfway.round(lane).exchange(exchange, by_columns, by_rows);
            store(i, previous);
        }
    }
}
