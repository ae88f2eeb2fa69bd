//! Finds forest loss in a stack of satellite images. Each pixel fits a seasonal model to the clear dates of its
//! history, and then follows a moving average of how far the later dates fall from it.

use cuda_std::prelude::*;

/// A constant, a trend and two harmonics.
const TERMS: usize = 6;
const CLOUD: i16 = -9999;
const SCALE: f32 = 1e-4;

type Vector = [f32; TERMS];

#[derive(Default)]
#[repr(C, align(8))]
pub struct Change {
    /// The greatest drop of the moving average, in its standard deviations.
    score: f32,
    /// The mean residual after the history.
    magnitude: f32,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Solves by Cholesky's method, given the lower triangle. `None` if the matrix is near singular.
fn solve(mut matrix: [Vector; TERMS], mut x: Vector) -> Option<Vector> {
    for j in 0..TERMS {
        let pivot = matrix[j][j] - dot(&matrix[j][..j], &matrix[j][..j]);
        if pivot < 1e-3 {
            return None;
        }
        // The diagonal holds reciprocals.
        matrix[j][j] = pivot.sqrt().recip();
        for i in j + 1..TERMS {
            matrix[i][j] = (matrix[i][j] - dot(&matrix[i][..j], &matrix[j][..j])) * matrix[j][j];
        }
        x[j] = (x[j] - dot(&matrix[j][..j], &x[..j])) * matrix[j][j];
    }
    for j in (0..TERMS).rev() {
        let known: f32 = (j + 1..TERMS).map(|i| matrix[i][j] * x[i]).sum();
        x[j] = (x[j] - known) * matrix[j][j];
    }
    Some(x)
}

/// `images` holds a vegetation index, one whole image after another.
#[kernel(block_dim(128))]
pub fn forest_change(
    images: &[i16],
    design: &[Vector],
    mut changes: OutSlice<Change>,
    history: usize,
    memory: f32,
) {
    let pixels = changes.len();
    let Some((pixel, change)) = changes.get_mut() else { return };
    let clear = |date: usize| {
        let index = images[date * pixels + pixel];
        (index != CLOUD).then(|| (&design[date], f32::from(index) * SCALE))
    };

    let (mut normal, mut moments, mut seen) = ([[0.0; TERMS]; TERMS], [0.0; TERMS], 0);
    for (terms, value) in (0..history).filter_map(clear) {
        for i in 0..TERMS {
            for j in 0..=i {
                normal[i][j] += terms[i] * terms[j];
            }
            moments[i] += terms[i] * value;
        }
        seen += 1;
    }
    let model = if seen >= 3 * TERMS { solve(normal, moments) } else { None };
    let Some(model) = model else {
        *change = Change::default();
        return;
    };

    let residual = |(terms, value): (&Vector, f32)| value - dot(terms, &model);
    let squares: f32 = (0..history).filter_map(clear).map(residual).map(|r| r * r).sum();
    let deviation = (squares / (seen - TERMS) as f32 * (1.0 - memory) / (1.0 + memory)).sqrt();

    let (mut average, mut lowest, mut sum, mut later) = (0.0, 0.0_f32, 0.0, 0_usize);
    for r in (history..design.len()).filter_map(clear).map(residual) {
        average = memory * average + (1.0 - memory) * r;
        lowest = lowest.min(average);
        sum += r;
        later += 1;
    }
    *change = Change { score: -lowest / deviation.max(SCALE), magnitude: sum / later.max(1) as f32 };
}
