//! Bayesian ages, metallicities and distances of stars from their photometry, over a grid of isochrone points. A thread
//! takes a star, and its block stages the grid through shared memory.

use cuda_std::prelude::*;

const BANDS: usize = 5;
const TILE: usize = 128;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub struct Model {
    /// Absolute.
    magnitudes: [f32; BANDS],
    metallicity: f32,
    age: f32,
    log_prior: f32,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Measurement {
    value: f32,
    /// Not positive if nothing was measured.
    error: f32,
}

impl Measurement {
    fn weight(self) -> f32 {
        if self.error > 0.0 { self.error.powi(2).recip() } else { 0.0 }
    }
}

#[repr(C)]
pub struct Star {
    magnitudes: [Measurement; BANDS],
    metallicity: Measurement,
    /// The distance modulus, from the parallax.
    modulus: Measurement,
}

/// Weighted sums, on the scale of the largest weight so far.
struct Posterior {
    peak: f32,
    total: f32,
    sums: [f32; 3],
}

impl Posterior {
    fn add(&mut self, log_weight: f32, values: [f32; 3]) {
        if log_weight > self.peak {
            let scale = (self.peak - log_weight).exp();
            self.total *= scale;
            self.sums = self.sums.map(|sum| sum * scale);
            self.peak = log_weight;
        }
        let weight = (log_weight - self.peak).exp();
        self.total += weight;
        for (sum, value) in self.sums.iter_mut().zip(values) {
            *sum += weight * value;
        }
    }
}

#[repr(C, align(16))]
pub struct Estimate {
    age: f32,
    metallicity: f32,
    modulus: f32,
    log_evidence: f32,
}

shared!(static MODELS: [Model; TILE]);

#[kernel(block_dim(128))]
pub fn stellar_ages(stars: &[Star], models: &[Model], mut estimates: OutSlice<Estimate>) {
    let t = thread::thread_idx_x() as usize;
    // Spare threads repeat the last star, as they must help with the staging.
    let star = &stars[thread::rank_in_grid().min(stars.len() - 1)];
    let weights = star.magnitudes.map(Measurement::weight);
    let (metal_weight, modulus_weight) = (star.metallicity.weight(), star.modulus.weight());
    let variance = (weights.iter().sum::<f32>() + modulus_weight).recip();
    let apparent = star.magnitudes.map(|magnitude| magnitude.value - star.modulus.value);

    let mut posterior = Posterior { peak: f32::NEG_INFINITY, total: 0.0, sums: [0.0; 3] };
    for tile in models.chunks(TILE) {
        if let Some(&model) = tile.get(t) {
            MODELS[t].store(model);
        }
        thread::sync_threads();
        for model in MODELS[..tile.len()].iter().map(DeviceCell::load) {
            let residuals: [f32; BANDS] =
                core::array::from_fn(|band| apparent[band] - model.magnitudes[band]);
            // The change of distance modulus that fits best.
            let shift = variance * residuals.iter().zip(&weights).map(|(r, w)| w * r).sum::<f32>();
            let photometry: f32 = residuals.iter().zip(&weights).map(|(r, w)| w * (r - shift).powi(2)).sum();
            let misfit = photometry
                + modulus_weight * shift.powi(2)
                + metal_weight * (star.metallicity.value - model.metallicity).powi(2);
            posterior.add(model.log_prior - 0.5 * misfit, [model.age, model.metallicity, shift]);
        }
        thread::sync_threads();
    }

    if let Some((_, estimate)) = estimates.get_mut() {
        let [age, metallicity, shift] = posterior.sums.map(|sum| sum / posterior.total);
        let log_evidence = posterior.peak + posterior.total.ln();
        *estimate = Estimate { age, metallicity, modulus: star.modulus.value + shift, log_evidence };
    }
}
