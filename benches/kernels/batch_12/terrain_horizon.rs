//! The share of the sky's diffuse light that reaches each cell of an elevation model, from its horizon all round.

use std::f32::consts::FRAC_PI_2;
use std::iter::successors;

use cuda_std::prelude::*;

/// Each sample along a ray is this much farther than the last.
const GROWTH: f32 = 1.3;

struct Terrain<'a> {
    heights: &'a [f32],
    width: usize,
    height: usize,
}

impl Terrain<'_> {
    fn at(&self, x: usize, y: usize) -> f32 {
        self.heights[y * self.width + x]
    }

    /// Bilinear, and level beyond the edges.
    fn sample(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x.clamp(0.0, (self.width - 1) as f32), y.clamp(0.0, (self.height - 1) as f32));
        let (left, top) = ((x as usize).min(self.width - 2), (y as usize).min(self.height - 2));
        let (across, down) = (x - left as f32, y - top as f32);
        let along = |row| self.at(left, row) + across * (self.at(left + 1, row) - self.at(left, row));
        let (upper, lower) = (along(top), along(top + 1));
        upper + down * (lower - upper)
    }

    /// The rise over two cells, along x and y.
    fn rise(&self, x: usize, y: usize) -> (f32, f32) {
        (
            self.at((x + 1).min(self.width - 1), y) - self.at(x.saturating_sub(1), y),
            self.at(x, (y + 1).min(self.height - 1)) - self.at(x, y.saturating_sub(1)),
        )
    }
}

#[kernel]
pub fn terrain_horizon(
    heights: &[f32],
    bearings: &[[f32; 2]],
    sky_view: &[DeviceCell<f32>],
    width: usize,
    height: usize,
    cell_size: f32,
    reach: f32,
) {
    let x = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let y = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if x >= width || y >= height {
        return;
    }
    let terrain = Terrain { heights, width, height };
    let ground = terrain.at(x, y);
    let (rise_x, rise_y) = terrain.rise(x, y);
    let (slope_x, slope_y) = (rise_x / (2.0 * cell_size), rise_y / (2.0 * cell_size));

    let light = |&[dx, dy]: &[f32; 2]| {
        let slope = slope_x * dx + slope_y * dy;
        let tangent = successors(Some(1.0), |distance| Some(distance * GROWTH))
            .take_while(|&distance| distance < reach)
            .map(|distance| {
                let there = terrain.sample(x as f32 + distance * dx, y as f32 + distance * dy);
                (there - ground) / (distance * cell_size)
            })
            .fold(slope.max(0.0), f32::max);
        // Dozier and Frew's integral from the zenith down to the horizon.
        let sine_squared = (1.0 + tangent * tangent).recip();
        sine_squared - slope * (FRAC_PI_2 - tangent.atan() - tangent * sine_squared)
    };
    let total: f32 = bearings.iter().map(light).sum();
    let tilt = (1.0 + slope_x * slope_x + slope_y * slope_y).sqrt();
    sky_view[y * width + x].store(total / (tilt * bearings.len() as f32));
}
