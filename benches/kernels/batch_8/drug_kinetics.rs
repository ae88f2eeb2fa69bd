//! A simulated trial of a cancer drug: its levels in each patient, and the fall in neutrophils that it causes.
//! A thread takes one patient through the schedule of their arm by Runge-Kutta steps.

use std::array;

use cuda_std::prelude::*;

/// The gut, the blood, the tissues, the marrow, three stages of maturing cells, and the neutrophils.
type State = [f32; 8];

#[repr(C)]
pub struct Patient {
    arm: u32,
    absorption: f32,
    volume: f32,
    top_clearance: f32,
    half_saturation: f32,
    to_tissue: f32,
    from_tissue: f32,
    baseline: f32,
    maturation: f32,
    toxicity: f32,
    feedback: f32,
}

#[repr(C, u32)]
pub enum Action {
    Tablet {
        milligrams: f32,
    },
    Drip {
        per_hour: f32,
    },
    /// Later doses shrink if the neutrophils are below the target.
    Review {
        target: f32,
    },
}

#[repr(C)]
pub struct Event {
    hour: f32,
    action: Action,
}

#[repr(C, align(16))]
pub struct Outcome {
    mean_level: f32,
    peak_level: f32,
    nadir: f32,
    last_count: f32,
}

impl Patient {
    fn rates(&self, state: State, drip: f32) -> State {
        let [gut, blood, tissue, marrow, young, older, oldest, neutrophils] = state;
        let level = blood / self.volume;
        let absorbed = self.absorption * gut;
        let exchanged = self.to_tissue * blood - self.from_tissue * tissue;
        let cleared = self.top_clearance * level / (self.half_saturation + level);
        let growth = (1.0 - self.toxicity * level) * (self.baseline / neutrophils).powf(self.feedback);
        [
            -absorbed,
            absorbed + drip - exchanged - cleared,
            exchanged,
            self.maturation * marrow * (growth - 1.0),
            self.maturation * (marrow - young),
            self.maturation * (young - older),
            self.maturation * (older - oldest),
            self.maturation * (oldest - neutrophils),
        ]
    }

    fn step(&self, state: State, drip: f32, dt: f32) -> State {
        let ahead = |rates: State, dt: f32| array::from_fn(|i| state[i] + dt * rates[i]);
        let k1 = self.rates(state, drip);
        let k2 = self.rates(ahead(k1, 0.5 * dt), drip);
        let k3 = self.rates(ahead(k2, 0.5 * dt), drip);
        let k4 = self.rates(ahead(k3, dt), drip);
        ahead(array::from_fn(|i| k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]), dt * (1.0 / 6.0))
    }
}

#[kernel]
pub fn drug_kinetics(
    patients: &[Patient],
    arm_starts: &[u32],
    events: &[Event],
    mut outcomes: OutSlice<Outcome>,
    longest_step: f32,
) {
    let Some((i, outcome)) = outcomes.get_mut() else { return };
    let patient = &patients[i];
    let arm = patient.arm as usize;

    let mut state = [patient.baseline; 8];
    state[..3].fill(0.0);
    let (mut hour, mut drip, mut scale) = (0.0, 0.0, 1.0);
    let (mut area, mut peak, mut nadir) = (0.0, 0.0_f32, patient.baseline);
    for event in &events[arm_starts[arm] as usize..arm_starts[arm + 1] as usize] {
        let steps = ((event.hour - hour) / longest_step).ceil();
        let dt = (event.hour - hour) / steps.max(1.0);
        for _ in 0..steps as usize {
            let next = patient.step(state, drip, dt);
            area += 0.5 * dt * (state[1] + next[1]);
            peak = peak.max(next[1]);
            nadir = nadir.min(next[7]);
            state = next;
        }
        hour = event.hour;
        match event.action {
            Action::Tablet { milligrams } => state[0] += scale * milligrams,
            Action::Drip { per_hour } => drip = scale * per_hour,
            Action::Review { target } => scale = (state[7] / target).clamp(0.25, 1.0),
        }
    }
    *outcome = Outcome {
        mean_level: area / (hour * patient.volume),
        peak_level: peak / patient.volume,
        nadir,
        last_count: state[7],
    };
}
