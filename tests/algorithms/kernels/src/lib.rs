//! A user's instances of each algorithm, and instances whose blocks take the tiles from last to first.

#![deny(unsafe_code)]

use cuda_algorithms::__private::{self as device, Monoid, shape};
use cuda_std::prelude::*;

/// The map from x to `scale * x + shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Affine {
    pub scale: u32,
    pub shift: u32,
}

// SAFETY: it is two numbers, without padding.
#[allow(unsafe_code)]
unsafe impl cuda_std::bytemuck::Zeroable for Affine {}
// SAFETY: as above.
#[allow(unsafe_code)]
unsafe impl cuda_std::bytemuck::Pod for Affine {}

impl Affine {
    pub const IDENTITY: Self = Self { scale: 1, shift: 0 };

    /// It does not commute.
    pub fn then(self, next: Self) -> Self {
        let shift = next.scale.wrapping_mul(self.shift).wrapping_add(next.shift);
        Self { scale: next.scale.wrapping_mul(self.scale), shift }
    }
}

pub fn mix<const N: usize>(a: [u8; N], b: [u8; N]) -> [u8; N] {
    core::array::from_fn(|i| a[i].wrapping_add(b[i]))
}

pub fn mix_words(a: [u64; 5], b: [u64; 5]) -> [u64; 5] {
    core::array::from_fn(|i| a[i] ^ b[i])
}

cuda_algorithms::reduce!(total_colour: [u8; 3], [0; 3], mix);
cuda_algorithms::scan!(compose: Affine, Affine::IDENTITY, Affine::then);
cuda_algorithms::scan!(running_words: [u64; 5], [0; 5], mix_words);
cuda_algorithms::sort!(by_depth: [f32; 3] => u16, f32, |point| point[2]);
cuda_algorithms::select!(multiples: Affine, u32, |map, of| map.shift % map.scale % of == 0);
cuda_algorithms::histogram!(channel: [u8; 3], usize, |pixel, channel| pixel[channel].checked_sub(9).map(u32::from));

/// The simulator starts a block only when those before it wait. In this order each tile waits for all earlier ones, and
/// so finds statuses of every kind. A short grid takes only the last tiles.
fn backwards(len: usize, tile: usize) -> usize {
    len.div_ceil(tile) - 1 - device::own_tile()
}

#[kernel(launch_bounds(256))]
pub fn compose_backwards(
    input: &[Affine],
    output: &[DeviceCell<Affine>],
    state: &[DeviceCell<u64>],
    inclusive: bool,
) {
    let tile = backwards(input.len(), shape::SCAN_THREADS * shape::scan_items(8));
    device::scan(&Monoid(Affine::IDENTITY, Affine::then), tile, input, output, state, inclusive);
}

#[kernel(launch_bounds(512))]
pub fn select_backwards(
    input: &[u64],
    output: &[DeviceCell<u64>],
    count: &DeviceCell<u64>,
    state: &[DeviceCell<u64>],
    limit: u64,
) {
    let tile = backwards(input.len(), shape::THREADS * shape::select_items(8));
    device::select(|item| item < limit, tile, input, output, count, state);
}

#[kernel(launch_bounds(384))]
pub fn sort_backwards(
    keys: &[[u32; 6]],
    sorted_keys: &[DeviceCell<[u32; 6]>],
    values: &[u32],
    sorted_values: &[DeviceCell<u32>],
    state: &[DeviceCell<u64>],
    step: [u64; 4],
    _number: u32,
) {
    let tile = backwards(keys.len(), shape::SORT_THREADS * shape::sort_items(24, 4));
    device::sort(|key| key[0], tile, (keys, sorted_keys), (values, sorted_values), state, step);
}
