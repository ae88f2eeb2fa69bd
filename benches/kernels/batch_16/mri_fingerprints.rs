//! A dictionary for MR fingerprinting, by extended phase graphs: a warp to each tissue, a lane to each order of
//! dephasing.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

#[repr(C)]
pub struct Tissue {
    t1: f32,
    t2: f32,
    /// The flip angle that it gets, over the one intended.
    transmit: f32,
}

#[repr(C)]
pub struct Pulse {
    flip: f32,
    repetition: f32,
}

/// With every pulse about one axis, the states are real.
struct State {
    dephasing: f32,
    rephasing: f32,
    longitudinal: f32,
}

impl State {
    fn tip(&mut self, sin: f32, cos: f32) {
        let (mean, half_gap) =
            (0.5 * (self.dephasing + self.rephasing), 0.5 * (self.dephasing - self.rephasing));
        let tipped = cos * mean + sin * self.longitudinal;
        self.longitudinal = cos * self.longitudinal - sin * mean;
        (self.dephasing, self.rephasing) = (tipped + half_gap, tipped - half_gap);
    }

    fn relax(&mut self, e1: f32, e2: f32, order: usize) {
        self.dephasing *= e2;
        self.rephasing *= e2;
        self.longitudinal = e1 * self.longitudinal + if order == 0 { 1.0 - e1 } else { 0.0 };
    }

    /// The spoiler gradient moves each transverse state along by one order.
    fn spoil(&mut self, order: usize) {
        let (lower, higher) = (Warp::shuffle_up(self.dephasing, 1), Warp::shuffle_down(self.rephasing, 1));
        self.dephasing = if order == 0 { higher } else { lower };
        self.rephasing = if order == 31 { 0.0 } else { higher };
    }
}

#[kernel(block_dim(128))]
pub fn mri_fingerprints(
    tissues: &[Tissue],
    pulses: &[Pulse],
    signals: &[DeviceCell<f32>],
    inversion_time: f32,
    echo_time: f32,
) {
    let (entry, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(tissue) = tissues.get(entry) else { return };
    let (r1, r2) = (tissue.t1.recip(), tissue.t2.recip());
    let fading = (-echo_time * r2).exp();
    let longitudinal = if lane == 0 { 1.0 - 2.0 * (-inversion_time * r1).exp() } else { 0.0 };
    let mut state = State { dephasing: 0.0, rephasing: 0.0, longitudinal };

    let signal = &signals[entry * pulses.len()..][..pulses.len()];
    for (train, echoes) in pulses.chunks_exact(32).zip(signal.chunks_exact(32)) {
        // Each lane prepares one pulse of the train, and keeps its echo.
        let Pulse { flip, repetition } = train[lane];
        let (sin, cos) = (tissue.transmit * flip).sin_cos();
        let prepared = [sin, cos, (-repetition * r1).exp(), (-repetition * r2).exp()];
        let mut echo = 0.0;
        for pulse in 0..32 {
            let [sin, cos, e1, e2] = Warp::shuffle(prepared, pulse);
            state.tip(sin, cos);
            let heard = Warp::shuffle(state.dephasing, 0);
            if lane == pulse as usize {
                echo = heard;
            }
            state.relax(e1, e2, lane);
            state.spoil(lane);
        }
        echoes[lane].store(fading * echo);
    }
}
