//! Lifts a parcel of surface air through each column of a weather forecast, to find the energy that a thunderstorm could
//! release and the energy that holds it back. Units are SI.

use cuda_std::prelude::*;

const GAS_CONSTANT: f32 = 287.04;
const HEAT_CAPACITY: f32 = 1005.7;
const LATENT_HEAT: f32 = 2.501e6;
/// The molar mass of water over that of dry air.
const EPSILON: f32 = 0.622;
const KAPPA: f32 = GAS_CONSTANT / HEAT_CAPACITY;
/// Only air below this level inhibits convection.
const MID_LEVEL: f32 = 50_000.0;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Air {
    temperature: f32,
    mixing_ratio: f32,
}

#[repr(C)]
pub struct Indices {
    available_energy: f32,
    inhibition: f32,
    cloud_base: f32,
}

impl Air {
    fn saturated(temperature: f32, pressure: f32) -> Self {
        let vapour = 611.2 * (17.67 * (temperature - 273.15) / (temperature - 29.65)).exp();
        Self { temperature, mixing_ratio: EPSILON * vapour / (pressure - vapour) }
    }

    fn virtual_temperature(self) -> f32 {
        self.temperature * (1.0 + 0.608 * self.mixing_ratio)
    }

    /// Bolton's temperature of condensation.
    fn condenses_at(self, pressure: f32) -> f32 {
        let hectopascals = 0.01 * pressure * self.mixing_ratio / (EPSILON + self.mixing_ratio);
        (2840.0 / (3.5 * self.temperature.ln() - hectopascals.ln() - 4.805) + 55.0).min(self.temperature)
    }

    /// How saturated air's temperature changes with the logarithm of its pressure.
    fn moist_lapse(self) -> f32 {
        let Self { temperature, mixing_ratio } = self;
        let latent = LATENT_HEAT * mixing_ratio;
        (GAS_CONSTANT * temperature + latent)
            / (HEAT_CAPACITY + latent * (LATENT_HEAT * EPSILON / GAS_CONSTANT) / temperature.powi(2))
    }

    /// One midpoint step along the pseudo-adiabat.
    fn lifted(self, from: f32, to: f32) -> Self {
        let step = (to / from).ln();
        let middle = Self::saturated(self.temperature + 0.5 * step * self.moist_lapse(), (from * to).sqrt());
        Self::saturated(self.temperature + step * middle.moist_lapse(), to)
    }
}

/// `levels` has falling pressures, and `aloft` a map for each of them.
#[kernel]
pub fn parcel_ascent(
    levels: &[f32],
    aloft: &[Air],
    surface: &[Air],
    surface_pressures: &[f32],
    mut indices: OutSlice<Indices>,
) {
    let Some((column, indices)) = indices.get_mut() else { return };
    let (start, ground) = (surface[column], surface_pressures[column]);
    let condensation = start.condenses_at(ground);
    let cloud_base = ground * (condensation / start.temperature).powf(1.0 / KAPPA);
    let mut cloud = Air::saturated(condensation, cloud_base);

    let (mut below, mut buoyancy_below) = (ground, 0.0);
    let (mut energy, mut lowest) = (0.0f32, 0.0f32);
    let mut found = Indices { available_energy: 0.0, inhibition: 0.0, cloud_base };
    let sounding = levels.iter().zip(aloft[column..].iter().step_by(surface.len()));
    for (&pressure, around) in sounding.filter(|&(&pressure, _)| pressure < ground) {
        let parcel = if pressure >= cloud_base {
            Air { temperature: start.temperature * (pressure / ground).powf(KAPPA), ..start }
        } else {
            cloud = cloud.lifted(below.min(cloud_base), pressure);
            cloud
        };
        let buoyancy = parcel.virtual_temperature() - around.virtual_temperature();
        energy += 0.5 * GAS_CONSTANT * (buoyancy + buoyancy_below) * (below / pressure).ln();
        lowest = lowest.min(energy);
        found.available_energy = found.available_energy.max(energy - lowest);
        if pressure >= MID_LEVEL {
            found.inhibition = lowest;
        }
        (below, buoyancy_below) = (pressure, buoyancy);
    }
    *indices = found;
}
