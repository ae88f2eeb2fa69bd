//! A step of the Landau-Lifshitz-Gilbert equation in a patterned magnetic film that carries a current.

use std::array::from_fn;

use cuda_std::prelude::*;

type Spin = [f32; 3];

/// The region where the film has been etched away.
const VACUUM: u8 = 0;

/// Each coupling is given as a field, in tesla.
#[repr(C)]
pub struct Region {
    exchange: f32,
    chirality: f32,
    anisotropy: f32,
    damping: f32,
    spin_hall: f32,
}

fn cross(a: Spin, b: Spin) -> Spin {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `dt` includes the gyromagnetic ratio.
#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel(block_dim(32, 8))]
pub fn skyrmion_film(
    spins: &[Spin],
    map: &[u8],
    regions: &[Region],
    next: &[DeviceCell<Spin>],
    width: usize,
    height: usize,
    applied: f32,
    dt: f32,
) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x >= width || y >= height {
        return;
    }
    let cell = y * width + x;
    if map[cell] == VACUUM {
        next[cell].store([0.0; 3]);
        return;
    }
    let (m, region) = (spins[cell], &regions[usize::from(map[cell])]);

    // Beyond an edge, the film seems to go on unchanged.
    let neighbour = |dx: isize, dy: isize| {
        let x = x.checked_add_signed(dx).filter(|&x| x < width)?;
        let y = y.checked_add_signed(dy).filter(|&y| y < height)?;
        (map[y * width + x] != VACUUM).then(|| spins[y * width + x])
    };
    let [west, east, south, north] =
        [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(dx, dy)| neighbour(dx, dy).unwrap_or(m));

    let twist = [east[2] - west[2], north[2] - south[2], west[0] - east[0] + south[1] - north[1]];
    let mut field: Spin = from_fn(|i| {
        region.exchange * (west[i] + east[i] + south[i] + north[i] - 4.0 * m[i]) + region.chirality * twist[i]
    });
    field[2] += applied + region.anisotropy * m[2];
    // The current injects spins along y.
    field[0] -= region.spin_hall * m[2];
    field[2] += region.spin_hall * m[0];

    let precession = cross(m, field);
    let relaxation = cross(m, precession);
    let rate = dt / (1.0 + region.damping * region.damping);
    let moved: Spin = from_fn(|i| m[i] - rate * (precession[i] + region.damping * relaxation[i]));
    let scale = moved.iter().map(|c| c * c).sum::<f32>().sqrt().recip();
    next[cell].store(moved.map(|c| scale * c));
}
