//! The log-mel filter bank features of speech, a block to a frame, by an FFT in shared memory.

use core::ops::{Add, Mul, Sub};

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const STAGES: u32 = 9;
const POINTS: usize = 1 << STAGES;
const HOP: usize = 160;
const EMPHASIS: f32 = 0.97;
const FLOOR: f32 = 1e-3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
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

/// A triangular filter: the bins that it covers, and where its weights start.
#[repr(C)]
pub struct Filter {
    first_bin: u32,
    bins: u32,
    first_weight: u32,
}

shared! {
    static SPECTRUM: [Complex; POINTS];
    static POWER: [f32; POINTS / 2];
}

#[kernel(block_dim(256))]
pub fn mel_spectrum(
    audio: &[i16],
    window: &[f32],
    twiddles: &[Complex],
    filters: &[Filter],
    weights: &[f32],
    features: &[DeviceCell<f32>],
) {
    let (frame, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let samples = &audio[frame * HOP..][..window.len()];
    let level = |i: usize| f32::from(samples[i]) / 32768.0;
    for i in [t, t + POINTS / 2] {
        let re =
            window.get(i).map_or(0.0, |taper| taper * (level(i) - EMPHASIS * level(i.saturating_sub(1))));
        SPECTRUM[i.reverse_bits() >> (usize::BITS - STAGES)].store(Complex { re, im: 0.0 });
    }
    thread::sync_threads();

    for stage in 0..STAGES {
        let half = 1 << stage;
        let (group, k) = (t / half, t % half);
        let (low, high) = (&SPECTRUM[2 * half * group + k], &SPECTRUM[2 * half * group + k + half]);
        let (even, odd) = (low.load(), high.load() * twiddles[k * (POINTS / 2 / half)]);
        low.store(even + odd);
        high.store(even - odd);
        thread::sync_threads();
    }

    let bin = SPECTRUM[t].load();
    POWER[t].store(bin.re * bin.re + bin.im * bin.im);
    thread::sync_threads();

    if let Some(filter) = filters.get(t) {
        let weights = &weights[filter.first_weight as usize..][..filter.bins as usize];
        let energy: f32 =
            weights.iter().zip(&POWER[filter.first_bin as usize..]).map(|(w, power)| w * power.load()).sum();
        features[frame * filters.len() + t].store((energy + FLOOR).ln());
    }
}
