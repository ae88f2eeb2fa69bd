//! One pass of a wildfire's arrival times. Each cell gets an elliptical rate of spread from its fuel, wind and slope,
//! and each block relaxes its tile until nothing changes.

use core::f32::consts::SQRT_2;

use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const WIDE: usize = 32;
const HIGH: usize = 8;
/// The minutes that are simulated, and the time of a cell that the fire has not reached.
const HORIZON: f32 = 720.0;
const NEIGHBOURS: [(isize, isize); 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

shared!(static TIMES: [[f32; WIDE + 2]; HIGH + 2]);

/// The coefficients of Rothermel's model.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fuel {
    dry_rate: f32,
    extinction: f32,
    wind_factor: f32,
    wind_exponent: f32,
    slope_factor: f32,
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Ground {
    decimetres: u16,
    fuel: u8,
    moisture_percent: u8,
}

impl Fuel {
    /// The minutes that the fire takes to come from each neighbour; `None` if the cell cannot burn.
    fn crossings(&self, moisture: f32, wind: F32x2, slope: (f32, f32), spacing: f32) -> Option<[f32; 8]> {
        if moisture >= self.extinction {
            return None;
        }
        let wet = moisture / self.extinction;
        let calm_rate = self.dry_rate * (1.0 + wet * (-2.59 + wet * (5.11 - 3.52 * wet)));
        let by_wind = self.wind_factor * wind.x.hypot(wind.y).max(1e-3).powf(self.wind_exponent - 1.0);
        let by_slope = self.slope_factor * slope.0.hypot(slope.1);
        let push = (by_wind * wind.x + by_slope * slope.0, by_wind * wind.y + by_slope * slope.1);
        let strength = push.0.hypot(push.1).max(1e-3);

        let stretch = (1.1 + 0.1 * strength).min(3.0);
        let eccentricity = (stretch * stretch - 1.0).sqrt() / stretch;
        let pace = spacing / (calm_rate * (1.0 + strength) * (1.0 - eccentricity));
        let lean = eccentricity / strength;
        Some(NEIGHBOURS.map(|(dx, dy)| {
            let distance = if dx != 0 && dy != 0 { SQRT_2 } else { 1.0 };
            pace * (distance + lean * (dx as f32 * push.0 + dy as f32 * push.1))
        }))
    }
}

#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel(block_dim(32, 8))]
pub fn wildfire_front(
    ground: &[Ground],
    winds: &[F32x2],
    fuels: &[Fuel],
    before: &[f32],
    after: &[DeviceCell<f32>],
    width: usize,
    height: usize,
    spacing: f32,
) {
    let (ground, before) = (GridView::new(ground, [height, width]), GridView::new(before, [height, width]));
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (left, top) = (thread::block_idx_x() as usize * WIDE, thread::block_idx_y() as usize * HIGH);
    for k in (ty * WIDE + tx..(WIDE + 2) * (HIGH + 2)).step_by(WIDE * HIGH) {
        let (row, column) = (k / (WIDE + 2), k % (WIDE + 2));
        let time = before.get([(top + row).wrapping_sub(1), (left + column).wrapping_sub(1)]);
        TIMES[row][column].store(time.copied().unwrap_or(HORIZON));
    }

    let (x, y) = (left + tx, top + ty);
    let crossings = ground.get([y, x]).and_then(|cell| {
        let level = |y: usize, x: usize| f32::from(ground[[y.min(height - 1), x.min(width - 1)]].decimetres);
        let per_run = 0.05 / spacing;
        let slope = (
            (level(y, x + 1) - level(y, x.saturating_sub(1))) * per_run,
            (level(y + 1, x) - level(y.saturating_sub(1), x)) * per_run,
        );
        let moisture = f32::from(cell.moisture_percent);
        fuels[usize::from(cell.fuel)].crossings(moisture, winds[y * width + x], slope, spacing)
    });
    let crossings = crossings.unwrap_or([HORIZON; 8]);
    thread::sync_threads();

    let own = &TIMES[ty + 1][tx + 1];
    let mut time = own.load();
    loop {
        let from = |(&(dx, dy), crossing): (&(isize, isize), f32)| {
            TIMES[(ty + 1).wrapping_add_signed(dy)][(tx + 1).wrapping_add_signed(dx)].load() + crossing
        };
        let soonest = NEIGHBOURS.iter().zip(crossings).map(from).fold(time, f32::min);
        if thread::sync_threads_or(u32::from(soonest < time)) == 0 {
            break;
        }
        time = soonest;
        own.store(time);
        thread::sync_threads();
    }
    if x < width && y < height {
        after[y * width + x].store(time);
    }
}
