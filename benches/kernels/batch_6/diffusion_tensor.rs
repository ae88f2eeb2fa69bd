//! Brain imaging: each voxel's diffusion tensor by log-linear least squares, and measures of its eigenvalues.
#![forbid(unsafe_code)]

use cuda_std::prelude::*;

const SWEEPS: usize = 4;

/// Fractional anisotropy, and three diffusivities.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Measures {
    anisotropy: f32,
    mean: f32,
    axial: f32,
    radial: f32,
}

/// A symmetric matrix. `off[k]` joins the two axes other than `k`.
struct Tensor {
    diagonal: [f32; 3],
    off: [f32; 3],
}

impl Tensor {
    /// A Jacobi rotation about axis `k`, which clears `off[k]`.
    fn rotate(&mut self, k: usize) {
        let (p, q) = ((k + 1) % 3, (k + 2) % 3);
        let coupling = self.off[k];
        if coupling.abs() < 1e-9 {
            return;
        }
        let theta = (self.diagonal[q] - self.diagonal[p]) / (2.0 * coupling);
        let tan = (theta.abs() + (theta * theta + 1.0).sqrt()).recip().copysign(theta);
        let cos = (tan * tan + 1.0).sqrt().recip();
        let sin = tan * cos;
        self.diagonal[p] -= tan * coupling;
        self.diagonal[q] += tan * coupling;
        (self.off[q], self.off[p]) =
            (cos * self.off[q] - sin * self.off[p], sin * self.off[q] + cos * self.off[p]);
        self.off[k] = 0.0;
    }

    fn eigenvalues(mut self) -> [f32; 3] {
        for _ in 0..SWEEPS {
            for k in 0..3 {
                self.rotate(k);
            }
        }
        self.diagonal
    }
}

impl Measures {
    fn of(eigenvalues: [f32; 3]) -> Self {
        let values = eigenvalues.map(|value| value.max(1e-3));
        let trace: f32 = values.iter().sum();
        let mean = trace / 3.0;
        let axial = values.into_iter().fold(0.0, f32::max);
        let spread: f32 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let size: f32 = values.iter().map(|value| value * value).sum();
        Self { anisotropy: (1.5 * spread / size).sqrt(), mean, axial, radial: (trace - axial) / 2.0 }
    }
}

/// `signals` has a volume for each row of `solver`, the pseudo-inverse of the scan's design matrix.
#[kernel]
pub fn diffusion_tensor(signals: &[u16], mask: &[u8], solver: &[[f32; 6]], mut maps: OutSlice<Measures>) {
    let voxels = maps.len();
    let Some((voxel, measures)) = maps.get_mut() else { return };
    if mask[voxel] == 0 {
        *measures = Measures::default();
        return;
    }
    let mut fit = [0.0; 6];
    for (volume, weights) in solver.iter().enumerate() {
        let log_signal = f32::from(signals[volume * voxels + voxel].max(1)).ln();
        for (element, weight) in fit.iter_mut().zip(weights) {
            *element += weight * log_signal;
        }
    }
    let [xx, yy, zz, yz, zx, xy] = fit;
    *measures = Measures::of(Tensor { diagonal: [xx, yy, zz], off: [yz, zx, xy] }.eigenvalues());
}
