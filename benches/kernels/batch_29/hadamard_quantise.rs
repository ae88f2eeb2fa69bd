//! Quantises a language model's activations to MXFP4. Each group of 32 is first rotated by a Hadamard matrix with random
//! signs, which spreads its outliers. Four lanes share a group.

use core::array;

use cuda_std::group::Warp;
use cuda_std::lowp::Bf16;
use cuda_std::prelude::*;

const PER_LANE: usize = 8;
/// One over the square root of a group's size.
const GAIN: f32 = 0.176_776_69;
/// Halfway between the sizes that E2M1 has: 0, 0.5, 1, 1.5, 2, 3, 4 and 6.
const MIDPOINTS: [f32; 7] = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0];

#[repr(C, align(16))]
pub struct Activations([Bf16; PER_LANE]);

/// A warp's eight groups.
#[repr(C)]
pub struct Tile {
    codes: [DeviceCell<u32>; 32],
    exponents: [DeviceCell<u8>; 8],
}

fn encode(x: f32) -> u32 {
    let size = MIDPOINTS.iter().filter(|&&midpoint| x.abs() > midpoint).count() as u32;
    size | u32::from(x.is_sign_negative()) << 3
}

fn rotate(values: &mut [f32; PER_LANE], lane: usize) {
    for half in [1, 2, 4] {
        for pairs in values.chunks_exact_mut(2 * half) {
            let (low, high) = pairs.split_at_mut(half);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
    for distance in [1, 2] {
        for value in values.iter_mut() {
            let other = Warp::shuffle_xor(*value, distance as u32);
            *value = if lane & distance == 0 { other + *value } else { other - *value };
        }
    }
}

#[kernel]
pub fn hadamard_quantise(activations: &[Activations], tiles: &[Tile], signs: u32) {
    let i = thread::rank_in_grid();
    let Some(tile) = tiles.get(i / 32) else { return };
    let lane = i % 32;
    let Activations(input) = activations[i];
    let flips = signs.to_le_bytes()[lane % 4];
    let mut values = array::from_fn(|k| {
        let x = input[k].to_f32();
        if flips >> k & 1 == 1 { -x } else { x }
    });
    rotate(&mut values, lane);

    let mut peak = values.iter().fold(0.0f32, |peak, x| peak.max(x.abs()));
    for distance in [1, 2] {
        peak = peak.max(Warp::shuffle_xor(peak, distance));
    }
    // The power of two that brings the peak to between 4 and 8.
    let exponent = ((peak * GAIN).to_bits() >> 23).saturating_sub(2);
    let scale = GAIN * f32::from_bits((254 - exponent) << 23);

    tile.codes[lane].store(values.iter().rev().fold(0, |word, x| word << 4 | encode(x * scale)));
    if lane.is_multiple_of(4) {
        tile.exponents[lane / 4].store(exponent as u8);
    }
}
