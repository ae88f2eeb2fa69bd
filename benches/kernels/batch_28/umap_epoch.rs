//! One epoch of UMAP's layout. Each point is drawn to those of its neighbours whose edges are due, and pushed from random
//! points.

use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const NEGATIVE_SAMPLES: usize = 5;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Edge {
    target: u32,
    /// How often it is sampled in an epoch: at most once.
    rate: f32,
}

impl Edge {
    fn is_due(self, epoch: u32) -> bool {
        ((epoch + 1) as f32 * self.rate).floor() > (epoch as f32 * self.rate).floor()
    }
}

struct Pcg(u64);

impl Pcg {
    fn new(point: usize, epoch: u32) -> Self {
        Self(((point as u64) << 32 | u64::from(epoch)).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let word = ((((self.0 >> 18) ^ self.0) >> 27) as u32).rotate_right((self.0 >> 59) as u32);
        (word as usize * limit) >> 32
    }
}

#[derive(Clone, Copy)]
enum Force {
    Attraction,
    Repulsion,
}

/// Points at a distance `d` have a similarity of `1 / (1 + a * d^(2 * b))`.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn umap_epoch(
    points: &[F32x2],
    starts: &[u32],
    edges: &[Edge],
    mut moved: OutSlice<F32x2>,
    a: f32,
    b: f32,
    step: f32,
    epoch: u32,
) {
    let Some((i, moved)) = moved.get_mut() else { return };
    let here = points[i];
    let mut shift = [0.0f32; 2];
    let mut apply = |force: Force, other: F32x2| {
        let (dx, dy) = (here.x - other.x, here.y - other.y);
        let square = dx * dx + dy * dy;
        if square > 0.0 {
            let power = a * square.powf(b);
            let gain = match force {
                Force::Attraction => -2.0 * b * power / (square * (1.0 + power)),
                Force::Repulsion => 2.0 * b / ((0.001 + square) * (1.0 + power)),
            };
            shift[0] += (gain * dx).clamp(-4.0, 4.0);
            shift[1] += (gain * dy).clamp(-4.0, 4.0);
        }
    };

    let mut random = Pcg::new(i, epoch);
    for edge in edges[starts[i] as usize..starts[i + 1] as usize].iter().filter(|edge| edge.is_due(epoch)) {
        apply(Force::Attraction, points[edge.target as usize]);
        for _ in 0..NEGATIVE_SAMPLES {
            apply(Force::Repulsion, points[random.below(points.len())]);
        }
    }
    *moved = F32x2::new(here.x + step * shift[0], here.y + step * shift[1]);
}
