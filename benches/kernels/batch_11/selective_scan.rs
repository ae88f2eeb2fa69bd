//! The selective scan of a Mamba layer, with a warp for each channel of each sequence.

use std::array;

use bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const STATES: usize = 16;

#[repr(C)]
pub struct Channel {
    rates: [f32; STATES],
    step_bias: f32,
    skip: f32,
}

/// The map from `h` to `scale * h + offset`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Affine {
    scale: f32,
    offset: f32,
}

impl Affine {
    fn apply(self, h: f32) -> f32 {
        self.scale * h + self.offset
    }

    fn then(self, next: Self) -> Self {
        Self { scale: next.scale * self.scale, offset: next.apply(self.offset) }
    }
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { x.exp().ln_1p() }
}

/// A sequence is `quads` groups of four tokens, and a multiple of 32 of them.
#[kernel]
pub fn selective_scan(
    inputs: &[F32x4],
    steps: &[F32x4],
    writes: &[F32x4],
    reads: &[F32x4],
    channels: &[Channel],
    outputs: &[DeviceCell<F32x4>],
    quads: usize,
) {
    let lane = thread::thread_idx_x() as usize;
    let index = (thread::block_idx_x() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    let sequence = thread::block_idx_y() as usize;
    let Some(channel) = channels.get(index) else { return };
    let row = (sequence * channels.len() + index) * quads;

    let mut state = [0.0; STATES];
    for quad in (lane..quads).step_by(32) {
        let input = inputs[row + quad].to_array();
        let step = steps[row + quad].to_array().map(|step| softplus(step + channel.step_bias));
        let mut output = input.map(|x| channel.skip * x);
        for (n, (carry, rate)) in state.iter_mut().zip(&channel.rates).enumerate() {
            let place = (sequence * STATES + n) * quads + quad;
            let (write, read) = (writes[place].to_array(), reads[place].to_array());
            let maps: [Affine; 4] = array::from_fn(|i| Affine {
                scale: (step[i] * rate).exp(),
                offset: step[i] * input[i] * write[i],
            });
            let own = maps[1..].iter().fold(maps[0], |all, &map| all.then(map));
            let after = Warp::scan(own, Affine::then).apply(*carry);
            let before = Warp::shuffle_up(after, 1);
            let mut h = if lane == 0 { *carry } else { before };
            for ((y, map), read) in output.iter_mut().zip(maps).zip(read) {
                h = map.apply(h);
                *y += read * h;
            }
            *carry = Warp::shuffle(after, 31);
        }
        outputs[row + quad].store(output.into());
    }
}
