//! The gates of a mixture of experts: each token's best 8 of 256, from its best 4 groups of 8, by a warp.

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const PER_LANE: usize = 8;
const LANES_PER_GROUP: u32 = 4;
const GROUPS: u32 = 8;
const KEPT_GROUPS: usize = 4;
const CHOSEN: usize = 8;

/// The two greatest of some numbers.
#[derive(Clone, Copy)]
struct TopTwo {
    first: f32,
    second: f32,
}

impl TopTwo {
    const NONE: Self = Self { first: f32::NEG_INFINITY, second: f32::NEG_INFINITY };

    fn with(self, value: f32) -> Self {
        Self { first: self.first.max(value), second: self.second.max(self.first.min(value)) }
    }
}

/// Whether this lane's group is among the best, by the sum of its two best scores.
fn is_kept(scores: &[f32], group: u32) -> bool {
    let mut top = scores.iter().copied().fold(TopTwo::NONE, TopTwo::with);
    for bit in [1, 2] {
        top = top.with(Warp::shuffle_xor(top.first, bit)).with(Warp::shuffle_xor(top.second, bit));
    }
    let merit = top.first + top.second;
    let is_ahead = |&other: &u32| {
        let theirs = Warp::shuffle(merit, other * LANES_PER_GROUP);
        theirs > merit || (theirs == merit && other < group)
    };
    (0..GROUPS).filter(is_ahead).count() < KEPT_GROUPS
}

#[kernel]
pub fn expert_route(
    logits: &[[f32; PER_LANE]],
    biases: &[[f32; PER_LANE]],
    mut gates: OutSlice<[f32; PER_LANE]>,
    scale: f32,
) {
    let Some((i, gates)) = gates.get_mut() else { return };
    let lane = thread::thread_idx_x() % 32;
    let (logits, biases) = (logits[i], biases[lane as usize]);
    let mut scores: [f32; PER_LANE] = array::from_fn(|k| logits[k] + biases[k]);
    if !is_kept(&scores, lane / LANES_PER_GROUP) {
        scores.fill(f32::NEG_INFINITY);
    }

    // Of equal scores, the lowest expert's wins.
    let mut chosen = [false; PER_LANE];
    for _ in 0..CHOSEN {
        let (mut slot, mut best) = (0, f32::NEG_INFINITY);
        for (k, (&score, &taken)) in scores.iter().zip(&chosen).enumerate() {
            if !taken && score > best {
                (slot, best) = (k, score);
            }
        }
        if Warp::ballot(best == Warp::max(best)).trailing_zeros() == lane {
            chosen[slot] = true;
        }
    }

    let weights: [f32; PER_LANE] =
        array::from_fn(|k| if chosen[k] { 1.0 / (1.0 + (-logits[k]).exp()) } else { 0.0 });
    let factor = scale / Warp::sum(weights.iter().sum::<f32>());
    *gates = weights.map(|weight| weight * factor);
}
