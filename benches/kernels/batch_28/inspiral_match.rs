//! Matches gravitational-wave strain against TaylorF2 templates, a block for each. The phase, of thousands of radians,
//! is in double precision.

use std::f64::consts::PI;

use cuda_std::FloatExt;
use cuda_std::group::Block;
use cuda_std::prelude::*;

/// The Sun's mass in seconds.
const SUN: f64 = 4.925_490_947e-6;
/// The orbital speed at which an inspiral ends.
const LAST_SPEED: f64 = 0.408_248_290_463_863;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Bin {
    /// Of the frequency.
    cube_root: f64,
    /// Of `cube_root`.
    logarithm: f64,
    /// Whitened.
    strain: [f32; 2],
    frequency: f32,
    /// A template's, whitened.
    amplitude: f32,
}

#[repr(C)]
pub struct Template {
    masses: [f64; 2],
    spin: f64,
    arrival: f64,
}

/// The post-Newtonian series of the phase, in half turns.
struct Phasing {
    leading: f64,
    /// Of the speed's second to seventh powers.
    terms: [f64; 6],
}

impl Phasing {
    fn new(eta: f64, spin: f64) -> Self {
        let terms = [
            3715.0 / 756.0 + 55.0 / 9.0 * eta,
            -16.0 * PI + (113.0 / 3.0 - 76.0 / 3.0 * eta) * spin,
            15_293_365.0 / 508_032.0 + eta * (27_145.0 / 504.0 + 3085.0 / 72.0 * eta),
            PI * (38_645.0 / 756.0 - 65.0 / 9.0 * eta),
            -278.253 + eta * (-3308.32 + eta * (44.0133 - 98.6304 * eta)),
            PI * (77_096_675.0 / 254_016.0 + eta * (378_515.0 / 1512.0 - 74_045.0 / 756.0 * eta)),
        ];
        Self { leading: 3.0 / (128.0 * PI * eta), terms }
    }

    fn at(&self, v: f64, log_v: f64) -> f64 {
        let mut terms = self.terms;
        terms[3] *= 1.0 + 3.0 * log_v;
        terms[4] -= 6848.0 / 21.0 * log_v;
        let series = terms[..5].iter().rev().fold(terms[5], |sum, term| sum * v + term);
        self.leading * (1.0 + v * v * series) / v.powi(5)
    }
}

/// Gives each template's complex signal-to-noise ratio. `bins` ascend in frequency.
#[kernel(block_dim(256))]
pub fn inspiral_match(bins: &[Bin], templates: &[Template], ratios: &[DeviceCell<[f32; 2]>]) {
    let (number, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let Template { masses: [first, second], spin, arrival } = templates[number];
    let mass = first + second;
    let phasing = Phasing::new(first * second / (mass * mass), spin);
    let speed = (PI * SUN * mass).cbrt();
    let log_speed = speed.ln();

    let (mut real, mut imaginary, mut power) = (0.0f32, 0.0f32, 0.0f32);
    for bin in bins.iter().skip(t).step_by(256) {
        let v = speed * bin.cube_root;
        if v > LAST_SPEED {
            break;
        }
        let phase = phasing.at(v, log_speed + bin.logarithm) + 2.0 * arrival * f64::from(bin.frequency);
        let (sin, cos) = ((phase - 2.0 * (0.5 * phase).floor()) as f32).sincospi();
        let [x, y] = bin.strain;
        real += bin.amplitude * (x * cos - y * sin);
        imaginary += bin.amplitude * (x * sin + y * cos);
        power += bin.amplitude * bin.amplitude;
    }
    let (real, imaginary, power) = (Block::sum(real), Block::sum(imaginary), Block::sum(power));
    if t == 0 {
        ratios[number].store([real, imaginary].map(|part| part / power.sqrt()));
    }
}
