//! A season of each field's water balance and growth, with Penman-Monteith evaporation and a layered soil.

use cuda_std::prelude::*;

/// The top and the thickness of each layer of soil, in millimetres.
const LAYERS: [(f32, f32); 4] = [(0.0, 150.0), (150.0, 250.0), (400.0, 400.0), (800.0, 700.0)];

#[repr(C)]
pub struct Weather {
    temperature: f32,
    humidity: f32,
    radiation: f32,
    wind: f32,
    rain: f32,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Crop {
    Wheat,
    Maize,
    Soybean,
}

struct Traits {
    base_temperature: f32,
    degree_days: f32,
    root_depth: f32,
    /// Grams of grain from a square metre for each millimetre transpired.
    productivity: f32,
}

impl Crop {
    fn traits(self) -> Traits {
        let (base_temperature, degree_days, root_depth, productivity) = match self {
            Self::Wheat => (0.0, 2200.0, 1300.0, 1.6),
            Self::Maize => (8.0, 1500.0, 1500.0, 2.9),
            Self::Soybean => (6.0, 1650.0, 1100.0, 0.9),
        };
        Traits { base_temperature, degree_days, root_depth, productivity }
    }
}

#[repr(C)]
pub struct Field {
    station: u32,
    sowing_day: u32,
    crop: Crop,
    /// Metres above the station.
    height: f32,
    /// Water that the soil can hold for roots, as a share of its volume.
    capacity: f32,
    /// The retention of the curve-number method, in millimetres.
    retention: f32,
}

/// FAO-56's reference evapotranspiration, in millimetres.
fn reference_demand(day: &Weather, temperature: f32) -> f32 {
    const PSYCHROMETRIC: f32 = 0.066;
    let inverse = (temperature + 237.3).recip();
    let saturation = 0.6108 * (17.27 * temperature * inverse).exp();
    let slope = 4098.0 * saturation * inverse * inverse;
    let drying = 900.0 / (temperature + 273.0) * day.wind * saturation * (1.0 - day.humidity);
    (0.408 * slope * day.radiation + PSYCHROMETRIC * drying)
        / (slope + PSYCHROMETRIC * (1.0 + 0.34 * day.wind))
}

/// Each result is the yield, and the water transpired, run off and drained.
#[kernel]
pub fn crop_water(weather: &[Weather], fields: &[Field], mut seasons: OutSlice<[f32; 4]>, days: usize) {
    let Some((index, season)) = seasons.get_mut() else { return };
    let field = &fields[index];
    let crop = field.crop.traits();
    let limits = LAYERS.map(|(_, thickness)| field.capacity * thickness);
    let mut water = limits.map(|limit| 0.7 * limit);
    let (mut maturity, mut transpired, mut runoff, mut drained) = (0.0f32, 0.0, 0.0, 0.0);

    for day in &weather[field.station as usize * days..][field.sowing_day as usize..days] {
        let temperature = day.temperature - 0.0065 * field.height;
        maturity += (temperature.min(30.0) - crop.base_temperature).max(0.0) / crop.degree_days;
        let canopy = (2.5 * maturity).min(5.0 * (1.0 - maturity)).clamp(0.0, 0.95);
        let roots = crop.root_depth * (0.1 + 1.5 * maturity).min(1.0);

        if day.rain > 0.0 {
            let excess = (day.rain - 0.2 * field.retention).max(0.0);
            let lost = excess * excess / (excess + field.retention);
            runoff += lost;
            drained += water.iter_mut().zip(limits).fold(day.rain - lost, |inflow, (held, limit)| {
                let total = *held + inflow;
                *held = total.min(limit);
                total - *held
            });
        }

        let demand = reference_demand(day, temperature);
        water[0] -= water[0] * (0.5 * (1.0 - canopy) * demand / limits[0]).min(1.0);
        let thirst = 1.1 * canopy * demand / roots;
        for ((held, limit), (top, thickness)) in water.iter_mut().zip(limits).zip(LAYERS) {
            let comfort = (2.0 * *held / limit).min(1.0);
            let uptake = (thirst * (roots - top).clamp(0.0, thickness) * comfort).min(*held);
            *held -= uptake;
            transpired += uptake;
        }
    }
    *season = [crop.productivity * transpired * maturity.min(1.0), transpired, runoff, drained];
}
