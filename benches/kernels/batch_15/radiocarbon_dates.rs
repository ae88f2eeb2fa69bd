//! Calibrates radiocarbon ages, a block to each find: the mean and three quantiles of its calendar age.

use std::array::from_fn;

use cuda_std::group::Block;
use cuda_std::prelude::*;

/// Years for each thread, of a window of 2,048.
const RUN: usize = 8;
const QUANTILES: [f32; 3] = [0.025, 0.5, 0.975];

/// A calibration curve's radiocarbon age in one calendar year.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Knot {
    age: f32,
    error: f32,
}

#[repr(C)]
pub struct Find {
    age: f32,
    error: f32,
    /// The share of its carbon that came from the sea, and the local offset of that.
    marine_share: f32,
    reservoir: f32,
    first_year: u32,
}

impl Find {
    /// Student's t with six degrees of freedom, which forgives outliers.
    fn likelihood(&self, land: Knot, sea: Knot) -> f32 {
        let mix = |land: f32, sea: f32| land + self.marine_share * (sea - land);
        let miss = mix(self.age - land.age, self.age - sea.age - self.reservoir);
        let variance = self.error.powi(2) + mix(land.error, sea.error).powi(2);
        let spread = 1.0 + miss * miss / (6.0 * variance);
        1.0 / (spread.powi(3) * (spread * variance).sqrt())
    }
}

#[kernel(block_dim(256))]
pub fn radiocarbon_dates(land: &[Knot], sea: &[Knot], finds: &[Find], dates: &[DeviceCell<[f32; 4]>]) {
    let (index, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let find = &finds[index];
    let start = find.first_year as usize + RUN * t;
    let (land, sea) = (&land[start..start + RUN], &sea[start..start + RUN]);
    let weights: [f32; RUN] = from_fn(|i| find.likelihood(land[i], sea[i]));

    let own: f32 = weights.iter().sum();
    let (mut before, total) = (Block::exclusive_sum(own), Block::sum(own));

    // A quantile is the number of years that lie below it, with a fraction of the year that holds it.
    let mut sums = [0.0; 4];
    for (i, weight) in weights.into_iter().enumerate() {
        let [mean, quantiles @ ..] = &mut sums;
        *mean += weight * (RUN * t + i) as f32;
        let inverse = weight.recip();
        for (years, level) in quantiles.iter_mut().zip(QUANTILES) {
            *years += ((level * total - before) * inverse).clamp(0.0, 1.0);
        }
        before += weight;
    }
    let mut sums = Block::reduce(sums, |a, b| from_fn(|i| a[i] + b[i]));

    if t == 0 {
        sums[0] /= total;
        dates[index].store(sums.map(|years| find.first_year as f32 + years));
    }
}
