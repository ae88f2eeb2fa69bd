//! Prepares a transformer's projected heads for attention: queries and keys are normalised and turned by their
//! token's position, and values pass through. A warp takes one head of one token.

use cuda_std::FloatExt;
use cuda_std::group::Warp;
use cuda_std::lowp::Bf16;
use cuda_std::prelude::*;
use cuda_std::vector::{F32x4, U16x4};

const HEAD_SIZE: usize = 128;
const LANES: usize = HEAD_SIZE / 4;
const HALF: usize = LANES / 2;

/// The cosines and sines of one position's angles.
#[repr(C)]
pub struct Rotation {
    cos: [F32x4; HALF],
    sin: [F32x4; HALF],
}

fn widen(packed: U16x4) -> [f32; 4] {
    packed.to_array().map(|bits| Bf16::from_bits(bits).to_f32())
}

#[kernel]
#[allow(clippy::too_many_arguments)]
pub fn rotary_heads(
    projected: &[U16x4],
    query_gains: &[U16x4],
    key_gains: &[U16x4],
    positions: &[u32],
    rotations: &[Rotation],
    mut prepared: OutSlice<F32x4>,
    query_heads: usize,
    key_heads: usize,
    epsilon: f32,
) {
    let Some((i, out)) = prepared.get_mut() else { return };
    let heads = query_heads + 2 * key_heads;
    let (slot, lane) = (i / LANES, i % LANES);
    let (token, head) = (slot / heads, slot % heads);
    let values = widen(projected[i]);
    if head >= query_heads + key_heads {
        *out = values.into();
        return;
    }

    let gains = widen(if head < query_heads { query_gains[lane] } else { key_gains[lane] });
    let squares = Warp::sum(values.iter().map(|x| x * x).sum::<f32>());
    let scale = (squares / HEAD_SIZE as f32 + epsilon).rsqrt();
    let own: [f32; 4] = std::array::from_fn(|k| values[k] * scale * gains[k]);

    // Each number turns with the one half a head away.
    let other = Warp::shuffle_xor(own, HALF as u32);
    let rotation = &rotations[positions[token] as usize];
    let (cos, sin) = (rotation.cos[lane % HALF].to_array(), rotation.sin[lane % HALF].to_array());
    let sign = if lane < HALF { -1.0 } else { 1.0 };
    *out = std::array::from_fn(|k| own[k] * cos[k] + sign * other[k] * sin[k]).into();
}
