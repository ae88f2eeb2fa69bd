//! Probes every pair of aircraft for a loss of separation, in each of several forecasts of the traffic.

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const TILE: usize = 128;
/// The least separation, in nautical miles across and in feet up.
const LATERAL: f32 = 5.0;
const VERTICAL: f32 = 1000.0;

/// Velocities are for each minute.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Track {
    position: [f32; 3],
    velocity: [f32; 3],
}

struct Approach {
    minutes: f32,
    distance_squared: f32,
}

impl Track {
    /// In units of the least separation.
    fn scaled(self) -> Self {
        let scale = |[x, y, z]: [f32; 3]| [x / LATERAL, y / LATERAL, z / VERTICAL];
        Self { position: scale(self.position), velocity: scale(self.velocity) }
    }

    fn closest_approach(&self, other: &Self, horizon: f32) -> Approach {
        let offset: [f32; 3] = std::array::from_fn(|k| other.position[k] - self.position[k]);
        let drift: [f32; 3] = std::array::from_fn(|k| other.velocity[k] - self.velocity[k]);
        let minutes = (-dot(offset, drift) / (dot(drift, drift) + 1e-4)).clamp(0.0, horizon);
        let miss = std::array::from_fn(|k| offset[k] + minutes * drift[k]);
        Approach { minutes, distance_squared: dot(miss, miss) }
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

shared!(static OTHERS: [Track; TILE]);

/// Gives each aircraft its nearest miss, and a sum of its conflicts that weighs the deep and the early most.
#[kernel(block_dim(128))]
pub fn flight_conflicts(tracks: &[Track], alerts: &[DeviceCell<[f32; 2]>], aircraft: usize, horizon: f32) {
    let (t, index) = (thread::thread_idx_x() as usize, thread::index_1d() as usize);
    let first = thread::block_idx_y() as usize * aircraft;
    let traffic = &tracks[first..first + aircraft];
    let own = traffic[index.min(aircraft - 1)].scaled();

    let (mut nearest, mut urgency) = (f32::MAX, 0.0);
    for (number, tile) in traffic.chunks(TILE).enumerate() {
        if let Some(track) = tile.get(t) {
            OTHERS[t].store(track.scaled());
        }
        thread::sync_threads();
        for (k, other) in OTHERS[..tile.len()].iter().enumerate() {
            if number * TILE + k == index {
                continue;
            }
            let Approach { minutes, distance_squared } = own.closest_approach(&other.load(), horizon);
            nearest = nearest.min(distance_squared);
            if distance_squared < 1.0 {
                urgency += (1.0 - distance_squared) * (-minutes / horizon).exp();
            }
        }
        thread::sync_threads();
    }
    if index < aircraft {
        alerts[first + index].store([nearest.sqrt(), urgency]);
    }
}
