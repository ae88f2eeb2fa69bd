//! How knotted ring polymers are, by Gauss's double integral over their segments, a block to each ring.

use std::f32::consts::PI;
use std::ops::Sub;

use bytemuck::{Pod, Zeroable};
use cuda_std::group::Block;
use cuda_std::prelude::*;

const BEADS: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Vector {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    fn direction(self) -> Self {
        let scale = self.dot(self).sqrt().recip();
        Self { x: scale * self.x, y: scale * self.y, z: scale * self.z }
    }
}

/// Half the signed area of a triangle on the unit sphere.
fn half_area(a: Vector, b: Vector, c: Vector) -> f32 {
    a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}

shared!(static RING: [Vector; BEADS]);

/// Gives each ring's writhe, its average crossing number, and its length.
#[kernel(block_dim(128))]
pub fn polymer_writhe(rings: &[[Vector; BEADS]], shapes: &[DeviceCell<[f32; 3]>]) {
    let (ring, i) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    RING[i].store(rings[ring][i]);
    thread::sync_threads();

    let bead = |ahead: usize| RING[(i + ahead) % BEADS].load();
    let (tail, head) = (bead(0), bead(1));
    let sight_lines = |to: Vector| ((to - tail).direction(), (to - head).direction());

    // Each segment takes those up to half way round, where two segments share each pair.
    let (mut writhe, mut crossings) = (0.0, 0.0);
    let (mut a, mut b) = sight_lines(bead(2));
    for apart in 2..=BEADS / 2 {
        let (d, c) = sight_lines(bead(apart + 1));
        let share = if apart == BEADS / 2 { 0.5 } else { 1.0 };
        let area = share * (half_area(a, b, c) + half_area(a, c, d));
        writhe += area;
        crossings += area.abs();
        (a, b) = (d, c);
    }

    let bond = head - tail;
    let totals = [writhe / PI, crossings / PI, bond.dot(bond).sqrt()].map(Block::sum);
    if i == 0 {
        shapes[ring].store(totals);
    }
}
