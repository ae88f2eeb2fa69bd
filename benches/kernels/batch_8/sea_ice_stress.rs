//! One elastic-viscous-plastic relaxation of the stress in sea ice, on a curvilinear grid that wraps east to west.
//! A thread has one cell, with three stresses at each of its four corners, in twelve planes.

use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const STRENGTH: f32 = 27_500.0;
const DENSITY: f32 = 917.0;
/// One over the square of the yield ellipse's aspect ratio.
const ELLIPSE: f32 = 0.25;
const LEAST_RATE: f32 = 2e-9;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Ice {
    cover: f32,
    thickness: f32,
}

struct Strain {
    divergence: f32,
    tension: f32,
    shear: f32,
}

impl Strain {
    fn rate(&self) -> f32 {
        (self.divergence.powi(2) + ELLIPSE * (self.tension.powi(2) + self.shear.powi(2))).sqrt()
    }
}

/// Velocities are at the corners, and so are the lengths of the edges that run east and north from them.
#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel]
pub fn sea_ice_stress(
    ice: &[Ice],
    velocities: &[F32x2],
    edges: &[F32x2],
    old: &[f32],
    new: &[DeviceCell<f32>],
    width: usize,
    height: usize,
    dt: f32,
) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    let Some(&Ice { cover, thickness }) = GridView::new(ice, [height, width]).get([y, x]) else { return };
    let (old, new) = (GridView::new(old, [12, height, width]), GridView::new(new, [12, height, width]));
    if cover < 0.001 {
        for plane in 0..12 {
            new[[plane, y, x]].store(0.0);
        }
        return;
    }

    let velocities = GridView::new(velocities, [height + 1, width]);
    let edges = GridView::new(edges, [height + 1, width]);
    let (rows, columns) = ([y, y + 1], [x, if x + 1 == width { 0 } else { x + 1 }]);
    let flow = rows.map(|row| columns.map(|column| velocities[[row, column]]));
    let dx = rows.map(|row| edges[[row, x]].x);
    let dy = columns.map(|column| edges[[y, column]].y);
    let per_area = 4.0 / ((dx[0] + dx[1]) * (dy[0] + dy[1]));
    let (bend_x, bend_y) = ((dy[1] - dy[0]) * per_area, (dx[1] - dx[0]) * per_area);
    let (per_dx, per_dy) = (dx.map(f32::recip), dy.map(f32::recip));
    let strength = STRENGTH * thickness * (-20.0 * (1.0 - cover)).exp();
    let stiffness = dt * per_area / (DENSITY * thickness);

    for corner in 0..4 {
        let (j, i) = (corner / 2, corner % 2);
        let F32x2 { x: u, y: v } = flow[j][i];
        let along_x = (flow[j][1].x - flow[j][0].x) * per_dx[j] + bend_y * v;
        let along_y = (flow[1][i].y - flow[0][i].y) * per_dy[i] + bend_x * u;
        let across = (flow[1][i].x - flow[0][i].x) * per_dy[i] + (flow[j][1].y - flow[j][0].y) * per_dx[j];
        let strain = Strain {
            divergence: along_x + along_y,
            tension: along_x - along_y,
            shear: across - bend_y * u - bend_x * v,
        };
        let rate = strain.rate();
        let viscosity = strength / rate.max(LEAST_RATE);
        let relaxation = (viscosity * stiffness).sqrt().max(50.0).recip();
        let targets = [strain.divergence - rate, ELLIPSE * strain.tension, 0.5 * ELLIPSE * strain.shear];
        for (k, target) in targets.into_iter().enumerate() {
            let place = [3 * corner + k, y, x];
            new[place].store(old[place] + relaxation * (viscosity * target - old[place]));
        }
    }
}
