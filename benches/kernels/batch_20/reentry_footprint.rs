//! Where the fragments of a spacecraft that breaks up come down, a thread to each fragment.

use std::array;

use cuda_std::prelude::*;

const GRAVITY: f32 = 9.81;
const EARTH_RADIUS: f32 = 6.371e6;
const LAYER_DEPTH: f32 = 5000.0;
const LONGEST_STEP: f32 = 4.0;
const MOST_STEPS: usize = 1000;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Shape {
    Sphere,
    Cylinder,
    Plate,
}

impl Shape {
    fn drag_coefficient(self, mach: f32) -> f32 {
        let (subsonic, supersonic) = match self {
            Self::Sphere => (0.47, 0.92),
            Self::Cylinder => (0.75, 1.22),
            Self::Plate => (1.1, 1.7),
        };
        let s = (mach - 0.5).clamp(0.0, 1.0);
        subsonic + (supersonic - subsonic) * s * s * (3.0 - 2.0 * s)
    }
}

/// Downrange, crossrange and height, then their rates.
type State = [f32; 6];

#[repr(C)]
pub struct Fragment {
    start: State,
    area_per_mass: f32,
    shape: Shape,
}

#[repr(C, align(16))]
pub struct Air {
    log_density: f32,
    sound_speed: f32,
    wind: [f32; 2],
}

fn air_at(levels: &[Air], height: f32) -> Air {
    let position = height.max(0.0) / LAYER_DEPTH;
    let layer = (position as usize).min(levels.len() - 2);
    let (below, above) = (&levels[layer], &levels[layer + 1]);
    let mix = |low: f32, high: f32| low + (high - low) * (position - layer as f32);
    Air {
        log_density: mix(below.log_density, above.log_density),
        sound_speed: mix(below.sound_speed, above.sound_speed),
        wind: array::from_fn(|k| mix(below.wind[k], above.wind[k])),
    }
}

impl Fragment {
    /// The state's derivative, and the share of its airspeed that the fragment loses in a second.
    fn rates(&self, levels: &[Air], &[_, _, height, u, v, w]: &State) -> (State, f32) {
        let air = air_at(levels, height);
        let (ahead, aside) = (u - air.wind[0], v - air.wind[1]);
        let speed = (ahead * ahead + aside * aside + w * w).sqrt();
        let drag = self.shape.drag_coefficient(speed / air.sound_speed) * self.area_per_mass;
        let braking = 0.5 * air.log_density.exp() * speed * drag;
        let lift = (u * u + v * v) / (EARTH_RADIUS + height);
        ([u, v, w, -braking * ahead, -braking * aside, lift - GRAVITY - braking * w], braking)
    }
}

fn advance(state: &State, rates: &State, dt: f32) -> State {
    array::from_fn(|k| state[k] + dt * rates[k])
}

/// Gives the place of impact in kilometres, its time and its rate of descent.
#[kernel]
pub fn reentry_footprint(levels: &[Air], fragments: &[Fragment], mut impacts: OutSlice<[f32; 4]>) {
    let Some((i, impact)) = impacts.get_mut() else { return };
    let fragment = &fragments[i];
    let (mut state, mut time) = (fragment.start, 0.0);
    for _ in 0..MOST_STEPS {
        let (first, braking) = fragment.rates(levels, &state);
        let dt = (0.3 / braking).min(LONGEST_STEP);
        let (middle, _) = fragment.rates(levels, &advance(&state, &first, 0.5 * dt));
        let to_ground = state[2] / -middle[2];
        let lands = middle[2] < 0.0 && to_ground <= dt;
        let dt = if lands { to_ground } else { dt };
        state = advance(&state, &middle, dt);
        time += dt;
        if lands {
            break;
        }
    }
    *impact = [1e-3 * state[0], 1e-3 * state[1], time, -state[5]];
}
