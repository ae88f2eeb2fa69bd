//! The forward projection of list-mode PET with time of flight. A thread walks one event's line of response from
//! voxel to voxel, and weighs each by its share of a Gaussian. Lengths are in voxels.

use std::array;
use std::f32::consts::FRAC_1_SQRT_2;

use cuda_std::FloatExt;
use cuda_std::prelude::*;

#[repr(C, align(16))]
pub struct Event {
    crystals: [u16; 2],
    /// The likeliest place of the decay, from the middle of the line.
    offset: f32,
    sensitivity: f32,
    background: f32,
}

/// The walk along one axis.
struct Axis {
    voxel: usize,
    step: isize,
    next: f32,
    spacing: f32,
}

impl Axis {
    fn new(origin: f32, direction: f32, start: f32, size: usize) -> Self {
        let voxel = ((origin + start * direction) as usize).min(size - 1);
        if direction == 0.0 {
            return Self { voxel, step: 0, next: f32::INFINITY, spacing: 0.0 };
        }
        let (step, face) = if direction > 0.0 { (1, voxel + 1) } else { (-1, voxel) };
        Self { voxel, step, next: (face as f32 - origin) / direction, spacing: direction.recip().abs() }
    }

    /// Crosses the next face, unless it is the image's.
    fn advance(&mut self, size: usize) -> Option<()> {
        self.voxel = self.voxel.checked_add_signed(self.step).filter(|&voxel| voxel < size)?;
        self.next += self.spacing;
        Some(())
    }
}

fn project(image: GridView<f32, 3>, from: [f32; 3], to: [f32; 3], offset: f32, sigma: f32) -> f32 {
    let shape = image.shape();
    let chord: [f32; 3] = array::from_fn(|k| to[k] - from[k]);
    let length = chord.iter().map(|x| x * x).sum::<f32>().sqrt();
    let direction = chord.map(|x| x / length);
    let centre = 0.5 * length + offset;
    let (mut start, mut end) = (centre - 3.0 * sigma, centre + 3.0 * sigma);
    for k in (0..3).filter(|&k| direction[k] != 0.0) {
        let (near, far) = (-from[k] / direction[k], (shape[k] as f32 - from[k]) / direction[k]);
        start = start.max(near.min(far));
        end = end.min(near.max(far));
    }
    if start >= end {
        return 0.0;
    }

    let sharpness = FRAC_1_SQRT_2 / sigma;
    let share_before = |t: f32| 0.5 * ((t - centre) * sharpness).error_function();
    let [mut z, mut y, mut x] = array::from_fn(|k| Axis::new(from[k], direction[k], start, shape[k]));
    let (mut sum, mut behind) = (0.0, share_before(start));
    loop {
        let exit = x.next.min(y.next).min(z.next);
        let ahead = share_before(exit.min(end));
        sum += (ahead - behind) * image[[z.voxel, y.voxel, x.voxel]];
        behind = ahead;
        if exit >= end {
            return sum;
        }
        let moved = if exit == x.next {
            x.advance(shape[2])
        } else if exit == y.next {
            y.advance(shape[1])
        } else {
            z.advance(shape[0])
        };
        if moved.is_none() {
            return sum;
        }
    }
}

/// A crystal's position is `[z, y, x]`, with z inside the image.
#[kernel]
pub fn pet_projection(
    events: &[Event],
    crystals: &[[f32; 3]],
    activity: &[f32],
    mut expected: OutSlice<f32>,
    side: usize,
    slices: usize,
    sigma: f32,
) {
    let Some((i, expected)) = expected.get_mut() else { return };
    let event = &events[i];
    let [from, to] = event.crystals.map(|crystal| crystals[usize::from(crystal)]);
    let image = GridView::new(activity, [slices, side, side]);
    *expected = event.sensitivity * project(image, from, to, event.offset, sigma) + event.background;
}
