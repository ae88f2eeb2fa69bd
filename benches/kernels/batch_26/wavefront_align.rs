//! Genomics: the gap-affine distance of two sequences by the wavefront algorithm. A warp takes a pair.

#![forbid(unsafe_code)]

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 4;
const MISMATCH: usize = 2;
/// The cost of a gap's first base. Each further one costs 1.
const OPEN: usize = 4;
const MAX_SCORE: usize = 64;
/// The place of the main diagonal in a front.
const CENTRE: usize = 64;
const DIAGONALS: usize = 2 * CENTRE;
const HISTORY: usize = OPEN + 1;
const UNREACHED: i16 = -10_000;

// For recent scores and each diagonal, how far along the text an alignment gets.
shared! {
    static MATCHES: [[[i16; DIAGONALS]; HISTORY]; WARPS];
    static INSERTIONS: [[[i16; DIAGONALS]; 2]; WARPS];
    static DELETIONS: [[[i16; DIAGONALS]; 2]; WARPS];
}

/// A sequence's first word, and its length in bases.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Span {
    start: u32,
    length: u32,
}

/// Bases of two bits each, with a spare word at the end.
struct Sequence<'a> {
    words: &'a [u32],
    length: usize,
}

impl<'a> Sequence<'a> {
    fn new(packed: &'a [u32], span: Span) -> Self {
        Self { words: &packed[span.start as usize..], length: span.length as usize }
    }

    /// Sixteen bases from `at` on.
    fn window(&self, at: usize) -> u32 {
        let pair = u64::from(self.words[at / 16]) | u64::from(self.words[at / 16 + 1]) << 32;
        (pair >> (2 * (at % 16))) as u32
    }
}

/// Follows a diagonal for as long as the bases agree. `None` is for a start outside either sequence.
fn extend(pattern: &Sequence, text: &Sequence, diagonal: isize, offset: i16) -> Option<usize> {
    let h = usize::try_from(offset).ok()?;
    let v = h.checked_add_signed(-diagonal)?;
    let room = text.length.checked_sub(h)?.min(pattern.length.checked_sub(v)?);
    let mut run = 0;
    while run < room {
        let difference = pattern.window(v + run) ^ text.window(h + run);
        run += difference.trailing_zeros() as usize / 2;
        if difference != 0 {
            break;
        }
    }
    Some(h + run.min(room))
}

fn align(pattern: &Sequence, text: &Sequence, warp: usize, lane: usize) -> Option<usize> {
    let (matches, insertions, deletions) = (&MATCHES[warp], &INSERTIONS[warp], &DELETIONS[warp]);
    for front in matches.iter().chain(insertions.iter()).chain(deletions.iter()) {
        for base in (0..DIAGONALS).step_by(32) {
            front[base + lane].store(UNREACHED);
        }
    }
    let goal = text.length as isize - pattern.length as isize;
    for score in 0..=MAX_SCORE {
        Warp::sync();
        let earlier = |cost: usize| &matches[(score + HISTORY - cost) % HISTORY];
        let (current, substituted, opened) = (earlier(0), earlier(MISMATCH), earlier(OPEN));
        let (now, before) = (score % 2, (score + 1) % 2);
        let reach = score.saturating_sub(OPEN - 1);
        let mut done = false;
        for k in (CENTRE - reach + lane..=CENTRE + reach).step_by(32) {
            let insertion = opened[k - 1].load().max(insertions[before][k - 1].load()) + 1;
            let deletion = opened[k + 1].load().max(deletions[before][k + 1].load());
            let best = if score == 0 { 0 } else { (substituted[k].load() + 1).max(insertion).max(deletion) };
            let diagonal = k as isize - CENTRE as isize;
            let end = extend(pattern, text, diagonal, best);
            insertions[now][k].store(insertion);
            deletions[now][k].store(deletion);
            current[k].store(end.map_or(UNREACHED, |end| end as i16));
            done |= diagonal == goal && end == Some(text.length);
        }
        if Warp::any(done) {
            return Some(score);
        }
    }
    None
}

/// A pair that is too far apart gets one more than the greatest score.
#[kernel(block_dim(128))]
pub fn wavefront_align(packed: &[u32], pairs: &[[Span; 2]], scores: &[DeviceCell<u32>]) {
    let t = thread::thread_idx_x() as usize;
    let (warp, lane) = (t / 32, t % 32);
    let pair = thread::block_idx_x() as usize * WARPS + warp;
    let Some(spans) = pairs.get(pair) else { return };
    let [pattern, text] = spans.map(|span| Sequence::new(packed, span));
    let score = align(&pattern, &text, warp, lane).unwrap_or(MAX_SCORE + 1);
    if lane == 0 {
        scores[pair].store(score as u32);
    }
}
