//! The BLAKE3 digest of each 64 KiB blob of a content-addressed store, a thread to a chunk.

use core::array;

use cuda_std::prelude::*;

const CHUNKS: usize = 64;
const BLOCKS: usize = 16;

const CHUNK_START: u32 = 1;
const CHUNK_END: u32 = 2;
const PARENT: u32 = 4;
const ROOT: u32 = 8;

type Digest = [u32; 8];
type Message = [u32; 16];

const IV: Digest =
    [0x6a09_e667, 0xbb67_ae85, 0x3c6e_f372, 0xa54f_f53a, 0x510e_527f, 0x9b05_688c, 0x1f83_d9ab, 0x5be0_cd19];
const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];

shared!(static NODES: [Digest; CHUNKS]);

fn mix(v: &mut [u32; 16], [a, b, c, d]: [usize; 4], x: u32, y: u32) {
    v[a] = v[a].wrapping_add(v[b]).wrapping_add(x);
    v[d] = (v[d] ^ v[a]).rotate_right(16);
    v[c] = v[c].wrapping_add(v[d]);
    v[b] = (v[b] ^ v[c]).rotate_right(12);
    v[a] = v[a].wrapping_add(v[b]).wrapping_add(y);
    v[d] = (v[d] ^ v[a]).rotate_right(8);
    v[c] = v[c].wrapping_add(v[d]);
    v[b] = (v[b] ^ v[c]).rotate_right(7);
}

fn compress(chain: &Digest, mut m: Message, counter: u32, flags: u32) -> Digest {
    let mut v = [0; 16];
    v[..8].copy_from_slice(chain);
    v[8..12].copy_from_slice(&IV[..4]);
    v[12..].copy_from_slice(&[counter, 0, 64, flags]);
    for _ in 0..7 {
        mix(&mut v, [0, 4, 8, 12], m[0], m[1]);
        mix(&mut v, [1, 5, 9, 13], m[2], m[3]);
        mix(&mut v, [2, 6, 10, 14], m[4], m[5]);
        mix(&mut v, [3, 7, 11, 15], m[6], m[7]);
        mix(&mut v, [0, 5, 10, 15], m[8], m[9]);
        mix(&mut v, [1, 6, 11, 12], m[10], m[11]);
        mix(&mut v, [2, 7, 8, 13], m[12], m[13]);
        mix(&mut v, [3, 4, 9, 14], m[14], m[15]);
        m = PERMUTATION.map(|i| m[i]);
    }
    array::from_fn(|i| v[i] ^ v[i + 8])
}

#[kernel(block_dim(64))]
pub fn blake3_blobs(chunks: &[[Message; BLOCKS]], digests: &[DeviceCell<Digest>]) {
    let (blob, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let mut chain = IV;
    for (i, &message) in chunks[blob * CHUNKS + t].iter().enumerate() {
        let flags = match i {
            0 => CHUNK_START,
            _ if i == BLOCKS - 1 => CHUNK_END,
            _ => 0,
        };
        chain = compress(&chain, message, t as u32, flags);
    }

    let mut nodes = CHUNKS;
    while nodes > 1 {
        if t < nodes {
            NODES[t].store(chain);
        }
        thread::sync_threads();
        nodes /= 2;
        if t < nodes {
            let mut message = [0; 16];
            message[..8].copy_from_slice(&NODES[2 * t].load());
            message[8..].copy_from_slice(&NODES[2 * t + 1].load());
            chain = compress(&IV, message, 0, if nodes == 1 { PARENT | ROOT } else { PARENT });
        }
        thread::sync_threads();
    }
    if t == 0 {
        digests[blob].store(chain);
    }
}
