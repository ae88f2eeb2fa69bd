//! The peak power of partly shaded strings of solar panels. A warp has a string, and a lane one current.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const PANELS: usize = 12;
const NEWTON_STEPS: usize = 4;
const REFERENCE_KELVIN: f32 = 298.15;
/// The voltage across a panel whose bypass diodes conduct.
const BYPASS: f32 = -1.5;

/// A single-diode model under standard conditions.
#[repr(C)]
pub struct Model {
    light_current: f32,
    dark_current: f32,
    thermal_voltage: f32,
    series: f32,
    shunt: f32,
    current_per_kelvin: f32,
}

#[repr(C)]
pub struct Exposure {
    suns: f32,
    kelvin: f32,
}

#[repr(C)]
pub struct Chain {
    model: u32,
    panels: [Exposure; PANELS],
}

impl Model {
    fn photocurrent(&self, exposure: &Exposure) -> f32 {
        exposure.suns * (self.light_current + self.current_per_kelvin * (exposure.kelvin - REFERENCE_KELVIN))
    }

    fn voltage(&self, exposure: &Exposure, current: f32) -> f32 {
        let warmth = exposure.kelvin / REFERENCE_KELVIN;
        let dark = self.dark_current * warmth.powi(3) * (43.6 * (1.0 - 1.0 / warmth)).exp();
        let thermal = self.thermal_voltage * warmth;
        let leak = thermal * exposure.suns / self.shunt;
        let surplus = self.photocurrent(exposure) - current;

        // The junction's voltage in thermal voltages, starting from what it would be without the shunt.
        let mut junction = (surplus.max(0.0) / dark + 1.0).ln();
        for _ in 0..NEWTON_STEPS {
            let diode = dark * junction.exp();
            junction += (surplus + dark - diode - leak * junction) / (diode + leak);
        }
        (thermal * junction - current * self.series).max(BYPASS)
    }
}

/// Gives each string's peak power in tens of watts, and its voltage with no load.
#[kernel(block_dim(128))]
pub fn solar_strings(models: &[Model], chains: &[Chain], yields: &[DeviceCell<[f32; 2]>]) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() % 32);
    let Some(chain) = chains.get(index) else { return };
    let model = &models[chain.model as usize];

    let brightest = chain.panels.iter().map(|panel| model.photocurrent(panel)).fold(0.0, f32::max);
    let current = brightest * lane as f32 / 32.0;
    let voltage: f32 = chain.panels.iter().map(|panel| model.voltage(panel, current)).sum();
    let peak = Warp::max(current * voltage);
    if lane == 0 {
        yields[index].store([0.1 * peak, voltage]);
    }
}
