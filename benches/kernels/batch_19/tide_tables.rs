//! The height of the tide and its rate of rise every five minutes, a block to each day at each port.

use std::f32::consts::TAU;

use cuda_std::prelude::*;

const WAVES: usize = 16;
const TIMES: usize = 288;

/// Lunar time, and the longitudes of the moon, the sun and the moon's perigee: turns at the epoch, and per day.
const ANGLES: [(f64, f64); 4] = [
    (0.172_638, 0.966_136_808),
    (0.606_435, 0.036_601_101),
    (0.779_073, 0.002_737_909),
    (0.231_537, 0.000_309_455),
];

struct Wave {
    doodson: [i8; 4],
    /// How far the 18.6-year cycle of the moon's node changes the amplitude.
    nodal: f32,
}

const CONSTITUENTS: [Wave; WAVES] = [
    Wave { doodson: [2, 0, 0, 0], nodal: -0.037 },
    Wave { doodson: [2, 2, -2, 0], nodal: 0.0 },
    Wave { doodson: [2, -1, 0, 1], nodal: -0.037 },
    Wave { doodson: [2, 2, 0, 0], nodal: 0.286 },
    Wave { doodson: [2, -2, 2, 0], nodal: -0.037 },
    Wave { doodson: [2, -1, 2, -1], nodal: -0.037 },
    Wave { doodson: [1, 1, 0, 0], nodal: 0.115 },
    Wave { doodson: [1, -1, 0, 0], nodal: 0.187 },
    Wave { doodson: [1, 1, -2, 0], nodal: 0.0 },
    Wave { doodson: [1, -2, 0, 1], nodal: 0.187 },
    Wave { doodson: [4, 0, 0, 0], nodal: -0.074 },
    Wave { doodson: [4, 2, -2, 0], nodal: -0.037 },
    Wave { doodson: [6, 0, 0, 0], nodal: -0.111 },
    Wave { doodson: [0, 2, 0, 0], nodal: 0.414 },
    Wave { doodson: [0, 1, 0, -1], nodal: -0.13 },
    Wave { doodson: [0, 0, 1, 0], nodal: 0.0 },
];

#[repr(C)]
pub struct Port {
    mean_level: f32,
    amplitudes: [f32; WAVES],
    /// In turns.
    lags: [f32; WAVES],
}

shared! {
    /// Each wave's amplitude, its phase at midnight and its radians per hour.
    static TODAY: [[f32; 3]; WAVES];
}

#[kernel(block_dim(288))]
pub fn tide_tables(ports: &[Port], mut tables: OutSlice<[f32; 2]>, first_day: u32) {
    let t = thread::thread_idx_x() as usize;
    let port = &ports[thread::block_idx_y() as usize];
    let day = f64::from(first_day + thread::block_idx_x());

    if let Some(wave) = CONSTITUENTS.get(t) {
        let (mut turns, mut speed) = (-f64::from(port.lags[t]), 0.0);
        for (&multiple, (start, rate)) in wave.doodson.iter().zip(ANGLES) {
            turns += f64::from(multiple) * (start + rate * day);
            speed += f64::from(multiple) * rate;
        }
        let node = TAU * (0.347_346 - 0.000_147_094 * day) as f32;
        let amplitude = port.amplitudes[t] * (1.0 + wave.nodal * node.cos());
        TODAY[t].store([amplitude, TAU * (turns - turns.floor()) as f32, TAU / 24.0 * speed as f32]);
    }
    thread::sync_threads();

    let hour = t as f32 * (24.0 / TIMES as f32);
    let (mut height, mut rise) = (port.mean_level, 0.0);
    for wave in TODAY.iter() {
        let [amplitude, phase, speed] = wave.load();
        let (sin, cos) = (phase + speed * hour).sin_cos();
        height += amplitude * cos;
        rise -= amplitude * speed * sin;
    }
    if let Some((_, entry)) = tables.get_mut() {
        *entry = [height, rise];
    }
}
