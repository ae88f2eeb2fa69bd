//! The log-probability of each sentence's best parse from each symbol of a probabilistic grammar, by the CKY algorithm. A
//! block takes a sentence, a warp a span, and a lane a symbol.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const SYMBOLS: usize = 32;
const MAX_WORDS: usize = 24;
const WARPS: usize = 8;
const UNARY_RULES: usize = 3;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Binary {
    left: u16,
    right: u16,
    score: f32,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Unary {
    child: u32,
    score: f32,
}

shared!(static CHART: [[f32; SYMBOLS]; MAX_WORDS * (MAX_WORDS + 1) / 2]);

/// The scores of the words from `start` up to `end`.
fn span(start: usize, end: usize) -> &'static [DeviceCell<f32>; SYMBOLS] {
    &CHART[end * (end - 1) / 2 + start]
}

/// `rule_starts` groups the binary rules by their parent.
#[kernel(block_dim(256))]
pub fn cky_charts(
    words: &[u32],
    sentence_starts: &[u32],
    lexicon: &[[f32; SYMBOLS]],
    rule_starts: &[u32],
    binary: &[Binary],
    unary: &[[Unary; UNARY_RULES]],
    roots: &[[DeviceCell<f32>; SYMBOLS]],
) {
    let (index, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let (warp, symbol) = (t / SYMBOLS, t % SYMBOLS);
    let sentence = &words[sentence_starts[index] as usize..sentence_starts[index + 1] as usize];
    let rules = &binary[rule_starts[symbol] as usize..rule_starts[symbol + 1] as usize];
    let rewrites = unary[symbol];
    let with_unary = |score: f32| {
        rewrites.iter().map(|rule| rule.score + Warp::shuffle(score, rule.child)).fold(score, f32::max)
    };

    for (start, &word) in sentence.iter().enumerate().skip(warp).step_by(WARPS) {
        span(start, start + 1)[symbol].store(with_unary(lexicon[word as usize][symbol]));
    }
    thread::sync_threads();

    for width in 2..=sentence.len() {
        for start in (warp..=sentence.len() - width).step_by(WARPS) {
            let end = start + width;
            let mut best = f32::NEG_INFINITY;
            for rule in rules {
                let (left, right) = (usize::from(rule.left), usize::from(rule.right));
                let children = (start + 1..end)
                    .map(|split| span(start, split)[left].load() + span(split, end)[right].load())
                    .fold(f32::NEG_INFINITY, f32::max);
                best = best.max(rule.score + children);
            }
            span(start, end)[symbol].store(with_unary(best));
        }
        thread::sync_threads();
    }
    if warp == 0 {
        roots[index][symbol].store(span(0, sentence.len())[symbol].load());
    }
}
