//! How hydrocarbon feeds split into vapour and liquid, by the Peng-Robinson equation of state.

use std::array::from_fn;
use std::f64::consts::{SQRT_2, TAU};

use cuda_std::prelude::*;

const N: usize = 6;
type Fractions = [f64; N];

/// The critical temperature and pressure, in kelvin and bar, and the acentric factor.
const SPECIES: [(f64, f64, f64); N] = [
    (304.13, 73.77, 0.224), // Carbon dioxide
    (190.56, 45.99, 0.011), // Methane
    (305.32, 48.72, 0.099), // Ethane
    (369.83, 42.48, 0.152), // Propane
    (469.7, 33.7, 0.252),   // Pentane
    (617.7, 21.1, 0.49),    // Decane
];

#[repr(C)]
pub struct Feed {
    temperature: f64,
    pressure: f64,
    fractions: Fractions,
}

#[repr(C)]
pub struct Split {
    vapour_share: f32,
    vapour: [f32; N],
}

#[derive(Clone, Copy)]
enum Phase {
    Liquid,
    Vapour,
}

fn dot(a: &Fractions, b: &Fractions) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The least or the greatest root of the cubic equation of state.
fn compressibility(a: f64, b: f64, phase: Phase) -> f64 {
    let (c2, c1, c0) = (b - 1.0, a - b * (3.0 * b + 2.0), b * (b * b + b - a));
    let q = (c2 * c2 - 3.0 * c1) / 9.0;
    let r = (c2 * (2.0 * c2 * c2 - 9.0 * c1) + 27.0 * c0) / 54.0;
    let root = if r * r < q.powi(3) {
        let turn = match phase {
            Phase::Liquid => 0.0,
            Phase::Vapour => TAU,
        };
        -2.0 * q.sqrt() * (((r / (q * q.sqrt())).acos() + turn) / 3.0).cos()
    } else {
        let s = -(r.abs() + (r * r - q.powi(3)).sqrt()).cbrt().copysign(r);
        s + q / s
    };
    root - c2 / 3.0
}

struct Mixture<'a> {
    root_attractions: Fractions,
    covolumes: Fractions,
    /// One less each pair's interaction coefficient.
    affinities: &'a [Fractions],
}

impl Mixture<'_> {
    fn log_fugacities(&self, x: &Fractions, phase: Phase) -> Fractions {
        let weighted = from_fn(|i| x[i] * self.root_attractions[i]);
        let pulls = from_fn(|i| self.root_attractions[i] * dot(&self.affinities[i], &weighted));
        let (a, b) = (dot(x, &pulls), dot(x, &self.covolumes));
        let z = compressibility(a, b, phase);
        let repulsion = (z - b).ln();
        let attraction = ((z + (1.0 + SQRT_2) * b) / (z + (1.0 - SQRT_2) * b)).ln() / (2.0 * SQRT_2 * b);
        let per_covolume = (z - 1.0 + a * attraction) / b;
        from_fn(|i| self.covolumes[i] * per_covolume - repulsion - 2.0 * pulls[i] * attraction)
    }
}

/// Solves the Rachford-Rice equation by Newton's method, within a bracket.
fn vapour_share(feed: &Fractions, ratios: &Fractions, mut share: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let (value, slope) = feed.iter().zip(ratios).fold((0.0, 0.0), |(value, slope), (z, k)| {
            let term = (k - 1.0) / (1.0 + share * (k - 1.0));
            (value + z * term, slope + z * term * term)
        });
        let step = value / slope;
        if step.abs() < 1e-9 {
            break;
        }
        if value > 0.0 {
            low = share;
        } else {
            high = share;
        }
        share = if (low..high).contains(&(share + step)) { share + step } else { 0.5 * (low + high) };
    }
    share
}

#[kernel]
pub fn flash_drums(feeds: &[Feed], affinities: &[Fractions], mut splits: OutSlice<Split>) {
    let Some((index, split)) = splits.get_mut() else { return };
    let feed = &feeds[index];
    let mut mixture = Mixture { root_attractions: [0.0; N], covolumes: [0.0; N], affinities };
    let mut ratios = [0.0; N];
    for (i, (temperature, pressure, acentric)) in SPECIES.into_iter().enumerate() {
        let (t, p) = (feed.temperature / temperature, feed.pressure / pressure);
        let kappa = 0.37464 + acentric * (1.54226 - 0.26992 * acentric);
        mixture.root_attractions[i] = (0.45724 * p).sqrt() / t * (1.0 + kappa * (1.0 - t.sqrt()));
        mixture.covolumes[i] = 0.0778 * p / t;
        // Wilson's estimate.
        ratios[i] = (5.373 * (1.0 + acentric) * (1.0 - 1.0 / t)).exp() / p;
    }

    let (mut share, mut vapour) = (0.5, [0.0; N]);
    for _ in 0..30 {
        share = vapour_share(&feed.fractions, &ratios, share);
        let liquid = from_fn(|i| feed.fractions[i] / (1.0 + share * (ratios[i] - 1.0)));
        vapour = from_fn(|i| ratios[i] * liquid[i]);
        let in_liquid = mixture.log_fugacities(&liquid, Phase::Liquid);
        let in_vapour = mixture.log_fugacities(&vapour, Phase::Vapour);
        let next: Fractions = from_fn(|i| (in_liquid[i] - in_vapour[i]).exp());
        if next.iter().zip(&ratios).all(|(new, old)| (new - old).abs() < 1e-6 * old) {
            break;
        }
        ratios = next;
    }
    *split = Split { vapour_share: share as f32, vapour: vapour.map(|y| y as f32) };
}
