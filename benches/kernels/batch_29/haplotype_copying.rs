//! The forward pass of the Li and Stephens model, which imputes a thinly sequenced haplotype as a mosaic of those in a
//! reference panel. A block has a target, and a thread sixteen of the panel's haplotypes.

use bytemuck::{Pod, Zeroable};
use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const PER_THREAD: usize = 16;
const HAPLOTYPES: f32 = (THREADS * PER_THREAD) as f32;

/// A number for each of a site's two alleles.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Alleles {
    reference: f32,
    alternate: f32,
}

impl Alleles {
    fn plus(self, other: Self) -> Self {
        Self { reference: self.reference + other.reference, alternate: self.alternate + other.alternate }
    }

    /// The likelihoods of the copied allele, if these are of the target's and a copy is wrong at the rate `error`.
    fn miscopied(self, error: f32) -> Self {
        let shift = error * (self.alternate - self.reference);
        Self { reference: self.reference + shift, alternate: self.alternate - shift }
    }
}

/// `panel` has a bit for each haplotype at each site, and `switches` the chance of a recombination before the site. A
/// dosage is the chance of the alternate allele, given the reads so far.
#[kernel(block_dim(128))]
pub fn haplotype_copying(
    panel: &[[u16; THREADS]],
    switches: &[f32],
    likelihoods: &[Alleles],
    dosages: &[DeviceCell<f32>],
    error: f32,
) {
    let (t, target) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let sites = target * panel.len()..(target + 1) * panel.len();
    let observed = likelihoods[sites.clone()].iter().zip(&dosages[sites]);
    let mut forward = [1.0 / HAPLOTYPES; PER_THREAD];
    let mut total = 1.0;

    for ((alleles, &switch), (likelihood, dosage)) in panel.iter().zip(switches).zip(observed) {
        let emission = likelihood.miscopied(error);
        let (stay, arrive) = ((1.0 - switch) / total, switch / HAPLOTYPES);
        let mut mass = Alleles::default();
        for (k, chance) in forward.iter_mut().enumerate() {
            let prior = *chance * stay + arrive;
            if alleles[t] >> k & 1 == 1 {
                *chance = prior * emission.alternate;
                mass.alternate += *chance;
            } else {
                *chance = prior * emission.reference;
                mass.reference += *chance;
            }
        }
        let mass = Block::reduce(mass, Alleles::plus);
        total = mass.reference + mass.alternate;
        if t == 0 {
            dosage.store(mass.alternate / total);
        }
    }
}
