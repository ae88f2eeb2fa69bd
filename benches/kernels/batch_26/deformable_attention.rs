//! Object detection: multi-scale deformable attention, with its softmax. Eight threads share a head of a query.

#![forbid(unsafe_code)]

use cuda_std::glam::Vec4;
use cuda_std::prelude::*;
use cuda_std::vector::{F32x2, F32x4};

const HEADS: usize = 8;
const LEVELS: usize = 4;
const POINTS: usize = 4;
/// A head has 32 channels, in fours.
const QUADS: usize = 8;

type Token = [[F32x4; QUADS]; HEADS];

/// Where a feature map lies among the tokens of an image.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Level {
    start: u32,
    width: u32,
    height: u32,
}

impl Level {
    /// Bilinear interpolation, with zeros outside the map.
    fn sample(&self, x: f32, y: f32, texel: impl Fn(usize) -> Vec4) -> Vec4 {
        let (left, top) = (x.floor(), y.floor());
        let (fx, fy) = (x - left, y - top);
        let mut sum = Vec4::ZERO;
        for (row, wy) in [(top as i32, 1.0 - fy), (top as i32 + 1, fy)] {
            for (column, wx) in [(left as i32, 1.0 - fx), (left as i32 + 1, fx)] {
                if (0..self.height as i32).contains(&row) && (0..self.width as i32).contains(&column) {
                    let at = self.start as usize + row as usize * self.width as usize + column as usize;
                    sum += wy * wx * texel(at);
                }
            }
        }
        sum
    }
}

#[kernel]
pub fn deformable_attention(
    values: &[Token],
    levels: &[Level],
    references: &[F32x2],
    offsets: &[[[F32x2; POINTS]; LEVELS]],
    logits: &[[F32x4; LEVELS]],
    mut out: OutSlice<F32x4>,
) {
    let Some((i, slot)) = out.get_mut() else { return };
    let (query_head, quad) = (i / QUADS, i % QUADS);
    let (query, head) = (query_head / HEADS, query_head % HEADS);
    // Each token of an image is also a query.
    let tokens = references.len();
    let image = &values[query / tokens * tokens..][..tokens];
    let reference = references[query % tokens];

    let logits = &logits[query_head];
    let peak = logits.iter().flat_map(|level| level.to_array()).fold(f32::NEG_INFINITY, f32::max);
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for ((level, offsets), logits) in levels.iter().zip(&offsets[query_head]).zip(logits) {
        let x = reference.x * level.width as f32 - 0.5;
        let y = reference.y * level.height as f32 - 0.5;
        for (offset, logit) in offsets.iter().zip(logits.to_array()) {
            let weight = (logit - peak).exp();
            let texel = |at: usize| Vec4::from(image[at][head][quad].to_array());
            sum += weight * level.sample(x + offset.x, y + offset.y, texel);
            total += weight;
        }
    }
    *slot = (sum * total.recip()).to_array().into();
}
