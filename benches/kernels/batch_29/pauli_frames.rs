//! Samples a noisy quantum error-correcting circuit by tracking the Pauli error on each qubit. A thread runs 32 shots,
//! one in each bit, and records which measurements differ from those of a run without noise.

use core::{array, mem};

use cuda_std::prelude::*;

const MAX_QUBITS: usize = 64;

/// Noise strikes one shot in `2^rarity`.
#[derive(Clone, Copy)]
#[repr(u8, align(4))]
pub enum Gate {
    Hadamard { qubit: u8 },
    Phase { qubit: u8 },
    Cnot { control: u8, target: u8 },
    Depolarise { qubit: u8, rarity: u8 },
    DepolarisePair { qubits: [u8; 2], rarity: u8 },
    MeasureAndReset { qubit: u8, rarity: u8 },
}

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Frame {
    x: u32,
    z: u32,
}

impl Frame {
    fn scramble(&mut self, shots: u32, random: &mut Xoshiro) {
        self.x ^= shots & random.word();
        self.z ^= shots & random.word();
    }
}

struct Xoshiro([u32; 4]);

impl Xoshiro {
    fn new(seed: u32, stream: u32) -> Self {
        Self(array::from_fn(|k| {
            let x = (4 * stream + k as u32).wrapping_mul(0x9e37_79b9) ^ seed;
            let x = (x ^ x >> 16).wrapping_mul(0x85eb_ca6b);
            let x = (x ^ x >> 13).wrapping_mul(0xc2b2_ae35);
            x ^ x >> 16
        }))
    }

    fn word(&mut self) -> u32 {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 9, (b ^ d).rotate_left(11)];
        a.wrapping_add(d).rotate_left(7).wrapping_add(a)
    }

    /// The shots that noise strikes, if there are any.
    fn strikes(&mut self, rarity: u8) -> Option<u32> {
        (0..rarity).try_fold(u32::MAX, |shots, _| Some(shots & self.word()).filter(|&left| left != 0))
    }
}

/// `records` has a row of `batches` words for each measurement.
#[kernel]
pub fn pauli_frames(circuit: &[Gate], records: &[DeviceCell<u32>], qubits: usize, batches: usize, seed: u32) {
    let batch = thread::rank_in_grid();
    if batch >= batches {
        return;
    }
    let mut random = Xoshiro::new(seed, batch as u32);
    let mut frames = [Frame::default(); MAX_QUBITS];
    for frame in &mut frames[..qubits] {
        frame.z = random.word();
    }

    let mut measured = 0;
    for &gate in circuit {
        match gate {
            Gate::Hadamard { qubit } => {
                let Frame { x, z } = &mut frames[usize::from(qubit)];
                mem::swap(x, z);
            }
            Gate::Phase { qubit } => {
                let frame = &mut frames[usize::from(qubit)];
                frame.z ^= frame.x;
            }
            Gate::Cnot { control, target } => {
                let (control, target) = (usize::from(control), usize::from(target));
                frames[target].x ^= frames[control].x;
                frames[control].z ^= frames[target].z;
            }
            Gate::Depolarise { qubit, rarity } => {
                if let Some(shots) = random.strikes(rarity) {
                    frames[usize::from(qubit)].scramble(shots, &mut random);
                }
            }
            Gate::DepolarisePair { qubits, rarity } => {
                if let Some(shots) = random.strikes(rarity) {
                    for qubit in qubits {
                        frames[usize::from(qubit)].scramble(shots, &mut random);
                    }
                }
            }
            Gate::MeasureAndReset { qubit, rarity } => {
                let old = mem::replace(&mut frames[usize::from(qubit)], Frame { x: 0, z: random.word() });
                records[measured * batches + batch].store(old.x ^ random.strikes(rarity).unwrap_or(0));
                measured += 1;
            }
        }
    }
}
