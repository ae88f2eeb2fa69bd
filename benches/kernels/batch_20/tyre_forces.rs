//! The forces on tyres in combined slip by Pacejka's magic formula, a thread to each sample of telemetry.

use cuda_std::prelude::*;

/// Slip is measured against at least this speed, so that it stays finite at rest.
const CRAWL: f32 = 1.0;

#[repr(C)]
pub struct Curve {
    stiffness: f32,
    shape: f32,
    friction: f32,
    curvature: f32,
    /// How quickly slip in the other direction takes grip away.
    coupling: f32,
}

impl Curve {
    fn grip(&self, slip: f32, other_slip: f32) -> f32 {
        let x = self.stiffness * slip;
        let pure = self.friction * (self.shape * (x - self.curvature * (x - x.atan())).atan()).sin();
        pure / (1.0 + (self.coupling * other_slip).powi(2)).sqrt()
    }
}

#[repr(C)]
pub struct Tyre {
    along: Curve,
    across: Curve,
    radius: f32,
    rated_load: f32,
    load_sensitivity: f32,
    camber_thrust: f32,
    trail: f32,
    best_celsius: f32,
}

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Surface {
    Dry,
    Wet,
    Gravel,
    Snow,
}

impl Surface {
    fn friction(self, speed: f32) -> f32 {
        match self {
            Self::Dry => 1.0,
            Self::Wet => (0.8 - 0.005 * speed).max(0.3),
            Self::Gravel => 0.6,
            Self::Snow => 0.25,
        }
    }
}

#[repr(C, align(16))]
pub struct Sample {
    forward: f32,
    sideways: f32,
    spin: f32,
    camber: f32,
    load: f32,
    celsius: f32,
    pressure: f32,
    tyre: u16,
    surface: Surface,
}

#[repr(C, align(16))]
pub struct Forces {
    traction: f32,
    cornering: f32,
    aligning: f32,
    rolling: f32,
}

#[kernel]
pub fn tyre_forces(tyres: &[Tyre], samples: &[Sample], mut forces: OutSlice<Forces>) {
    let Some((i, out)) = forces.get_mut() else { return };
    let sample = &samples[i];
    let tyre = &tyres[usize::from(sample.tyre)];

    let speed = sample.forward.abs().max(CRAWL);
    let ratio = (sample.spin * tyre.radius - sample.forward) / speed;
    let angle = (sample.sideways / speed).atan() + tyre.camber_thrust * sample.camber;
    let overload = sample.load / tyre.rated_load - 1.0;
    let warmth = 0.7 + 0.3 * (-((sample.celsius - tyre.best_celsius) / 40.0).powi(2)).exp();
    let limit =
        sample.load * (1.0 - tyre.load_sensitivity * overload) * warmth * sample.surface.friction(speed);

    let cornering = -limit * tyre.across.grip(angle, ratio);
    *out = Forces {
        traction: limit * tyre.along.grip(ratio, angle),
        cornering,
        aligning: -cornering * tyre.trail * (1.2 * (9.0 * angle).atan()).cos(),
        rolling: sample.load * (0.005 + (0.01 + 1.2e-5 * speed * speed) / sample.pressure),
    };
}
