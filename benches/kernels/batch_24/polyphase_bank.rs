//! The power spectra of a radio receiver's samples, through a polyphase filter bank and a radix-4 FFT in shared memory.

use core::array;
use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const CHANNELS: usize = 1024;
const THREADS: usize = CHANNELS / 4;
const TAPS: usize = 8;

#[repr(C, align(2))]
#[derive(Clone, Copy)]
pub struct Sample {
    i: i8,
    q: i8,
}

#[repr(C, align(8))]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Complex {
    re: f32,
    im: f32,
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

fn butterfly([a, b, c, d]: [Complex; 4]) -> [Complex; 4] {
    let turned = Complex { re: b.im - d.im, im: d.re - b.re };
    [(a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned]
}

shared!(static EXCHANGE: [[Complex; CHANNELS]; 2]);

/// Stockham's transform, by a whole block. Thread `t` gives and gets the elements `t + r * THREADS`.
fn fft(values: [Complex; 4], twiddles: &[Complex], t: usize) -> [Complex; 4] {
    let mut values = butterfly(values);
    for stage in 0..4 {
        let (buffer, span) = (&EXCHANGE[stage % 2], 1 << (2 * stage));
        for (r, value) in values.into_iter().enumerate() {
            buffer[t / span * span * 4 + t % span + r * span].store(value);
        }
        thread::sync_threads();
        let angle = t % (4 * span) * (THREADS / (4 * span));
        values = butterfly(array::from_fn(|r| {
            let value = buffer[t + r * THREADS].load();
            if r == 0 { value } else { value * twiddles[r * angle] }
        }));
    }
    values
}

/// Each block averages `frames` successive spectra.
#[kernel(block_dim(256))]
pub fn polyphase_bank(
    samples: &[[Sample; CHANNELS]],
    window: &[[f32; CHANNELS]],
    twiddles: &[Complex],
    spectra: &[DeviceCell<[f32; CHANNELS]>],
    frames: usize,
) {
    let (t, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let mut powers = [0.0; 4];
    for history in samples[block * frames..].windows(TAPS).take(frames) {
        let filtered = array::from_fn(|r| {
            let branch = t + r * THREADS;
            history.iter().zip(&window[..TAPS]).fold(Complex::default(), |sum, (frame, weights)| {
                let (Sample { i, q }, weight) = (frame[branch], weights[branch]);
                sum + Complex { re: weight * f32::from(i), im: weight * f32::from(q) }
            })
        });
        for (power, Complex { re, im }) in powers.iter_mut().zip(fft(filtered, twiddles, t)) {
            *power += re * re + im * im;
        }
    }
    for (r, power) in powers.into_iter().enumerate() {
        spectra[block][(t + r * THREADS + CHANNELS / 2) % CHANNELS].store(power / frames as f32);
    }
}
