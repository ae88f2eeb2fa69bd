//! The voltage of each lithium-ion cell of a fleet over a drive cycle, by a single-particle model with heating.

use cuda_std::prelude::*;

const SHELLS: usize = 12;
const ROOM: f32 = 298.15;
/// Twice the gas constant over Faraday's.
const VOLTS_PER_KELVIN: f32 = 1.723_5e-4;

#[repr(C)]
pub struct Electrode {
    /// The share of its sites that lithium fills at first.
    filled: f32,
    /// Over the square of a shell's thickness.
    diffusivity: f32,
    /// In coulombs.
    capacity: f32,
    exchange_current: f32,
}

#[repr(C)]
pub struct Cell {
    anode: Electrode,
    cathode: Electrode,
    resistance: f32,
    heat_capacity: f32,
    cooling: f32,
    ambient: f32,
}

/// The concentration in each shell of a sphere, from the centre out.
struct Particle([f32; SHELLS]);

impl Particle {
    /// An implicit step of diffusion, by the Thomas algorithm. `gain` is the rise in the mean concentration.
    fn diffuse(&mut self, rate: f32, gain: f32) {
        let c = &mut self.0;
        let mut upper = [0.0; SHELLS];
        let (mut last_upper, mut last_value) = (0.0, 0.0);
        for i in 0..SHELLS {
            let is_surface = i == SHELLS - 1;
            let volume = (3 * i * (i + 1) + 1) as f32 / 3.0;
            let inner = rate * (i * i) as f32;
            let outer = if is_surface { 0.0 } else { rate * ((i + 1) * (i + 1)) as f32 };
            let source = if is_surface { gain * (SHELLS.pow(3) as f32 / 3.0) } else { 0.0 };
            let pivot = 1.0 / (volume + inner + outer - inner * last_upper);
            upper[i] = outer * pivot;
            c[i] = (volume * c[i] + source + inner * last_value) * pivot;
            (last_upper, last_value) = (upper[i], c[i]);
        }
        for i in (0..SHELLS - 1).rev() {
            c[i] += upper[i] * c[i + 1];
        }
    }

    fn surface(&self) -> f32 {
        (1.5 * self.0[SHELLS - 1] - 0.5 * self.0[SHELLS - 2]).clamp(0.001, 0.999)
    }
}

fn graphite_potential(x: f32) -> f32 {
    0.2482 + 1.9793 * (-39.3631 * x).exp()
        - 0.0909 * (29.8538 * (x - 0.1234)).tanh()
        - 0.0448 * (14.9159 * (x - 0.2769)).tanh()
}

fn oxide_potential(x: f32) -> f32 {
    [-1.72, 3.91, -3.72, 5.02].into_iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// `voltages` has a row for each step of `currents`, which are positive in discharge.
#[kernel]
pub fn battery_cells(cells: &[Cell], currents: &[f32], voltages: &[DeviceCell<f32>], dt: f32) {
    let index = thread::rank_in_grid();
    let Some(cell) = cells.get(index) else { return };
    let mut anode = Particle([cell.anode.filled; SHELLS]);
    let mut cathode = Particle([cell.cathode.filled; SHELLS]);
    let mut temperature = cell.ambient;

    for (step, &current) in currents.iter().enumerate() {
        let activity = (4000.0 * (1.0 / ROOM - 1.0 / temperature)).exp();
        anode.diffuse(cell.anode.diffusivity * activity * dt, -current * dt / cell.anode.capacity);
        cathode.diffuse(cell.cathode.diffusivity * activity * dt, current * dt / cell.cathode.capacity);

        let overpotential = |electrode: &Electrode, x: f32| {
            let exchange = electrode.exchange_current * activity * (x * (1.0 - x)).sqrt();
            VOLTS_PER_KELVIN * temperature * (current / (2.0 * exchange)).asinh()
        };
        let (x, y) = (anode.surface(), cathode.surface());
        let loss =
            overpotential(&cell.anode, x) + overpotential(&cell.cathode, y) + current * cell.resistance;
        voltages[step * cells.len() + index].store(oxide_potential(y) - graphite_potential(x) - loss);
        temperature +=
            dt * (current * loss - cell.cooling * (temperature - cell.ambient)) / cell.heat_capacity;
    }
}
