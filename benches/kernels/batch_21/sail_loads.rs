//! The pressure across a section of a jib and a mainsail by the lumped-vortex method, a block to each trim.

use std::f32::consts::TAU;

use cuda_std::prelude::*;

const PER_SAIL: usize = 24;
const PANELS: usize = 2 * PER_SAIL;
const COLUMNS: usize = 16;
const ROWS: usize = 8;

/// The wind blows along x at unit speed.
#[repr(C)]
pub struct Sail {
    luff: [f32; 2],
    chord: f32,
    angle: f32,
    camber: f32,
    /// How far forward of the middle the sail is deepest.
    draft: f32,
}

impl Sail {
    fn point(&self, edge: usize) -> [f32; 2] {
        let along = edge as f32 / PER_SAIL as f32;
        let depth = 4.0 * self.camber * along * (1.0 - along) * (1.0 + self.draft * (1.0 - 2.0 * along));
        let (sin, cos) = self.angle.sin_cos();
        let [x, y] = self.luff;
        [x + self.chord * (along * cos + depth * sin), y + self.chord * (depth * cos - along * sin)]
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Panel {
    vortex: [f32; 2],
    control: [f32; 2],
    normal: [f32; 2],
    length: f32,
}

shared! {
    static SHAPE: [Panel; PANELS];
    static SYSTEM: [[f32; PANELS + 1]; PANELS];
}

#[kernel(block_dim(16, 8))]
pub fn sail_loads(trims: &[[Sail; 2]], pressures: &[DeviceCell<[f32; PANELS]>]) {
    let trim = thread::block_idx_x() as usize;
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let t = ty * COLUMNS + tx;
    if t < PANELS {
        let sail = &trims[trim][t / PER_SAIL];
        let ([x, y], [end_x, end_y]) = (sail.point(t % PER_SAIL), sail.point(t % PER_SAIL + 1));
        let (dx, dy) = (end_x - x, end_y - y);
        let length = (dx * dx + dy * dy).sqrt();
        let at = |share: f32| [x + share * dx, y + share * dy];
        let normal = [-dy / length, dx / length];
        SHAPE[t].store(Panel { vortex: at(0.25), control: at(0.75), normal, length });
        SYSTEM[t][PANELS].store(-normal[0]);
    }
    thread::sync_threads();

    for row in (ty..PANELS).step_by(ROWS) {
        let Panel { control, normal, .. } = SHAPE[row].load();
        for column in (tx..PANELS).step_by(COLUMNS) {
            let vortex = SHAPE[column].load().vortex;
            let (dx, dy) = (control[0] - vortex[0], control[1] - vortex[1]);
            SYSTEM[row][column].store((dy * normal[0] - dx * normal[1]) / (TAU * (dx * dx + dy * dy)));
        }
    }
    thread::sync_threads();

    // Gauss-Jordan elimination. A panel's own vortex is as near as any, so there is no need to swap rows.
    for (k, pivot_row) in SYSTEM.iter().enumerate() {
        let inverse = pivot_row[k].load().recip();
        for row in (ty..PANELS).step_by(ROWS).filter(|&row| row != k) {
            let factor = SYSTEM[row][k].load() * inverse;
            for column in (k + 1 + tx..=PANELS).step_by(COLUMNS) {
                let cell = &SYSTEM[row][column];
                cell.store(cell.load() - factor * pivot_row[column].load());
            }
        }
        thread::sync_threads();
    }

    if t < PANELS {
        let circulation = SYSTEM[t][PANELS].load() / SYSTEM[t][t].load();
        pressures[trim][t].store(2.0 * circulation / SHAPE[t].load().length);
    }
}
