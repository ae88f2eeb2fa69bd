//! WordPiece token numbers for each sentence, by longest match in a trie: a warp to a sentence, a lane to a word.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// The tokens kept of a sentence, and the most that a word may have.
const ROW: usize = 128;
const PIECES: usize = 8;
const PADDING: u32 = 0;
const UNKNOWN: u32 = 1;
/// The roots for the first piece of a word, and for the others.
const START: usize = 0;
const CONTINUATION: usize = 1;

#[repr(C)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn of<'a, T>(&self, all: &'a [T]) -> &'a [T] {
        &all[self.start as usize..self.end as usize]
    }
}

#[repr(C)]
pub struct Node {
    /// In the order of their labels.
    children: Span,
    /// `PADDING` if no piece ends here.
    token: u32,
}

struct Trie<'a> {
    nodes: &'a [Node],
    labels: &'a [u8],
}

impl Trie<'_> {
    /// The token and the length of the longest piece that starts `text`.
    fn longest(&self, root: usize, text: &[u8]) -> Option<(u32, usize)> {
        let mut node = &self.nodes[root];
        let mut found = None;
        for (i, byte) in text.iter().enumerate() {
            let Ok(child) = node.children.of(self.labels).binary_search(&byte.to_ascii_lowercase()) else {
                break;
            };
            node = &self.nodes[node.children.start as usize + child];
            if node.token != PADDING {
                found = Some((node.token, i + 1));
            }
        }
        found
    }

    /// Cuts a word into pieces, and counts them.
    fn split(&self, mut word: &[u8], pieces: &mut [u32]) -> Option<usize> {
        let mut count = 0;
        while !word.is_empty() {
            let (token, length) = self.longest(if count == 0 { START } else { CONTINUATION }, word)?;
            *pieces.get_mut(count)? = token;
            count += 1;
            word = &word[length..];
        }
        Some(count)
    }
}

#[kernel]
pub fn wordpiece_tokens(
    text: &[u8],
    words: &[Span],
    sentences: &[Span],
    nodes: &[Node],
    labels: &[u8],
    tokens: &[DeviceCell<u32>],
) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(sentence) = sentences.get(index) else { return };
    let trie = Trie { nodes, labels };
    let row = &tokens[index * ROW..][..ROW];

    let mut filled = 0;
    for batch in sentence.of(words).chunks(32) {
        let mut pieces = [PADDING; PIECES];
        let count = batch.get(lane).map_or(0, |word| {
            trie.split(word.of(text), &mut pieces).unwrap_or_else(|| {
                pieces[0] = UNKNOWN;
                1
            })
        });
        let end = Warp::inclusive_sum(count as u32);
        for (slot, &piece) in row.iter().skip(filled + end as usize - count).zip(&pieces[..count]) {
            slot.store(piece);
        }
        filled += Warp::shuffle(end, 31) as usize;
    }
    for slot in row.iter().skip(filled + lane).step_by(32) {
        slot.store(PADDING);
    }
}
