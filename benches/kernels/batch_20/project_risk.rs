//! The duration and cost of a building project with uncertain tasks, a thread to each trial.

use cuda_std::prelude::*;

const MOST_TASKS: usize = 64;

/// In days.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Estimate {
    Fixed(f32),
    Uniform {
        least: f32,
        most: f32,
    },
    Triangular {
        least: f32,
        likely: f32,
        most: f32,
    },
    /// A task that sometimes has to be done again, in part.
    Risky {
        usual: f32,
        chance: f32,
        delay: f32,
    },
}

impl Estimate {
    fn quantile(self, p: f32) -> f32 {
        match self {
            Self::Fixed(days) => days,
            Self::Uniform { least, most } => least + p * (most - least),
            Self::Triangular { least, likely, most } => {
                let range = most - least;
                if p * range < likely - least {
                    least + (p * range * (likely - least)).sqrt()
                } else {
                    most - ((1.0 - p) * range * (most - likely)).sqrt()
                }
            }
            Self::Risky { usual, chance, delay } => usual + if p < chance { delay } else { 0.0 },
        }
    }
}

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Relation {
    FinishToStart,
    FinishToFinish,
}

#[repr(C)]
pub struct Link {
    earlier: u16,
    relation: Relation,
    lag: f32,
}

#[repr(C)]
pub struct Task {
    estimate: Estimate,
    /// How much bad weather slows it.
    exposure: f32,
    daily_cost: f32,
    first_link: u32,
    last_link: u32,
}

struct Pcg(u32);

impl Pcg {
    fn uniform(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = (self.0 >> ((self.0 >> 28) + 4) ^ self.0).wrapping_mul(277_803_737);
        ((word >> 22 ^ word) >> 8) as f32 / (1 << 24) as f32
    }
}

/// Each task comes after those that it depends on.
#[kernel]
pub fn project_risk(
    tasks: &[Task],
    links: &[Link],
    mut outcomes: OutSlice<[f32; 2]>,
    seed: u32,
    deadline: f32,
    penalty: f32,
) {
    let Some((trial, outcome)) = outcomes.get_mut() else { return };
    let mut random = Pcg(seed ^ (trial as u32).wrapping_mul(0x9e37_79b9));
    let weather = random.uniform();

    let mut finishes = [0.0f32; MOST_TASKS];
    let (mut end, mut cost) = (0.0f32, 0.0);
    for (k, task) in tasks.iter().enumerate() {
        let days = task.estimate.quantile(random.uniform()) * (1.0 + task.exposure * weather);
        let bounds = links[task.first_link as usize..task.last_link as usize].iter().map(|link| {
            let ready = finishes[usize::from(link.earlier)] + link.lag;
            match link.relation {
                Relation::FinishToStart => ready + days,
                Relation::FinishToFinish => ready,
            }
        });
        finishes[k] = bounds.fold(days, f32::max);
        end = end.max(finishes[k]);
        cost += days * task.daily_cost;
    }
    *outcome = [end, cost + penalty * (end - deadline).max(0.0)];
}
