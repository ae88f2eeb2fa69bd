//! Keys a studio's green screen over a backdrop, in the 10-bit 4:2:2 packing v210 that broadcasters use.

use std::array;

use cuda_std::prelude::*;

const NEUTRAL: i32 = 512;
/// The unit of the matte and of directions in the plane of chroma.
const ONE: i32 = 1024;

/// Six pixels as three pairs of Cb, Y, Cr and Y, with three samples to a word.
#[repr(C, align(16))]
pub struct Group([u32; 4]);

impl Group {
    fn unpack(&self) -> [[i32; 4]; 3] {
        let sample = |i: usize| (self.0[i / 3] >> (10 * (i % 3)) & 0x3ff) as i32;
        array::from_fn(|pair| array::from_fn(|k| sample(4 * pair + k)))
    }

    fn pack(pairs: [[i32; 4]; 3]) -> Self {
        let mut words = [0; 4];
        for (word, samples) in words.iter_mut().zip(pairs.as_flattened().chunks(3)) {
            // The codes at either end are kept for synchronisation.
            *word = samples.iter().rev().fold(0, |word, &sample| word << 10 | sample.clamp(4, 1019) as u32);
        }
        Self(words)
    }
}

/// The screen's hue is the direction (`key_cb`, `key_cr`). Chroma beyond `clip` that way starts to be keyed.
#[kernel]
pub fn chroma_keyer(
    camera: &[Group],
    backdrop: &[Group],
    mut programme: OutSlice<Group>,
    key_cb: i32,
    key_cr: i32,
    clip: i32,
    gain: i32,
) {
    let Some((i, out)) = programme.get_mut() else { return };
    let (front, back) = (camera[i].unpack(), backdrop[i].unpack());
    *out = Group::pack(array::from_fn(|pair| {
        let [cb, left, cr, right] = front[pair];
        let (u, v) = (cb - NEUTRAL, cr - NEUTRAL);
        let (along, across) = ((u * key_cb + v * key_cr) >> 10, (v * key_cb - u * key_cr) >> 10);
        let spill = (along - across.abs()).max(0);
        let matte = ((spill - clip) * gain).clamp(0, ONE);
        let cleaned = [
            cb - ((spill * key_cb) >> 10),
            left - spill / 4,
            cr - ((spill * key_cr) >> 10),
            right - spill / 4,
        ];
        array::from_fn(|k| (cleaned[k] * (ONE - matte) + back[pair][k] * matte + ONE / 2) >> 10)
    }));
}
