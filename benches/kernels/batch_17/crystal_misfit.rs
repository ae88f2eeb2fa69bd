//! The misorientation between neighbouring pixels in an electron backscatter map of a cubic metal.

use std::f32::consts::FRAC_1_SQRT_2 as R;

use cuda_std::prelude::*;

/// Between these angles in degrees, a neighbour fades from the same grain to another.
const SAME_GRAIN: f32 = 4.0;
const OTHER_GRAIN: f32 = 6.0;

const NEIGHBOURS: [(isize, isize); 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The rotations that map a cube onto itself.
#[rustfmt::skip]
const SYMMETRIES: [[f32; 4]; 24] = [
    [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0],
    [0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, -0.5], [0.5, 0.5, -0.5, 0.5], [0.5, 0.5, -0.5, -0.5],
    [0.5, -0.5, 0.5, 0.5], [0.5, -0.5, 0.5, -0.5], [0.5, -0.5, -0.5, 0.5], [0.5, -0.5, -0.5, -0.5],
    [R, R, 0.0, 0.0], [R, -R, 0.0, 0.0], [R, 0.0, R, 0.0], [R, 0.0, -R, 0.0],
    [R, 0.0, 0.0, R], [R, 0.0, 0.0, -R], [0.0, R, R, 0.0], [0.0, R, -R, 0.0],
    [0.0, R, 0.0, R], [0.0, R, 0.0, -R], [0.0, 0.0, R, R], [0.0, 0.0, R, -R],
];

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Orientation([f32; 4]);

impl Orientation {
    /// The quaternion that turns this orientation into the other.
    fn turn_to(self, other: Self) -> [f32; 4] {
        let ([a, b, c, d], [w, x, y, z]) = (self.0, other.0);
        [
            a * w + b * x + c * y + d * z,
            a * x - b * w - c * z + d * y,
            a * y + b * z - c * w - d * x,
            a * z - b * y + c * x - d * w,
        ]
    }

    /// The least angle in degrees between two crystals.
    fn misorientation(self, other: Self) -> f32 {
        let turn = self.turn_to(other);
        let (mut cosine, mut nearest) = (0.0f32, SYMMETRIES[0]);
        for symmetry in SYMMETRIES {
            let dot: f32 = turn.iter().zip(symmetry).map(|(a, b)| a * b).sum();
            if dot.abs() > cosine.abs() {
                (cosine, nearest) = (dot, symmetry);
            }
        }
        // At small angles the chord keeps more digits than the cosine.
        let sign = 1.0f32.copysign(cosine);
        let chord = turn.iter().zip(nearest).map(|(a, b)| (a - sign * b).powi(2)).sum::<f32>().sqrt();
        (4.0 * (0.5 * chord).asin()).to_degrees()
    }
}

/// Gives each pixel its mean angle to the neighbours in its grain, and its greatest angle to any.
#[kernel]
pub fn crystal_misfit(map: &[Orientation], misfits: &[DeviceCell<[f32; 2]>], width: usize, height: usize) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x >= width || y >= height {
        return;
    }
    let own = map[y * width + x];
    let (mut total, mut weights, mut sharpest) = (0.0, 0.0f32, 0.0f32);
    for (dx, dy) in NEIGHBOURS {
        let column = x.checked_add_signed(dx).filter(|&column| column < width);
        let row = y.checked_add_signed(dy).filter(|&row| row < height);
        let (Some(column), Some(row)) = (column, row) else { continue };
        let angle = own.misorientation(map[row * width + column]);
        let weight = ((OTHER_GRAIN - angle) / (OTHER_GRAIN - SAME_GRAIN)).clamp(0.0, 1.0);
        total += weight * angle;
        weights += weight;
        sharpest = sharpest.max(angle);
    }
    misfits[y * width + x].store([total / weights.max(1.0), sharpest]);
}
