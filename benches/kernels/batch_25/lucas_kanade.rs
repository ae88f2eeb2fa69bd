//! Tracks points from one video frame to the next by pyramidal Lucas-Kanade optical flow, a warp to a point.

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const WINDOW: usize = 16;
const EACH: usize = WINDOW * WINDOW / 32;
const ITERATIONS: usize = 6;

/// Where a level lies in a pyramid. The finest comes first.
#[repr(C)]
pub struct Level {
    start: u32,
    width: u32,
    height: u32,
    scale: f32,
}

struct Image<'a> {
    pixels: &'a [u8],
    width: usize,
    height: usize,
}

impl<'a> Image<'a> {
    fn new(pyramid: &'a [u8], level: &Level) -> Self {
        let (width, height) = (level.width as usize, level.height as usize);
        Self { pixels: &pyramid[level.start as usize..][..width * height], width, height }
    }

    /// The brightness between pixels, with the border repeated.
    fn sample(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x.clamp(0.0, (self.width - 1) as f32), y.clamp(0.0, (self.height - 1) as f32));
        let (column, row) = ((x as usize).min(self.width - 2), (y as usize).min(self.height - 2));
        let (u, v) = (x - column as f32, y - row as f32);
        let at =
            |down: usize, right: usize| f32::from(self.pixels[(row + down) * self.width + column + right]);
        let upper = at(0, 0) + u * (at(0, 1) - at(0, 0));
        let lower = at(1, 0) + u * (at(1, 1) - at(1, 0));
        upper + v * (lower - upper)
    }
}

/// A pixel of the window in the earlier frame.
struct Texel {
    value: f32,
    dx: f32,
    dy: f32,
}

#[kernel(block_dim(128))]
pub fn lucas_kanade(
    earlier: &[u8],
    later: &[u8],
    levels: &[Level],
    points: &[F32x2],
    tracked: &[DeviceCell<F32x2>],
) {
    let (index, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() as usize % 32);
    let Some(point) = points.get(index) else { return };
    let radius = (WINDOW - 1) as f32 / 2.0;

    let (mut flow_x, mut flow_y) = (0.0, 0.0);
    for level in levels.iter().rev() {
        let (before, after) = (Image::new(earlier, level), Image::new(later, level));
        let x = point.x * level.scale + ((lane % WINDOW) as f32 - radius);
        let top = point.y * level.scale + ((lane / WINDOW) as f32 - radius);
        let patch: [Texel; EACH] = array::from_fn(|k| {
            let y = top + (2 * k) as f32;
            Texel {
                value: before.sample(x, y),
                dx: 0.5 * (before.sample(x + 1.0, y) - before.sample(x - 1.0, y)),
                dy: 0.5 * (before.sample(x, y + 1.0) - before.sample(x, y - 1.0)),
            }
        });
        let xx = Warp::sum(patch.iter().map(|it| it.dx * it.dx).sum::<f32>());
        let xy = Warp::sum(patch.iter().map(|it| it.dx * it.dy).sum::<f32>());
        let yy = Warp::sum(patch.iter().map(|it| it.dy * it.dy).sum::<f32>());
        let determinant = xx * yy - xy * xy;

        flow_x *= 2.0;
        flow_y *= 2.0;
        if determinant < 1.0 {
            continue;
        }
        let inverse = 1.0 / determinant;
        for _ in 0..ITERATIONS {
            let (mut along_x, mut along_y) = (0.0, 0.0);
            for (k, texel) in patch.iter().enumerate() {
                let error = texel.value - after.sample(x + flow_x, top + (2 * k) as f32 + flow_y);
                along_x += error * texel.dx;
                along_y += error * texel.dy;
            }
            let (along_x, along_y) = (Warp::sum(along_x), Warp::sum(along_y));
            flow_x += (yy * along_x - xy * along_y) * inverse;
            flow_y += (xx * along_y - xy * along_x) * inverse;
        }
    }
    if lane == 0 {
        tracked[index].store(F32x2::new(point.x + flow_x, point.y + flow_y));
    }
}
