//! What each range gate of a polarimetric weather radar sees, by fuzzy logic on its moments.

use cuda_std::prelude::*;

/// Full membership of a fuzzy set.
const FULL: i32 = 240;
/// The gates on either side over which the texture of reflectivity is taken.
const REACH: usize = 2;
const WEIGHTS: [i32; 4] = [5, 4, 4, 3];

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Gate {
    /// In half decibels from -32 dBZ, or zero below the noise.
    reflectivity: u8,
    /// In sixteenths of a decibel from -8 dB.
    differential: u8,
    /// In 300ths from 0.2.
    correlation: u8,
    /// In hundreds of metres.
    height: u8,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Class {
    Clear,
    Clutter,
    Insects,
    DrySnow,
    WetSnow,
    Graupel,
    Rain,
    Hail,
}

impl Class {
    /// Whether it can occur so far above the melting level.
    fn is_possible(self, above: i32) -> bool {
        match self {
            Self::DrySnow => above > -2,
            Self::WetSnow => (-8..=2).contains(&above),
            Self::Graupel => above > -10,
            Self::Rain | Self::Insects => above < 0,
            Self::Clear | Self::Clutter | Self::Hail => true,
        }
    }
}

/// The corners of a trapezoid for each of reflectivity, differential reflectivity, correlation and texture.
const RULES: [(Class, [[i32; 4]; 4]); 7] = [
    (Class::Clutter, [[94, 104, 204, 224], [64, 96, 144, 160], [90, 120, 210, 225], [16, 32, 80, 120]]),
    (Class::Insects, [[74, 84, 104, 124], [128, 160, 240, 256], [30, 90, 180, 190], [8, 16, 32, 56]]),
    (Class::DrySnow, [[74, 84, 134, 144], [123, 128, 133, 138], [225, 234, 240, 243], [-1, 4, 24, 48]]),
    (Class::WetSnow, [[114, 124, 144, 164], [136, 144, 160, 176], [204, 216, 225, 235], [-1, 4, 24, 48]]),
    (Class::Graupel, [[114, 134, 164, 174], [123, 128, 144, 149], [210, 231, 240, 243], [-1, 4, 24, 48]]),
    (Class::Rain, [[74, 84, 164, 184], [128, 133, 168, 184], [225, 231, 240, 243], [-1, 4, 24, 48]]),
    (Class::Hail, [[154, 164, 214, 224], [118, 128, 140, 148], [195, 210, 240, 243], [-1, 4, 24, 48]]),
];

fn membership([a, b, c, d]: [i32; 4], value: i32) -> i32 {
    ((value - a) * (FULL / (b - a))).min((d - value) * (FULL / (d - c))).clamp(0, FULL)
}

#[repr(C, align(2))]
pub struct Verdict {
    class: Class,
    confidence: u8,
}

fn classify(ray: &[Gate], at: usize, melting_level: i32) -> Verdict {
    let gate = ray[at];
    let (mut best, mut best_score) = (Class::Clear, 0);
    if gate.reflectivity != 0 {
        let nearby = &ray[at.saturating_sub(REACH)..ray.len().min(at + REACH + 1)];
        let texture =
            nearby.windows(2).map(|pair| i32::from(pair[0].reflectivity.abs_diff(pair[1].reflectivity)));
        let values =
            [gate.reflectivity.into(), gate.differential.into(), gate.correlation.into(), texture.sum()];
        for (class, sets) in RULES {
            let score = (0..4).map(|k| WEIGHTS[k] * membership(sets[k], values[k])).sum();
            if score > best_score && class.is_possible(i32::from(gate.height) - melting_level) {
                (best, best_score) = (class, score);
            }
        }
    }
    Verdict { class: best, confidence: (best_score / 16) as u8 }
}

#[kernel]
pub fn echo_classes(gates: &[Gate], mut verdicts: OutSlice<Verdict>, per_ray: usize, melting_level: i32) {
    if let Some((i, verdict)) = verdicts.get_mut() {
        *verdict = classify(&gates[i / per_ray * per_ray..][..per_ray], i % per_ray, melting_level);
    }
}
