//! A run of quantum gates on eleven qubits of a state vector. A block holds their amplitudes in shared memory.

use core::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const THREADS: usize = 256;
/// The gates act on the lowest qubits, and on a window of higher ones.
const LOW: u32 = 5;
const WINDOW: u32 = 6;
const TILE: usize = 1 << (LOW + WINDOW);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Complex {
    re: f32,
    im: f32,
}

impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Qubits {
    first: u32,
    second: u32,
}

/// Qubits are numbered within the tile. Of two, the first is the control.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Gate {
    Single(Qubits, [Complex; 4]),
    Controlled(Qubits, [Complex; 4]),
    Phase(Qubits, Complex),
    Swap(Qubits),
}

shared!(static AMPLITUDES: [Complex; TILE]);

fn insert_zero(index: usize, bit: u32) -> usize {
    ((index >> bit) << (bit + 1)) | (index & ((1 << bit) - 1))
}

/// This thread's share of the indices in which both qubits are zero.
fn quartets(t: usize, Qubits { first, second }: Qubits) -> impl Iterator<Item = usize> {
    let (low, high) = (first.min(second), first.max(second));
    (0..TILE / 4 / THREADS).map(move |k| insert_zero(insert_zero(t + k * THREADS, low), high))
}

fn rotate(zero: usize, target: u32, matrix: &[Complex; 4]) {
    let one = zero | (1 << target);
    let (a, b) = (AMPLITUDES[zero].load(), AMPLITUDES[one].load());
    AMPLITUDES[zero].store(matrix[0] * a + matrix[1] * b);
    AMPLITUDES[one].store(matrix[2] * a + matrix[3] * b);
}

#[kernel(block_dim(256))]
pub fn qubit_gates(state: &[Complex], gates: &[Gate], next: &[DeviceCell<Complex>], window_start: u32) {
    let (t, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let skipped = window_start - LOW;
    let base = ((block & ((1 << skipped) - 1)) << LOW) | ((block >> skipped) << (window_start + WINDOW));
    let place = |i: usize| base | (i & ((1 << LOW) - 1)) | ((i >> LOW) << window_start);

    for i in (t..TILE).step_by(THREADS) {
        AMPLITUDES[i].store(state[place(i)]);
    }
    thread::sync_threads();

    for &gate in gates {
        match gate {
            Gate::Single(Qubits { first, .. }, matrix) => {
                for pair in (t..TILE / 2).step_by(THREADS) {
                    rotate(insert_zero(pair, first), first, &matrix);
                }
            }
            Gate::Controlled(qubits, matrix) => {
                for i in quartets(t, qubits) {
                    rotate(i | (1 << qubits.first), qubits.second, &matrix);
                }
            }
            Gate::Phase(qubits, factor) => {
                for i in quartets(t, qubits) {
                    let both = &AMPLITUDES[i | (1 << qubits.first) | (1 << qubits.second)];
                    both.store(both.load() * factor);
                }
            }
            Gate::Swap(qubits) => {
                for i in quartets(t, qubits) {
                    let (a, b) =
                        (&AMPLITUDES[i | (1 << qubits.first)], &AMPLITUDES[i | (1 << qubits.second)]);
                    let kept = a.load();
                    a.store(b.load());
                    b.store(kept);
                }
            }
        }
        thread::sync_threads();
    }

    for i in (t..TILE).step_by(THREADS) {
        next[place(i)].store(AMPLITUDES[i].load());
    }
}
