//! Separates four uplink layers on eight antennas with an MMSE filter, and gives each 16-QAM symbol's soft bits.

use std::array;
use std::ops::{Add, Mul, Sub};

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const ANTENNAS: usize = 8;
const LAYERS: usize = 4;
/// The smaller amplitude of 16-QAM, one over the root of ten.
const LEVEL: f32 = 0.316_227_76;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Complex {
    re: f32,
    im: f32,
}

impl Complex {
    const ZERO: Self = Self { re: 0.0, im: 0.0 };

    fn conj(self) -> Self {
        Self { im: -self.im, ..self }
    }

    fn scale(self, factor: f32) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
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

type Matrix = [[Complex; LAYERS]; LAYERS];

/// Gauss-Jordan elimination in place. A positive definite matrix has real pivots and needs no swaps.
fn invert(matrix: &mut Matrix) {
    for k in 0..LAYERS {
        let inverse = matrix[k][k].re.recip();
        matrix[k][k] = Complex { re: 1.0, im: 0.0 };
        let pivot = matrix[k].map(|entry| entry.scale(inverse));
        for (i, row) in matrix.iter_mut().enumerate() {
            if i == k {
                *row = pivot;
                continue;
            }
            let factor = std::mem::replace(&mut row[k], Complex::ZERO);
            for (entry, &above) in row.iter_mut().zip(&pivot) {
                *entry = *entry - factor * above;
            }
        }
    }
}

/// `channel` is indexed by antenna, layer and tone, and `received` by antenna and tone.
#[kernel]
pub fn mimo_equalise(
    channel: &[Complex],
    received: &[Complex],
    mut bits: OutSlice<[F32x4; LAYERS]>,
    noise: f32,
) {
    let tones = bits.len();
    let Some((tone, bits)) = bits.get_mut() else { return };
    let mut gram: Matrix =
        array::from_fn(|i| array::from_fn(|j| Complex { re: if i == j { noise } else { 0.0 }, im: 0.0 }));
    let mut matched = [Complex::ZERO; LAYERS];
    for antenna in 0..ANTENNAS {
        let gains: [Complex; LAYERS] =
            array::from_fn(|layer| channel[(antenna * LAYERS + layer) * tones + tone]);
        let sample = received[antenna * tones + tone];
        for ((row, sum), gain) in gram.iter_mut().zip(&mut matched).zip(gains) {
            *sum = *sum + gain.conj() * sample;
            for (entry, other) in row.iter_mut().zip(gains) {
                *entry = *entry + gain.conj() * other;
            }
        }
    }
    invert(&mut gram);

    for (layer, (bits, row)) in bits.iter_mut().zip(&gram).enumerate() {
        let symbol = row.iter().zip(matched).fold(Complex::ZERO, |sum, (&weight, x)| sum + weight * x);
        let error = noise * row[layer].re;
        let (slope, boundary) = (4.0 * LEVEL / error, 2.0 * LEVEL * (1.0 - error));
        let soft = [symbol.re, symbol.im, boundary - symbol.re.abs(), boundary - symbol.im.abs()];
        *bits = soft.map(|distance| slope * distance).into();
    }
}
