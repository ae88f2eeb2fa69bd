//! The shortest running time of each train over each railway route, and the energy that the run takes.

use cuda_std::prelude::*;

const MAX_SECTIONS: usize = 48;
const STEPS: usize = 8;
const GRAVITY: f32 = 9.81;
/// The speed, in metres a second, at which a train counts as stopped.
const CRAWL: f32 = 1.0;

#[repr(C)]
pub struct Section {
    length: f32,
    gradient: f32,
    speed_limit: f32,
    /// The seconds spent at a station at its end, or zero.
    dwell: f32,
}

#[repr(C)]
pub struct Train {
    mass: f32,
    power: f32,
    starting_effort: f32,
    braking: f32,
    top_speed: f32,
    /// The coefficients of Davis's formula for running resistance.
    davis: [f32; 3],
    regeneration: f32,
}

impl Train {
    fn resistance(&self, speed: f32) -> f32 {
        let [a, b, c] = self.davis;
        a + speed * (b + speed * c)
    }

    fn effort(&self, speed: f32) -> f32 {
        self.starting_effort.min(self.power / speed)
    }
}

#[kernel]
pub fn train_runs(sections: &[Section], starts: &[u32], trains: &[Train], runs: &[DeviceCell<[f32; 2]>]) {
    let (index, route) = (thread::index_2d().x as usize, thread::block_idx_y() as usize);
    let Some(train) = trains.get(index) else { return };
    let line = &sections[starts[route] as usize..starts[route + 1] as usize];
    let ceiling = |section: &Section| section.speed_limit.min(train.top_speed).powi(2);
    let deceleration = |section: &Section| train.braking + GRAVITY * section.gradient;

    // Backwards, the square of the highest speed at the end of each section that leaves room to brake.
    let mut exits = [0.0; MAX_SECTIONS];
    let mut allowed = CRAWL * CRAWL;
    for (section, exit) in line.iter().zip(&mut exits).rev() {
        *exit = if section.dwell > 0.0 { CRAWL * CRAWL } else { allowed };
        allowed = ceiling(section).min(*exit + 2.0 * deceleration(section) * section.length);
    }

    let (mut speed, mut seconds, mut joules) = (CRAWL, 0.0, 0.0);
    for (section, exit) in line.iter().zip(exits) {
        let step = section.length / STEPS as f32;
        let (climb, reach) = (train.mass * GRAVITY * section.gradient, 2.0 * step / train.mass);
        for left in (0..STEPS).rev() {
            let drag = train.resistance(speed) + climb;
            let flat_out = speed * speed + reach * (train.effort(speed) - drag);
            let braked = exit + 2.0 * deceleration(section) * step * left as f32;
            let squared = flat_out.min(braked).min(ceiling(section)).max(CRAWL * CRAWL);
            let work = 0.5 * train.mass * (squared - speed * speed) + drag * step;
            joules += if work > 0.0 { work } else { train.regeneration * work };
            let next = squared.sqrt();
            seconds += 2.0 * step / (speed + next);
            speed = next;
        }
        seconds += section.dwell;
    }
    runs[route * trains.len() + index].store([seconds, joules / 3.6e6]);
}
