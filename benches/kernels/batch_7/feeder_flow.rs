//! Power flow on a radial distribution feeder by backward and forward sweeps. A thread solves one time step.

use core::ops::{AddAssign, Mul, Sub};

use cuda_std::prelude::*;

const MAX_BUSES: usize = 72;
const MAX_SWEEPS: usize = 20;
const TOLERANCE: f32 = 1e-5;

#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Phasor(f32, f32);

impl Phasor {
    fn norm(self) -> f32 {
        self.0 * self.0 + self.1 * self.1
    }

    fn conjugate(self) -> Self {
        Self(self.0, -self.1)
    }

    fn scale(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl AddAssign for Phasor {
    fn add_assign(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }
}

impl Sub for Phasor {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul for Phasor {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Load {
    ConstantPower,
    ConstantCurrent,
    ConstantImpedance,
    Inverter,
}

/// A bus and the line that feeds it, per unit. Bus 0 is the substation, and a parent comes before its children.
#[repr(C)]
pub struct Bus {
    impedance: Phasor,
    rated: Phasor,
    parent: u32,
    profile: u32,
    load: Load,
    ampacity: f32,
}

impl Bus {
    fn draw(&self, voltage: Phasor, level: f32) -> Phasor {
        let square = voltage.norm();
        let power = match self.load {
            Load::ConstantPower => self.rated.scale(level),
            Load::ConstantCurrent => self.rated.scale(level * square.sqrt()),
            Load::ConstantImpedance => self.rated.scale(level * square),
            Load::Inverter => {
                let droop = (20.0 * (square.sqrt() - 1.0)).clamp(-1.0, 1.0);
                Phasor(-self.rated.0 * level, self.rated.1 * droop)
            }
        };
        (power.conjugate() * voltage).scale(1.0 / square)
    }
}

#[repr(C, align(16))]
pub struct Summary {
    import: f32,
    losses: f32,
    lowest_voltage: f32,
    highest_loading: f32,
}

#[kernel]
pub fn feeder_flow(buses: &[Bus], profiles: &[f32], taps: &[f32], mut summaries: OutSlice<Summary>) {
    let steps = summaries.len();
    let Some((step, summary)) = summaries.get_mut() else { return };
    let mut voltages = [Phasor(taps[step], 0.0); MAX_BUSES];
    let mut currents = [Phasor::default(); MAX_BUSES];

    for _ in 0..MAX_SWEEPS {
        for (i, bus) in buses.iter().enumerate() {
            currents[i] = bus.draw(voltages[i], profiles[bus.profile as usize * steps + step]);
        }
        for (i, bus) in buses.iter().enumerate().skip(1).rev() {
            let current = currents[i];
            currents[bus.parent as usize] += current;
        }
        let mut change = 0.0f32;
        for (i, bus) in buses.iter().enumerate().skip(1) {
            let voltage = voltages[bus.parent as usize] - bus.impedance * currents[i];
            change = change.max((voltage - voltages[i]).norm());
            voltages[i] = voltage;
        }
        if change < TOLERANCE * TOLERANCE {
            break;
        }
    }

    let (mut losses, mut lowest, mut loading) = (0.0, f32::INFINITY, 0.0f32);
    for ((bus, voltage), current) in buses.iter().zip(&voltages).zip(&currents).skip(1) {
        losses += bus.impedance.0 * current.norm();
        lowest = lowest.min(voltage.norm());
        loading = loading.max(current.norm().sqrt() / bus.ampacity);
    }
    let import = (voltages[0] * currents[0].conjugate()).0;
    *summary = Summary { import, losses, lowest_voltage: lowest.sqrt(), highest_loading: loading };
}
