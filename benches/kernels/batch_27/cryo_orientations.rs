//! Scores orientations of cryo-EM particles. A block cuts one central slice from the Fourier transform of the
//! model, and sums its weighted squared differences from one particle's image under each of several shifts.

use std::ops::{Add, Mul, Sub};

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const SHIFTS: usize = 9;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Complex {
    re: f32,
    im: f32,
}

impl Complex {
    fn from_phase(phase: f32) -> Self {
        let (im, re) = phase.sin_cos();
        Self { re, im }
    }

    fn scaled(self, by: f32) -> Self {
        Self { re: self.re * by, im: self.im * by }
    }

    fn lerp(self, to: Self, t: f32) -> Self {
        self + (to - self).scaled(t)
    }

    fn norm_squared(self) -> f32 {
        self.re * self.re + self.im * self.im
    }
}

impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

#[repr(C, align(16))]
pub struct Pixel {
    value: Complex,
    transfer: f32,
    weight: f32,
}

/// The model at a frequency. Only the half with x above zero is stored, as the other is its conjugate.
fn sample(model: GridView<Complex, 3>, frequency: [f32; 3]) -> Complex {
    let sign = if frequency[0] < 0.0 { -1.0 } else { 1.0 };
    let middle = (model.shape()[0] / 2) as f32;
    let at = [sign * frequency[0], sign * frequency[1] + middle, sign * frequency[2] + middle];
    let [x, y, z] = at.map(|c| c.floor() as usize);
    let [tx, ty, tz] = at.map(|c| c - c.floor());
    let row = |z, y| model[[z, y, x]].lerp(model[[z, y, x + 1]], tx);
    let plane = |z| row(z, y).lerp(row(z, y + 1), ty);
    let value = plane(z).lerp(plane(z + 1), tz);
    Complex { re: value.re, im: sign * value.im }
}

/// An orientation gives the model's frequencies for a step along the image's x and y. A shift is in radians a step.
#[kernel(block_dim(128))]
pub fn cryo_orientations(
    model: &[Complex],
    images: &[Pixel],
    orientations: &[[[f32; 2]; 3]],
    shifts: &[[f32; 2]],
    scores: &[DeviceCell<[f32; SHIFTS]>],
    image_side: usize,
    model_side: usize,
) {
    let (orientation, particle) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let t = thread::thread_idx_x() as usize;
    let model = GridView::new(model, [model_side, model_side, model_side / 2 + 1]);
    let (radius, width) = (image_side / 2, image_side / 2 + 1);
    let image = &images[particle * image_side * width..][..image_side * width];
    let (axes, shifts) = (orientations[orientation], &shifts[..SHIFTS]);

    let mut sums = [0.0; SHIFTS];
    for (i, pixel) in image.iter().enumerate().skip(t).step_by(THREADS) {
        let (column, row) = (i % width, i / width);
        let x = column as f32;
        let y = if row > radius { row as f32 - image_side as f32 } else { row as f32 };
        if x * x + y * y >= (radius * radius) as f32 {
            continue;
        }
        let reference = sample(model, axes.map(|[a, b]| a * x + b * y)).scaled(pixel.transfer);
        for (sum, [dx, dy]) in sums.iter_mut().zip(shifts) {
            let shifted = pixel.value * Complex::from_phase(x * dx + y * dy);
            *sum += pixel.weight * (reference - shifted).norm_squared();
        }
    }

    let totals = sums.map(Block::sum);
    if t == 0 {
        scores[particle * orientations.len() + orientation].store(totals);
    }
}
