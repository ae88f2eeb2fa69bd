//! Gated delta-rule linear attention over packed sequences. A block runs one head of one sequence, and each thread keeps
//! a column of the state.

use cuda_std::FloatExt;
use cuda_std::lowp::Bf16;
use cuda_std::prelude::*;

const DIM: usize = 64;
/// Tokens staged at a time.
const STAGE: usize = 16;

/// One head's projections of one token. Queries and keys have unit length.
#[repr(C)]
pub struct Token {
    query: [Bf16; DIM],
    key: [Bf16; DIM],
    value: [Bf16; DIM],
    forget_logit: f32,
    write_logit: f32,
}

#[repr(C)]
pub struct Head {
    rate: f32,
    bias: f32,
}

shared! {
    static QUERIES: [[f32; DIM]; STAGE];
    static KEYS: [[f32; DIM]; STAGE];
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { x.exp().ln_1p() }
}

#[kernel(block_dim(64))]
pub fn delta_rule(tokens: &[Token], starts: &[u32], heads: &[Head], output: &[DeviceCell<f32>]) {
    let (sequence, h) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let column = thread::thread_idx_x() as usize;
    let (start, end) = (starts[sequence] as usize, starts[sequence + 1] as usize);
    let Head { rate, bias } = heads[h];
    let scale = (DIM as f32).rsqrt();

    let mut state = [0.0f32; DIM];
    for first in (start..end).step_by(STAGE) {
        let rows = (first..end.min(first + STAGE)).map(|t| t * heads.len() + h);
        for (slot, row) in rows.clone().enumerate() {
            QUERIES[slot][column].store(tokens[row].query[column].to_f32() * scale);
            KEYS[slot][column].store(tokens[row].key[column].to_f32());
        }
        thread::sync_threads();

        for (slot, row) in rows.enumerate() {
            let token = &tokens[row];
            let decay = (-rate * softplus(token.forget_logit + bias)).exp();
            let strength = 1.0 / (1.0 + (-token.write_logit).exp());

            let mut recalled = 0.0;
            for (s, key) in state.iter_mut().zip(KEYS[slot].iter()) {
                *s *= decay;
                recalled += *s * key.load();
            }
            let delta = strength * (token.value[column].to_f32() - recalled);
            let mut answer = 0.0;
            for ((s, key), query) in state.iter_mut().zip(KEYS[slot].iter()).zip(QUERIES[slot].iter()) {
                *s += key.load() * delta;
                answer += *s * query.load();
            }
            output[row * DIM + column].store(answer);
        }
        thread::sync_threads();
    }
}
