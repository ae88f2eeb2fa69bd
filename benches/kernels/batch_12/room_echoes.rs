//! The impulse response of each box-shaped room by the image source method, with a block for each room.

use std::f32::consts::PI;

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const SAMPLES: usize = 2048;
/// An echo spreads over this many samples on each side.
const SPREAD: isize = 8;

shared!(static RESPONSE: [f32; SAMPLES]);

/// A room along one axis. Lengths are in metres.
#[repr(C)]
pub struct Axis {
    length: f32,
    source: f32,
    microphone: f32,
    /// The logarithm of the reflection coefficient of each wall.
    near_wall: f32,
    far_wall: f32,
}

impl Axis {
    /// How far the image in the `cell`th copy of the room lies from the microphone, and the logarithm of its gain.
    fn image(&self, cell: i32) -> (f64, f32) {
        let (length, source) = (f64::from(self.length), f64::from(self.source));
        let within = if cell % 2 == 0 { source } else { length - source };
        let near = cell.div_euclid(2).abs();
        let far = cell.abs() - near;
        let offset = f64::from(cell) * length + within - f64::from(self.microphone);
        (offset, near as f32 * self.near_wall + far as f32 * self.far_wall)
    }
}

/// Adds a pulse at a fractional delay, as a sinc in a Hann window.
fn add_echo(delay: f64, amplitude: f32) {
    let centre = delay.round();
    let fraction = (delay - centre) as f32;
    let sine = (PI * fraction).sin();
    for tap in -SPREAD..=SPREAD {
        let Some(sample) = (centre as usize).checked_add_signed(tap).and_then(|i| RESPONSE.get(i)) else {
            continue;
        };
        let angle = PI * (tap as f32 - fraction);
        let sinc = if angle == 0.0 { 1.0 } else { (if tap % 2 == 0 { -sine } else { sine }) / angle };
        let window = 0.5 + 0.5 * (angle * const { 1.0 / (SPREAD as f32 + 0.5) }).cos();
        sample.as_atomic().fetch_add(amplitude * window * sinc, Relaxed);
    }
}

#[kernel(block_dim(256))]
pub fn room_echoes(rooms: &[[Axis; 3]], responses: &[DeviceCell<f32>], order: usize, samples_per_metre: f32) {
    let (t, room) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    for sample in RESPONSE.iter().skip(t).step_by(THREADS) {
        sample.store(0.0);
    }
    thread::sync_threads();

    let side = 2 * order + 1;
    for image in (t..side.pow(3)).step_by(THREADS) {
        let cells = [image % side, image / side % side, image / (side * side)];
        let (mut squared, mut log_gain) = (0.0, 0.0);
        for (axis, cell) in rooms[room].iter().zip(cells) {
            let (offset, loss) = axis.image(cell as i32 - order as i32);
            squared += offset * offset;
            log_gain += loss;
        }
        let distance = squared.sqrt();
        let delay = distance * f64::from(samples_per_metre);
        if delay < SAMPLES as f64 + SPREAD as f64 {
            add_echo(delay, log_gain.exp() / (4.0 * PI * distance as f32));
        }
    }
    thread::sync_threads();

    for (out, sample) in responses[room * SAMPLES..].iter().zip(RESPONSE.iter()).skip(t).step_by(THREADS) {
        out.store(sample.load());
    }
}
