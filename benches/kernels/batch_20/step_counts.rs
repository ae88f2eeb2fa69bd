//! Steps and activity from a wristband's accelerometer, a warp to each half minute.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const SAMPLES: usize = 1536;
/// Accelerations are in thousandths of gravity.
const GRAVITY: u32 = 1000;
/// A step is a rise above the upper threshold after a dip below the lower.
const UPPER: u32 = 1150;
const LOWER: u32 = 920;

#[repr(C, align(8))]
pub struct Reading {
    axes: [i16; 3],
    /// In hundredths of a degree.
    skin: i16,
}

impl Reading {
    fn magnitude(&self) -> u32 {
        let square: i32 = self.axes.iter().map(|&axis| i32::from(axis).pow(2)).sum();
        (square as f32).sqrt() as u32
    }
}

enum Activity {
    NotWorn,
    Resting,
    Light,
    Walking,
    Running,
}

/// Gives the steps, the mean acceleration beyond gravity, the peak and the activity.
#[kernel(block_dim(256))]
pub fn step_counts(epochs: &[[Reading; SAMPLES]], summaries: &[DeviceCell<[u32; 4]>]) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() % 32);
    let Some(epoch) = epochs.get(index) else { return };
    let before = (1 << lane) - 1;

    let (mut steps, mut effort, mut peak, mut skin) = (0, 0, 0, 0);
    let mut has_dipped = false;
    for readings in epoch.chunks_exact(32) {
        let reading = &readings[lane as usize];
        let magnitude = reading.magnitude();
        effort += magnitude.saturating_sub(GRAVITY);
        peak = magnitude.max(peak);
        skin += i32::from(reading.skin);

        // Of two disjoint masks, the greater has the later sample.
        let (highs, lows) = (Warp::ballot(magnitude > UPPER), Warp::ballot(magnitude < LOWER));
        let ends_low =
            |mask: u32| if (highs | lows) & mask == 0 { has_dipped } else { lows & mask > highs & mask };
        steps += u32::from(magnitude > UPPER && ends_low(before));
        has_dipped = ends_low(u32::MAX);
    }

    let (steps, peak) = (Warp::sum(steps), Warp::max(peak));
    let (effort, skin) = (Warp::sum(effort) / SAMPLES as u32, Warp::sum(skin) / SAMPLES as i32);
    let activity = match (steps, effort) {
        (0, ..15) if skin < 2600 => Activity::NotWorn,
        (_, ..15) => Activity::Resting,
        (..30, _) => Activity::Light,
        (_, ..250) => Activity::Walking,
        _ => Activity::Running,
    };
    if lane == 0 {
        summaries[index].store([steps, effort, peak, activity as u32]);
    }
}
