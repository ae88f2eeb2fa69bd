//! A buffer of sound from each struck bell by modal synthesis, a warp to each bell and four modes to a lane.

use std::array;
use std::ops::Mul;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LANES: usize = 32;
const PER_LANE: usize = 4;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Complex {
    re: f32,
    im: f32,
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mode {
    /// The turn and decay of one sample.
    pole: Complex,
    state: Complex,
    /// How much it moves where the clapper lands.
    coupling: f32,
}

/// In samples from the start of the buffer.
#[repr(C)]
pub struct Strike {
    onset: f32,
    duration: f32,
    force: f32,
}

impl Strike {
    fn force_at(&self, sample: usize) -> f32 {
        let phase = ((sample as f32 - self.onset) / self.duration).clamp(0.0, 1.0);
        self.force * (4.0 * phase * (1.0 - phase)).powi(2)
    }
}

/// `samples` is a multiple of 32.
#[kernel(block_dim(128))]
pub fn bell_strikes(
    bells: &[[Mode; PER_LANE * LANES]],
    strikes: &[Strike],
    sound: &[DeviceCell<f32>],
    samples: usize,
) {
    let (bell, lane) = (thread::rank_in_grid() / LANES, thread::rank_in_grid() % LANES);
    let Some(strike) = strikes.get(bell) else { return };
    let mut modes: [Mode; PER_LANE] = array::from_fn(|k| bells[bell][k * LANES + lane]);

    for (chunk, out) in sound[bell * samples..][..samples].chunks_exact(LANES).enumerate() {
        // Each lane works out the force for one sample, and keeps that sample's sound.
        let own_force = strike.force_at(chunk * LANES + lane);
        let mut own_sound = 0.0;
        for sample in 0..LANES {
            let force = Warp::shuffle(own_force, sample as u32);
            let mut pressure = 0.0;
            for mode in &mut modes {
                mode.state = mode.state * mode.pole;
                mode.state.re += mode.coupling * force;
                pressure += mode.state.im;
            }
            let total = Warp::sum(pressure);
            if sample == lane {
                own_sound = total;
            }
        }
        out[lane].store(own_sound);
    }
}
