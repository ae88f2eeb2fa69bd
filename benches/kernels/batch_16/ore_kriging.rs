//! Ordinary kriging of the grade of each block of a mine, from the drill samples that a search has chosen.

use std::array::from_fn;

use cuda_std::prelude::*;

const NEIGHBOURS: usize = 10;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sample {
    position: [f32; 3],
    grade: f32,
}

/// A nugget and two nested structures. Coordinates are already scaled for anisotropy.
#[repr(C)]
pub struct Variogram {
    nugget: f32,
    spherical_sill: f32,
    spherical_inverse_range: f32,
    exponential_sill: f32,
    exponential_decay: f32,
}

impl Variogram {
    fn sill(&self) -> f32 {
        self.nugget + self.spherical_sill + self.exponential_sill
    }

    fn covariance(&self, a: [f32; 3], b: [f32; 3]) -> f32 {
        let distance = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
        let reach = (distance * self.spherical_inverse_range).min(1.0);
        self.spherical_sill * (1.0 - reach * (1.5 - 0.5 * reach * reach))
            + self.exponential_sill * (-distance * self.exponential_decay).exp()
    }
}

#[repr(C)]
pub struct Target {
    centre: [f32; 3],
    /// The kind of rock, which has its own variogram.
    domain: u32,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `chosen` has a row for each rank of neighbour. Each result is an estimate and its variance.
#[kernel(block_dim(128))]
pub fn ore_kriging(
    samples: &[Sample],
    variograms: &[Variogram],
    targets: &[Target],
    chosen: &[u32],
    mut estimates: OutSlice<[f32; 2]>,
) {
    let Some((index, estimate)) = estimates.get_mut() else { return };
    let target = &targets[index];
    let model = &variograms[target.domain as usize];
    let near: [Sample; NEIGHBOURS] = from_fn(|rank| samples[chosen[rank * targets.len() + index] as usize]);

    // Cholesky's factor, a row at a time and with its diagonal inverted, and three forward substitutions.
    let mut factor = [[0.0; NEIGHBOURS]; NEIGHBOURS];
    let [mut links, mut ones, mut grades] = [[0.0; NEIGHBOURS]; 3];
    for (i, sample) in near.iter().enumerate() {
        let mut row = [0.0; NEIGHBOURS];
        for j in 0..i {
            let covariance = model.covariance(sample.position, near[j].position);
            row[j] = (covariance - dot(&row[..j], &factor[j][..j])) * factor[j][j];
        }
        row[i] = (model.sill() - dot(&row[..i], &row[..i])).sqrt().recip();
        let link = model.covariance(sample.position, target.centre);
        for (solved, given) in [(&mut links, link), (&mut ones, 1.0), (&mut grades, sample.grade)] {
            solved[i] = (given - dot(&row[..i], &solved[..i])) * row[i];
        }
        factor[i] = row;
    }

    // The multiplier makes the weights add up to one.
    let shortfall = 1.0 - dot(&ones, &links);
    let multiplier = shortfall / dot(&ones, &ones);
    *estimate = [
        dot(&links, &grades) + multiplier * dot(&ones, &grades),
        model.sill() - dot(&links, &links) + multiplier * shortfall,
    ];
}
