//! Cox's score test of whether each biomarker predicts survival in a clinical trial, a warp to each marker.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LANES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Outcome {
    Censored,
    Died,
}

/// Sums of a marker's level and its square over the patients still at risk.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Moments {
    first: f32,
    second: f32,
}

impl std::ops::Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { first: self.first + other.first, second: self.second + other.second }
    }
}

/// The patients come longest followed first, so each was at risk together with all those before.
#[kernel(block_dim(128))]
pub fn survival_markers(levels: &[f32], outcomes: &[Outcome], scores: &[DeviceCell<f32>]) {
    let (marker, lane) = (thread::rank_in_grid() / LANES, thread::rank_in_grid() % LANES);
    let Some(out) = scores.get(marker) else { return };
    let patients = outcomes.len();
    let row = &levels[marker * patients..][..patients];

    let mut earlier = Moments::default();
    let (mut score, mut information) = (0.0, 0.0);
    for start in (0..patients).step_by(LANES) {
        let patient = start + lane;
        let level = row.get(patient).copied().unwrap_or(0.0);
        let at_risk = earlier + Warp::scan(Moments { first: level, second: level * level }, |a, b| a + b);
        if outcomes.get(patient) == Some(&Outcome::Died) {
            let share = ((patient + 1) as f32).recip();
            let mean = at_risk.first * share;
            score += level - mean;
            information += at_risk.second * share - mean * mean;
        }
        earlier = Warp::shuffle(at_risk, LANES as u32 - 1);
    }

    let (score, information) = (Warp::sum(score), Warp::sum(information));
    if lane == 0 {
        out.store(score / information.sqrt());
    }
}
