//! Expands the seeds of ML-KEM-768 keys into their public matrices, by rejection sampling from SHAKE128.

use core::array;

use cuda_std::prelude::*;

const THREADS: usize = 64;
const RANK: usize = 3;
const DEGREE: usize = 256;
const MODULUS: u16 = 3329;
/// The words of the state that SHAKE128 gives out.
const RATE: usize = 21;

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
const ROTATIONS: [u32; 25] =
    [0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14];

// The rows are padded, against bank conflicts.
shared!(static STAGED: [[u16; DEGREE + 2]; THREADS]);

fn keccak(state: &mut [u64; 25]) {
    for constant in ROUND_CONSTANTS {
        let parity: [u64; 5] = array::from_fn(|x| (0..5).fold(0, |sum, y| sum ^ state[5 * y + x]));
        let mut moved = [0; 25];
        for x in 0..5 {
            let effect = parity[(x + 4) % 5] ^ parity[(x + 1) % 5].rotate_left(1);
            for y in 0..5 {
                let word = state[5 * y + x] ^ effect;
                moved[5 * ((2 * x + 3 * y) % 5) + y] = word.rotate_left(ROTATIONS[5 * y + x]);
            }
        }
        for (row, from) in state.chunks_exact_mut(5).zip(moved.chunks_exact(5)) {
            for (x, word) in row.iter_mut().enumerate() {
                *word = from[x] ^ (!from[(x + 1) % 5] & from[(x + 2) % 5]);
            }
        }
        state[0] ^= constant;
    }
}

fn sample(seed: &[u64; 4], row: usize, column: usize, coefficients: &[DeviceCell<u16>]) {
    let mut state = [0; 25];
    state[..4].copy_from_slice(seed);
    state[4] = column as u64 | (row as u64) << 8 | 0x1f << 16;
    state[RATE - 1] = 1 << 63;

    let mut filled = 0;
    while filled < DEGREE {
        keccak(&mut state);
        // Three words hold sixteen candidates of twelve bits.
        for &[a, b, c] in state[..RATE].as_chunks().0 {
            for bits in [a, a >> 48 | b << 16, b >> 32 | c << 32, c >> 16] {
                for k in 0..4 {
                    let candidate = (bits >> (12 * k)) as u16 & 0xfff;
                    if candidate < MODULUS && filled < DEGREE {
                        coefficients[filled].store(candidate);
                        filled += 1;
                    }
                }
            }
        }
    }
}

/// A thread samples one polynomial, and the block writes them out together, two coefficients to a word.
#[kernel(block_dim(64))]
pub fn kyber_matrix(seeds: &[[u64; 4]], polynomials: &[DeviceCell<[u32; DEGREE / 2]>]) {
    let (t, first) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize * THREADS);
    let index = first + t;
    if let Some(seed) = seeds.get(index / (RANK * RANK)) {
        sample(seed, index / RANK % RANK, index % RANK, &STAGED[t][..]);
    }
    thread::sync_threads();

    for (polynomial, staged) in polynomials[first..].iter().zip(STAGED.iter()) {
        for i in (t..DEGREE / 2).step_by(THREADS) {
            polynomial[i].store(u32::from(staged[2 * i].load()) | u32::from(staged[2 * i + 1].load()) << 16);
        }
    }
}
