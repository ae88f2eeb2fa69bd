//! Splits the hydrocarbons of each cell of a reservoir into oil and gas, by successive substitution with the
//! Peng-Robinson equation of state. A thread takes one cell.

use std::array;
use std::f64::consts::{SQRT_2, TAU};

use cuda_std::prelude::*;

const N: usize = 6;
const MAX_ROUNDS: usize = 30;
const MAX_NEWTON_STEPS: usize = 20;

type PerComponent = [f64; N];

#[repr(C)]
pub struct Component {
    critical_pressure: f64,
    critical_temperature: f64,
    acentric_factor: f64,
    interactions: PerComponent,
}

#[repr(C)]
pub struct Cell {
    pressure: f64,
    temperature: f64,
    feed: PerComponent,
}

#[repr(C)]
pub struct Split {
    gas_fraction: f32,
    compressibilities: [f32; 2],
    oil: [f32; N],
    gas: [f32; N],
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Oil,
    Gas,
}

fn dot(a: &PerComponent, b: &PerComponent) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The least root of the cubic for oil, and the greatest for gas.
fn compressibility(a: f64, b: f64, phase: Phase) -> f64 {
    let (c2, c1, c0) = (b - 1.0, a - b * (3.0 * b + 2.0), b * (b * b + b - a));
    let q = (c2 * c2 - 3.0 * c1) / 9.0;
    let r = (c2 * (2.0 * c2 * c2 - 9.0 * c1) + 27.0 * c0) / 54.0;
    let excess = r * r - q * q * q;
    let root = if excess < 0.0 {
        let turn = if phase == Phase::Gas { TAU } else { 0.0 };
        -2.0 * q.sqrt() * (((r / (q * q.sqrt())).acos() + turn) / 3.0).cos()
    } else {
        let s = -(r.abs() + excess.sqrt()).cbrt().copysign(r);
        s + q / s
    };
    root - c2 / 3.0
}

/// The components' dimensionless attractions and volumes at one pressure and temperature.
struct Fluid<'a> {
    components: &'a [Component; N],
    root_a: PerComponent,
    b: PerComponent,
}

impl Fluid<'_> {
    /// A phase's compressibility, and the logarithms of its fugacity coefficients.
    fn fugacities(&self, fractions: &PerComponent, phase: Phase) -> (f64, PerComponent) {
        let weighted = array::from_fn(|j| fractions[j] * self.root_a[j]);
        let pulls = array::from_fn(|i| self.root_a[i] * dot(&self.components[i].interactions, &weighted));
        let (a, b) = (dot(fractions, &pulls), dot(fractions, &self.b));
        let z = compressibility(a, b, phase);
        let attraction = ((z + (1.0 + SQRT_2) * b) / (z + (1.0 - SQRT_2) * b)).ln() / (2.0 * SQRT_2 * b);
        let (repulsion, per_volume) = ((z - b).ln(), (z - 1.0 + a * attraction) / b);
        (z, array::from_fn(|i| self.b[i] * per_volume - repulsion - 2.0 * pulls[i] * attraction))
    }
}

/// Solves the Rachford-Rice equation by Newton's method, inside the bracket that its poles make.
fn gas_fraction(feed: &PerComponent, ratios: &PerComponent, mut fraction: f64) -> f64 {
    let mut low = 1.0 / (1.0 - ratios.iter().copied().fold(f64::MIN, f64::max));
    let mut high = 1.0 / (1.0 - ratios.iter().copied().fold(f64::MAX, f64::min));
    for _ in 0..MAX_NEWTON_STEPS {
        if !(low < fraction && fraction < high) {
            fraction = 0.5 * (low + high);
        }
        let (mut residual, mut slope) = (0.0, 0.0);
        for (z, k) in feed.iter().zip(ratios) {
            let term = (k - 1.0) / (1.0 + fraction * (k - 1.0));
            residual += z * term;
            slope += z * term * term;
        }
        if residual > 0.0 {
            low = fraction
        } else {
            high = fraction
        }
        let step = residual / slope;
        fraction += step;
        if step.abs() < 1e-9 {
            break;
        }
    }
    fraction
}

#[kernel]
pub fn phase_flash(components: &[Component], cells: &[Cell], mut splits: OutSlice<Split>) {
    let Some((i, split)) = splits.get_mut() else { return };
    let cell = &cells[i];
    let components = components.first_chunk().expect("too few components");
    let mut fluid = Fluid { components, root_a: [0.0; N], b: [0.0; N] };
    let mut ratios = [0.0; N];
    for (k, component) in components.iter().enumerate() {
        let pressure = cell.pressure / component.critical_pressure;
        let (temperature, w) = (cell.temperature / component.critical_temperature, component.acentric_factor);
        let root_alpha = 1.0 + (0.37464 + w * (1.54226 - 0.26992 * w)) * (1.0 - temperature.sqrt());
        fluid.root_a[k] = (0.45724 * pressure).sqrt() * root_alpha / temperature;
        fluid.b[k] = 0.0778 * pressure / temperature;
        ratios[k] = (5.373 * (1.0 + w) * (1.0 - 1.0 / temperature)).exp() / pressure;
    }

    let mut fraction = 0.5;
    for round in 1..=MAX_ROUNDS {
        fraction = gas_fraction(&cell.feed, &ratios, fraction);
        let oil = array::from_fn(|k| cell.feed[k] / (1.0 + fraction * (ratios[k] - 1.0)));
        let gas = array::from_fn(|k| oil[k] * ratios[k]);
        let (oil_z, in_oil) = fluid.fugacities(&oil, Phase::Oil);
        let (gas_z, in_gas) = fluid.fugacities(&gas, Phase::Gas);
        let updated: PerComponent = array::from_fn(|k| (in_oil[k] - in_gas[k]).exp());
        if round == MAX_ROUNDS || updated.iter().zip(ratios).all(|(new, old)| (new - old).abs() < 1e-6 * old)
        {
            *split = Split {
                gas_fraction: fraction.clamp(0.0, 1.0) as f32,
                compressibilities: [oil_z as f32, gas_z as f32],
                oil: oil.map(|x| x as f32),
                gas: gas.map(|y| y as f32),
            };
            break;
        }
        ratios = updated;
    }
}
