//! Thermal radiation up and down cloudy columns of air by the two-stream adding method, with a lane for each band.

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const LAYERS: usize = 48;
const BANDS: usize = 32;
const DIFFUSIVITY: f32 = 1.66;
const STEFAN_BOLTZMANN: f32 = 5.670_374e-8;

#[repr(C, align(16))]
pub struct Air {
    temperature: f32,
    cloud_depth: f32,
    cloud_albedo: f32,
    asymmetry: f32,
}

#[repr(C)]
pub struct Surface {
    temperature: f32,
    emissivity: f32,
}

/// All that lies below a level: how much it reflects, and what it sends up by itself.
#[derive(Clone, Copy, Default)]
struct Below {
    albedo: f32,
    source: f32,
}

/// The flux down out of a layer is `gain` times the flux into it, plus `glow`.
#[derive(Clone, Copy, Default)]
struct Passage {
    gain: f32,
    glow: f32,
    below: Below,
}

impl Air {
    /// The layer's reflectance and transmittance.
    fn optics(&self, gas_depth: f32) -> (f32, f32) {
        if self.cloud_depth == 0.0 {
            return (0.0, (-DIFFUSIVITY * gas_depth).exp());
        }
        let depth = gas_depth + self.cloud_depth;
        let albedo = self.cloud_albedo * self.cloud_depth / depth;
        let loss = DIFFUSIVITY * (1.0 - 0.5 * albedo * (1.0 + self.asymmetry));
        let backscatter = DIFFUSIVITY * 0.5 * albedo * (1.0 - self.asymmetry);
        let k = ((loss - backscatter) * (loss + backscatter)).sqrt();
        let decay = (-k * depth).exp();
        let twice = decay * decay;
        let scale = (k * (1.0 + twice) + loss * (1.0 - twice)).recip();
        (backscatter * (1.0 - twice) * scale, 2.0 * k * decay * scale)
    }
}

/// Layers and levels are numbered from the top.
#[kernel]
pub fn longwave_fluxes(
    gas_depths: &[[[f32; BANDS]; LAYERS]],
    columns: &[[Air; LAYERS]],
    surfaces: &[Surface],
    band_shares: &[f32],
    fluxes: &[DeviceCell<[F32x2; LAYERS + 1]>],
) {
    let band = thread::thread_idx_x() as usize;
    let column = (thread::block_idx_x() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    let Some(surface) = surfaces.get(column) else { return };
    let share = STEFAN_BOLTZMANN * band_shares[band];
    let planck = |temperature: f32| share * temperature.powi(4);

    let mut below =
        Below { albedo: 1.0 - surface.emissivity, source: surface.emissivity * planck(surface.temperature) };
    let mut passages = [Passage::default(); LAYERS];
    for ((passage, air), gas) in passages.iter_mut().zip(&columns[column]).zip(&gas_depths[column]).rev() {
        let (reflected, transmitted) = air.optics(gas[band]);
        let emitted = (1.0 - reflected - transmitted) * planck(air.temperature);
        let bounces = (1.0 - reflected * below.albedo).recip();
        let gain = transmitted * bounces;
        *passage = Passage { gain, glow: (emitted + reflected * below.source) * bounces, below };
        below = Below {
            albedo: reflected + gain * transmitted * below.albedo,
            source: emitted + gain * (below.source + below.albedo * emitted),
        };
    }

    let levels = &fluxes[column];
    let record = |level: usize, up: f32, down: f32| {
        let total = F32x2::new(Warp::sum(up), Warp::sum(down));
        if band == 0 {
            levels[level].store(total);
        }
    };
    record(0, below.source, 0.0);
    let mut down = 0.0;
    for (layer, Passage { gain, glow, below }) in passages.iter().enumerate() {
        down = gain * down + glow;
        record(layer + 1, below.albedo * down + below.source, down);
    }
}
