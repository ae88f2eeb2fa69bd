//! Fanger's predicted mean vote on warmth, and the share of people dissatisfied, for each room and hour.

use cuda_std::prelude::*;

/// Watts per square metre of skin at rest.
const MET: f32 = 58.15;
const MAX_ITERATIONS: usize = 20;

#[repr(C, align(16))]
pub struct Climate {
    air: f32,
    radiant: f32,
    air_speed: f32,
    humidity: f32,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Activity {
    Resting,
    Office,
    Standing,
    Workshop,
}

impl Activity {
    fn metabolism(self) -> f32 {
        MET * match self {
            Self::Resting => 0.9,
            Self::Office => 1.2,
            Self::Standing => 1.6,
            Self::Workshop => 2.0,
        }
    }
}

fn kelvin(celsius: f32) -> f32 {
    celsius + 273.0
}

fn mean_vote(climate: &Climate, metabolism: f32, clo: f32) -> f32 {
    let &Climate { air, radiant, air_speed, humidity } = climate;
    let vapour = 1000.0 * humidity * (16.6536 - 4030.183 / (air + 235.0)).exp();
    let insulation = 0.155 * clo;
    let area = if insulation <= 0.078 { 1.0 + 1.29 * insulation } else { 1.05 + 0.645 * insulation };
    let (skin, forced) = (35.7 - 0.028 * metabolism, 12.1 * air_speed.sqrt());

    // Newton's method finds the temperature at which the clothing loses what comes through it.
    let mut surface = 0.5 * (skin + air);
    for _ in 0..MAX_ITERATIONS {
        let natural = 2.38 * (surface - air).abs().sqrt().sqrt();
        let radiation = 3.96e-8 * (kelvin(surface).powi(4) - kelvin(radiant).powi(4));
        let loss = area * (radiation + natural.max(forced) * (surface - air));
        let convection = if natural > forced { 1.25 * natural } else { forced };
        let slope = area * (4.0 * 3.96e-8 * kelvin(surface).powi(3) + convection);
        let step = (surface - skin + insulation * loss) / (1.0 + insulation * slope);
        surface -= step;
        if step.abs() < 1e-4 {
            break;
        }
    }

    let losses = [
        (skin - surface) / insulation,
        3.05e-3 * (5733.0 - 6.99 * metabolism - vapour),
        0.42 * (metabolism - MET).max(0.0),
        1.7e-5 * metabolism * (5867.0 - vapour),
        1.4e-3 * metabolism * (34.0 - air),
    ];
    (0.303 * (-0.036 * metabolism).exp() + 0.028) * (metabolism - losses.iter().sum::<f32>())
}

/// `clothing` has what people wear on each day.
#[kernel]
pub fn comfort_votes(
    climates: &[Climate],
    rooms: &[Activity],
    clothing: &[f32],
    mut votes: OutSlice<[f32; 2]>,
) {
    if let Some((i, out)) = votes.get_mut() {
        let (hour, room) = (i / rooms.len(), i % rooms.len());
        let vote = mean_vote(&climates[i], rooms[room].metabolism(), clothing[hour / 24]);
        *out = [vote, 1.0 - 0.95 * (-0.03353 * vote.powi(4) - 0.2179 * vote.powi(2)).exp()];
    }
}
