//! Storage: the four Reed-Solomon parity shards of each stripe, over GF(256), sixteen bytes to a thread.
#![forbid(unsafe_code)]

use core::ops::BitXorAssign;

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const PARITY_SHARDS: usize = 4;

/// Sixteen elements of the field.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Symbols([u32; 4]);

impl Symbols {
    /// Each element times x, modulo x^8 + x^4 + x^3 + x^2 + 1.
    fn doubled(self) -> Self {
        Self(self.0.map(|word| ((word & 0x7f7f_7f7f) << 1) ^ (((word >> 7) & 0x0101_0101) * 0x1d)))
    }
}

impl BitXorAssign for Symbols {
    fn bitxor_assign(&mut self, other: Self) {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word ^= other;
        }
    }
}

/// A data shard's coefficient in each parity shard.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Column([u8; PARITY_SHARDS]);

/// Each row of blocks has a stripe, whose shards lie one after another.
#[kernel]
pub fn erasure_parity(data: &[Symbols], matrix: &[Column], parity: &[DeviceCell<Symbols>], shard_len: usize) {
    let (offset, stripe) = (thread::index_1d() as usize, thread::block_idx_y() as usize);
    if offset >= shard_len {
        return;
    }
    let stripe_len = matrix.len() * shard_len;
    let shards = data[stripe * stripe_len..][..stripe_len].chunks_exact(shard_len);

    let mut sums = [Symbols::default(); PARITY_SHARDS];
    for (shard, column) in shards.zip(matrix) {
        let mut power = shard[offset];
        for bit in 0..8 {
            for (sum, coefficient) in sums.iter_mut().zip(column.0) {
                if coefficient & (1 << bit) != 0 {
                    *sum ^= power;
                }
            }
            power = power.doubled();
        }
    }
    for (p, sum) in sums.into_iter().enumerate() {
        parity[(stripe * PARITY_SHARDS + p) * shard_len + offset].store(sum);
    }
}
