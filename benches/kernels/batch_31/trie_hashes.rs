//! The Keccak-256 digests of one level of a Merkle Patricia trie's nodes, as for a blockchain's state root.

use core::array;

use cuda_std::prelude::*;

const RATE: usize = 136;

const ROUND_CONSTANTS: [u64; 24] = [
    0x0000_0000_0000_0001,
    0x0000_0000_0000_8082,
    0x8000_0000_0000_808a,
    0x8000_0000_8000_8000,
    0x0000_0000_0000_808b,
    0x0000_0000_8000_0001,
    0x8000_0000_8000_8081,
    0x8000_0000_0000_8009,
    0x0000_0000_0000_008a,
    0x0000_0000_0000_0088,
    0x0000_0000_8000_8009,
    0x0000_0000_8000_000a,
    0x0000_0000_8000_808b,
    0x8000_0000_0000_008b,
    0x8000_0000_0000_8089,
    0x8000_0000_0000_8003,
    0x8000_0000_0000_8002,
    0x8000_0000_0000_0080,
    0x0000_0000_0000_800a,
    0x8000_0000_8000_000a,
    0x8000_0000_8000_8081,
    0x8000_0000_0000_8080,
    0x0000_0000_8000_0001,
    0x8000_0000_8000_8008,
];
const ROTATIONS: [u32; 24] =
    [1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 2, 14, 27, 41, 56, 8, 25, 43, 62, 18, 39, 61, 20, 44];
const DESTINATIONS: [usize; 24] =
    [10, 7, 11, 17, 18, 3, 5, 16, 8, 21, 24, 4, 15, 23, 19, 13, 12, 2, 20, 14, 22, 9, 6, 1];

#[derive(Default)]
struct Sponge([u64; 25]);

impl Sponge {
    fn permute(&mut self) {
        let lanes = &mut self.0;
        for constant in ROUND_CONSTANTS {
            let parity: [u64; 5] = array::from_fn(|x| (0..5).fold(0, |sum, y| sum ^ lanes[5 * y + x]));
            for (i, lane) in lanes.iter_mut().enumerate() {
                *lane ^= parity[(i + 4) % 5] ^ parity[(i + 1) % 5].rotate_left(1);
            }
            let mut carried = lanes[1];
            for (&to, &rotation) in DESTINATIONS.iter().zip(&ROTATIONS) {
                carried = core::mem::replace(&mut lanes[to], carried.rotate_left(rotation));
            }
            for row in lanes.as_chunks_mut::<5>().0 {
                *row = array::from_fn(|x| row[x] ^ (!row[(x + 1) % 5] & row[(x + 2) % 5]));
            }
            lanes[0] ^= constant;
        }
    }

    /// Takes in a block, or pads and takes in what is left of a message.
    fn absorb(&mut self, words: &[u64], bytes: usize) {
        let whole = bytes / 8;
        for (i, lane) in self.0[..RATE / 8].iter_mut().enumerate() {
            if i < whole {
                *lane ^= words[i];
            } else if i == whole {
                let mark = 1 << (8 * (bytes % 8));
                *lane ^= words[i] & (mark - 1) | mark;
            }
        }
        if bytes < RATE {
            self.0[RATE / 8 - 1] ^= 1 << 63;
        }
        self.permute();
    }
}

/// An encoded node starts at a word, and has room for at least one more byte.
#[repr(C, align(8))]
pub struct Node {
    first_word: u32,
    bytes: u32,
}

#[kernel]
pub fn trie_hashes(nodes: &[Node], encoded: &[u64], mut digests: OutSlice<[u64; 4]>) {
    let Some((i, digest)) = digests.get_mut() else { return };
    let length = nodes[i].bytes as usize;
    let words = &encoded[nodes[i].first_word as usize..][..=length / 8];
    let mut sponge = Sponge::default();
    for (index, block) in words.chunks(RATE / 8).enumerate() {
        sponge.absorb(block, (length - index * RATE).min(RATE));
    }
    digest.copy_from_slice(&sponge.0[..4]);
}
