//! The net production rate of each species under a mechanism of reversible reactions. A thread takes one cell.

use cuda_std::prelude::*;

const MAX_SPECIES: usize = 24;
/// The logarithm of one atmosphere over the gas constant, in mol K / cm^3.
const LOG_STANDARD: f64 = -4.40741412773011;

/// NASA's polynomials, for below and above 1,000 K.
#[repr(C)]
pub struct Species {
    cool: [f64; 7],
    hot: [f64; 7],
}

impl Species {
    /// The Gibbs energy over RT.
    fn gibbs(&self, t: &Temperature) -> f64 {
        let a = if t.kelvins < 1000.0 { &self.cool } else { &self.hot };
        let k = t.kelvins;
        let series = a[1] * 0.5 + k * (a[2] * (1.0 / 6.0) + k * (a[3] * (1.0 / 12.0) + k * a[4] * 0.05));
        a[0] * (1.0 - t.log) - k * series + a[5] * t.inverse - a[6]
    }
}

struct Temperature {
    kelvins: f64,
    log: f64,
    inverse: f64,
}

#[repr(C)]
pub struct Arrhenius {
    log_factor: f64,
    power: f64,
    activation: f64,
}

impl Arrhenius {
    fn at(&self, t: &Temperature) -> f64 {
        (self.log_factor + self.power * t.log - self.activation * t.inverse).exp()
    }
}

/// `row` is the reaction's row of collision efficiencies.
#[repr(u32)]
pub enum Pressure {
    Independent,
    ThirdBody { row: u32 },
    Troe { row: u32, low: Arrhenius, alpha: f64, decays: [f64; 2] },
}

/// Up to three molecules.
#[repr(C)]
pub struct Side {
    count: u8,
    species: [u8; 3],
}

impl Side {
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.species[..usize::from(self.count)].iter().map(|&species| usize::from(species))
    }
}

#[repr(C)]
pub struct Reaction {
    reactants: Side,
    products: Side,
    rate: Arrhenius,
    pressure: Pressure,
}

fn broadening(reduced: f64, centre: f64) -> f64 {
    let log_centre = centre.log10();
    let shifted = reduced.log10() - 0.4 - 0.67 * log_centre;
    let ratio = shifted / (0.75 - 1.27 * log_centre - 0.14 * shifted);
    (core::f64::consts::LN_10 * log_centre / (1.0 + ratio * ratio)).exp()
}

#[kernel]
pub fn flame_rates(
    species: &[Species],
    reactions: &[Reaction],
    efficiencies: &[f64],
    temperatures: &[f32],
    mixtures: &[f32],
    production: &[DeviceCell<f32>],
) {
    let (cell, cells) = (thread::rank_in_grid(), temperatures.len());
    let Some(kelvins) = temperatures.get(cell).copied().map(f64::from) else { return };
    let t = Temperature { kelvins, log: kelvins.ln(), inverse: 1.0 / kelvins };
    let log_standard = LOG_STANDARD - t.log;

    let (mut amounts, mut potentials, mut net) = ([0.0; MAX_SPECIES], [0.0; MAX_SPECIES], [0.0; MAX_SPECIES]);
    for (k, one) in species.iter().enumerate() {
        amounts[k] = f64::from(mixtures[k * cells + cell]);
        potentials[k] = one.gibbs(&t) - log_standard;
    }
    let colliders = |row: u32| -> f64 {
        let row = &efficiencies[row as usize * species.len()..][..species.len()];
        row.iter().zip(&amounts).map(|(efficiency, amount)| efficiency * amount).sum()
    };
    let combine = |side: &Side| {
        side.iter().fold((1.0, 0.0), |(product, sum), k| (product * amounts[k], sum + potentials[k]))
    };

    for reaction in reactions {
        let high = reaction.rate.at(&t);
        let forward = match &reaction.pressure {
            Pressure::Independent => high,
            Pressure::ThirdBody { row } => high * colliders(*row),
            Pressure::Troe { row, low, alpha, decays } => {
                let reduced = low.at(&t) * colliders(*row) / high;
                let centre =
                    (1.0 - alpha) * (-kelvins * decays[0]).exp() + alpha * (-kelvins * decays[1]).exp();
                high * reduced / (1.0 + reduced) * broadening(reduced, centre)
            }
        };
        let ((left, before), (right, after)) = (combine(&reaction.reactants), combine(&reaction.products));
        let progress = forward * (left - right * (after - before).exp());
        for k in reaction.reactants.iter() {
            net[k] -= progress;
        }
        for k in reaction.products.iter() {
            net[k] += progress;
        }
    }

    for (k, &rate) in net[..species.len()].iter().enumerate() {
        production[k * cells + cell].store(rate as f32);
    }
}
