//! Searches a forensic database: how likely a mixed stain is if it came from each person and one stranger.

use cuda_std::prelude::*;

const LOCI: usize = 16;
const MAX_ALLELES: usize = 12;
/// The coancestry of two people from one population.
const THETA: f64 = 0.02;
const DROP_IN: f64 = 0.05;
/// Marks a locus that was not typed.
const UNTYPED: u8 = 0xff;

#[repr(C)]
pub struct Locus {
    frequencies: [f64; MAX_ALLELES],
    /// The chance that a copy of an allele leaves no peak, for the suspect and for the stranger.
    drop_out: [f64; 2],
    alleles: u32,
    /// A bit for each allele that the stain shows.
    peaks: u32,
}

type Genotype = [usize; 2];

impl Locus {
    fn frequencies(&self) -> &[f64] {
        &self.frequencies[..self.alleles as usize]
    }

    /// Balding and Nichols's chance of drawing an allele after some others.
    fn draw(&self, allele: usize, drawn: &[usize]) -> f64 {
        let copies = drawn.iter().filter(|&&other| other == allele).count();
        let weight = copies as f64 * THETA + (1.0 - THETA) * self.frequencies[allele];
        weight * (1.0 + (drawn.len() as f64 - 1.0) * THETA).recip()
    }

    fn chance_of_peaks(&self, people: [Genotype; 2]) -> f64 {
        let each = self.frequencies().iter().enumerate().map(|(allele, frequency)| {
            let mut silent = 1.0 - DROP_IN * frequency;
            for (genotype, drop_out) in people.into_iter().zip(self.drop_out) {
                for copy in genotype {
                    if copy == allele {
                        silent *= drop_out;
                    }
                }
            }
            if self.peaks >> allele & 1 != 0 { 1.0 - silent } else { silent }
        });
        each.product()
    }

    fn likelihood(&self, [a, b]: Genotype) -> f64 {
        let strangers = (0..self.frequencies().len()).flat_map(|c| (0..=c).map(move |d| (c, d)));
        strangers
            .map(|(c, d)| {
                let orders = if c == d { 1.0 } else { 2.0 };
                orders
                    * self.draw(c, &[a, b])
                    * self.draw(d, &[a, b, c])
                    * self.chance_of_peaks([[a, b], [c, d]])
            })
            .sum()
    }
}

/// Gives the logarithm of the ratio to each locus's `baselines`, its likelihood for two strangers.
#[kernel]
pub fn dna_mixtures(
    stain: &[Locus],
    baselines: &[f64],
    profiles: &[[[u8; 2]; LOCI]],
    mut weights: OutSlice<f32>,
) {
    let Some((i, weight)) = weights.get_mut() else { return };
    let typed =
        profiles[i].iter().zip(stain).zip(baselines).filter(|((genotype, _), _)| genotype[0] != UNTYPED);
    let ratio: f64 = typed
        .map(|((genotype, locus), baseline)| locus.likelihood(genotype.map(usize::from)) / baseline)
        .product();
    *weight = ratio.log10() as f32;
}
