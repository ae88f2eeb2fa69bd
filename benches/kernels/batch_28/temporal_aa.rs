//! Temporal anti-aliasing: each pixel reprojects the last frame with a Catmull-Rom filter, clips it to the colours around
//! it, and blends it in.

use std::array;

use cuda_std::prelude::*;
use cuda_std::vector::{F32x2, F32x4};

/// The half-width of the clipping box, in standard deviations.
const SPREAD: f32 = 1.25;

type Colour = [f32; 3];

fn to_ycocg(F32x4 { x: r, y: g, z: b, .. }: F32x4) -> Colour {
    [0.25 * r + 0.5 * g + 0.25 * b, 0.5 * (r - b), 0.5 * g - 0.25 * (r + b)]
}

fn catmull_rom(t: f32) -> [f32; 4] {
    [
        t * (-0.5 + t * (1.0 - 0.5 * t)),
        1.0 + t * t * (-2.5 + 1.5 * t),
        t * (0.5 + t * (2.0 - 1.5 * t)),
        t * t * (-0.5 + 0.5 * t),
    ]
}

/// `at + by`, kept inside `0..size`.
fn shifted(at: usize, by: isize, size: usize) -> usize {
    at.saturating_add_signed(by).min(size - 1)
}

/// The colour at a point between pixels; `None` off the screen.
fn resample(image: GridView<F32x4>, x: f32, y: f32) -> Option<Colour> {
    let [height, width] = image.shape();
    if !(0.0..width as f32).contains(&x) || !(0.0..height as f32).contains(&y) {
        return None;
    }
    let mut sum = [0.0; 3];
    for (dy, down) in (-1..).zip(catmull_rom(y.fract())) {
        for (dx, across) in (-1..).zip(catmull_rom(x.fract())) {
            let texel = image[[shifted(y as usize, dy, height), shifted(x as usize, dx, width)]];
            for (total, channel) in sum.iter_mut().zip(texel.to_array()) {
                *total += down * across * channel;
            }
        }
    }
    Some(to_ycocg(F32x4::new(sum[0], sum[1], sum[2], 0.0)))
}

/// `frame` has the depth in its fourth lane.
#[kernel]
pub fn temporal_aa(
    frame: &[F32x4],
    history: &[F32x4],
    motion: &[F32x2],
    output: &[DeviceCell<F32x4>],
    width: usize,
    height: usize,
    feedback: f32,
) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x >= width || y >= height {
        return;
    }
    let frame = GridView::new(frame, [height, width]);

    let (mut sum, mut squares) = ([0.0; 3], [0.0; 3]);
    let (mut nearest, mut least_depth) = (0, f32::INFINITY);
    for dy in -1..=1 {
        for dx in -1..=1 {
            let (row, column) = (shifted(y, dy, height), shifted(x, dx, width));
            let texel = frame[[row, column]];
            for (c, channel) in to_ycocg(texel).into_iter().enumerate() {
                sum[c] += channel;
                squares[c] += channel * channel;
            }
            if texel.w < least_depth {
                (nearest, least_depth) = (row * width + column, texel.w);
            }
        }
    }

    let centre = frame[[y, x]];
    let mut colour = to_ycocg(centre);
    let velocity = motion[nearest];
    let history = GridView::new(history, [height, width]);
    if let Some(past) = resample(history, x as f32 - velocity.x, y as f32 - velocity.y) {
        let mean = sum.map(|total| total * (1.0 / 9.0));
        let excess = (0..3).fold(1.0f32, |most, c| {
            let deviation = (squares[c] * (1.0 / 9.0) - mean[c] * mean[c]).max(1e-4).sqrt();
            most.max((past[c] - mean[c]).abs() / (SPREAD * deviation))
        });
        let clipped: Colour = array::from_fn(|c| mean[c] + (past[c] - mean[c]) / excess);
        // Bright samples count for less, against flicker.
        let (old, new) = (feedback / (1.0 + clipped[0]), (1.0 - feedback) / (1.0 + colour[0]));
        let share = old / (old + new);
        colour = array::from_fn(|c| colour[c] + share * (clipped[c] - colour[c]));
    }
    let [luma, orange, green] = colour;
    output[y * width + x].store(F32x4::new(
        luma + orange - green,
        luma + green,
        luma - orange - green,
        centre.w,
    ));
}
