//! The words that can be traced through grids of 4 by 4 letters, a thread to each starting cell.

use cuda_std::prelude::*;

const CELLS: usize = 16;
const LONGEST: usize = 12;
/// The points for a word of each length.
const POINTS: [u32; LONGEST + 1] = [0, 0, 0, 1, 1, 2, 3, 5, 11, 11, 11, 11, 11];
const NEIGHBOURS: [u16; CELLS] = [
    0x0032, 0x0075, 0x00ea, 0x00c4, 0x0323, 0x0757, 0x0eae, 0x0c4c, 0x3230, 0x7570, 0xeae0, 0xc4c0, 0x2300,
    0x5700, 0xae00, 0x4c00,
];

/// A node of the dictionary's trie. Its children lie together, in alphabetical order.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Node {
    /// A bit for each letter that can follow, and the top bit if a word ends here.
    letters: u32,
    first_child: u32,
}

impl Node {
    fn is_word(self) -> bool {
        self.letters >> 31 != 0
    }

    fn child(self, letter: u8) -> Option<usize> {
        let bit = 1 << letter;
        (self.letters & bit != 0)
            .then(|| (self.first_child + (self.letters & (bit - 1)).count_ones()) as usize)
    }
}

#[derive(Clone, Copy, Default)]
struct Step {
    node: Node,
    visited: u16,
    untried: u16,
}

#[derive(Default)]
#[repr(C)]
pub struct Tally {
    words: u32,
    points: u32,
}

#[kernel]
pub fn word_grids(trie: &[Node], grids: &[[u8; CELLS]], mut tallies: OutSlice<Tally>) {
    let Some((i, out)) = tallies.get_mut() else { return };
    let grid = &grids[i / CELLS];
    let mut tally = Tally::default();
    let mut stack = [Step::default(); LONGEST];
    let mut depth = 0;
    let mut step = Step { node: trie[0], visited: 0, untried: 1 << (i % CELLS) };

    loop {
        if step.untried == 0 {
            if depth == 0 {
                break;
            }
            depth -= 1;
            step = stack[depth];
            continue;
        }
        let cell = step.untried.trailing_zeros() as usize;
        step.untried &= step.untried - 1;
        let Some(child) = step.node.child(grid[cell]) else { continue };
        stack[depth] = step;
        depth += 1;
        let visited = step.visited | 1 << cell;
        step = Step { node: trie[child], visited, untried: NEIGHBOURS[cell] & !visited };
        if step.node.is_word() {
            tally.words += 1;
            tally.points += POINTS[depth];
        }
    }
    *out = tally;
}
