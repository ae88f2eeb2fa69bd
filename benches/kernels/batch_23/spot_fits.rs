//! Locates single fluorescent molecules in small camera patches, by fitting a Gaussian spot to Poisson counts.

use core::array;
use core::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use cuda_std::FloatExt;
use cuda_std::prelude::*;

const SIDE: usize = 7;
const UNKNOWNS: usize = 4;

type Patch = [[u16; SIDE]; SIDE];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Spot {
    x: f32,
    y: f32,
    photons: f32,
    background: f32,
}

/// For each pixel along an axis, its share of the light and how that changes with the centre.
fn profile(centre: f32, sigma: f32) -> [(f32, f32); SIDE] {
    let scale = FRAC_1_SQRT_2 / sigma;
    let edges: [_; SIDE + 1] = array::from_fn(|i| {
        let z = (i as f32 - centre) * scale;
        (0.5 * z.error_function(), 0.5 * FRAC_2_SQRT_PI * scale * (-z * z).exp())
    });
    array::from_fn(|i| (edges[i + 1].0 - edges[i].0, edges[i].1 - edges[i + 1].1))
}

/// Solves a positive definite system, of which only the upper triangle is read.
fn solve<const N: usize>(mut matrix: [[f32; N]; N], mut right: [f32; N]) -> [f32; N] {
    for k in 0..N {
        let pivot = matrix[k];
        for i in k + 1..N {
            let factor = pivot[i] / pivot[k];
            for (element, above) in matrix[i].iter_mut().zip(pivot).skip(i) {
                *element -= factor * above;
            }
            right[i] -= factor * right[k];
        }
    }
    for k in (0..N).rev() {
        let known: f32 = (k + 1..N).map(|j| matrix[k][j] * right[j]).sum();
        right[k] = (right[k] - known) / matrix[k][k];
    }
    right
}

impl Spot {
    /// The middle of the patch, on a background like its corners.
    fn guess(patch: &Patch) -> Self {
        let total: f32 = patch.as_flattened().iter().copied().map(f32::from).sum();
        let corners = [patch[0][0], patch[0][SIDE - 1], patch[SIDE - 1][0], patch[SIDE - 1][SIDE - 1]];
        let background = (0.25 * corners.map(f32::from).iter().sum::<f32>()).max(1.0);
        let (middle, photons) = (0.5 * SIDE as f32, total - (SIDE * SIDE) as f32 * background);
        Self { x: middle, y: middle, photons: photons.max(100.0), background }
    }

    /// One step of Fisher scoring.
    fn refined(self, patch: &Patch, sigma: f32) -> Self {
        let (columns, rows) = (profile(self.x, sigma), profile(self.y, sigma));
        let mut information = [[0.0; UNKNOWNS]; UNKNOWNS];
        let mut score = [0.0; UNKNOWNS];
        for (counts, (ey, dy)) in patch.iter().zip(rows) {
            for (&count, (ex, dx)) in counts.iter().zip(columns) {
                let weight = (self.photons * ex * ey + self.background).recip();
                let excess = f32::from(count) * weight - 1.0;
                let gradient = [self.photons * dx * ey, self.photons * ex * dy, ex * ey, 1.0];
                for i in 0..UNKNOWNS {
                    score[i] += excess * gradient[i];
                    for j in i..UNKNOWNS {
                        information[i][j] += weight * gradient[i] * gradient[j];
                    }
                }
            }
        }
        let [x, y, photons, background] = solve(information, score);
        Self {
            x: self.x + x.clamp(-1.0, 1.0),
            y: self.y + y.clamp(-1.0, 1.0),
            photons: (self.photons + photons).max(10.0),
            background: (self.background + background).max(0.5),
        }
    }
}

#[kernel]
pub fn spot_fits(patches: &[Patch], mut spots: OutSlice<Spot>, sigma: f32, rounds: u32) {
    if let Some((i, spot)) = spots.get_mut() {
        let patch = &patches[i];
        *spot = (0..rounds).fold(Spot::guess(patch), |spot, _| spot.refined(patch, sigma));
    }
}
