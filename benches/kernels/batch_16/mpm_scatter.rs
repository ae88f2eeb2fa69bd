//! The particle-to-grid step of the material point method, a block to each tile of 4 x 4 x 4 cells.

use std::array::from_fn;
use std::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const THREADS: usize = 128;
/// Nodes along a side that a tile's particles can reach.
const SIDE: usize = 6;
const NODES: usize = SIDE * SIDE * SIDE;

type Matrix = [[f32; 3]; 3];

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Material {
    Water,
    Jelly,
}

/// Lengths are in cells, from the tile's first node.
#[repr(C)]
pub struct Particle {
    position: [f32; 3],
    mass: f32,
    velocity: [f32; 3],
    material: Material,
    affine: Matrix,
    deformation: Matrix,
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn determinant([a, b, c]: Matrix) -> f32 {
    dot(a, [b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]])
}

impl Particle {
    /// Kirchhoff's stress, of a fluid that resists only compression or of a neo-Hookean solid.
    fn stress(&self, shear: f32, bulk: f32) -> Matrix {
        let (f, volume) = (self.deformation, determinant(self.deformation));
        let (mut stress, pressure) = match self.material {
            Material::Water => ([[0.0; 3]; 3], bulk * volume * (1.0 - volume).max(0.0)),
            Material::Jelly => (f.map(|a| f.map(|b| shear * dot(a, b))), shear - bulk * volume.ln()),
        };
        for (i, row) in stress.iter_mut().enumerate() {
            row[i] -= pressure;
        }
        stress
    }
}

// Three planes of momentum, and one of mass.
shared!(static GRID: [[f32; NODES]; 4]);

#[kernel(block_dim(128))]
pub fn mpm_scatter(
    particles: &[Particle],
    starts: &[u32],
    nodes: &[DeviceCell<[f32; 4]>],
    dt: f32,
    shear: f32,
    bulk: f32,
) {
    let (tile, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    for node in (t..NODES).step_by(THREADS) {
        GRID.iter().for_each(|plane| plane[node].store(0.0));
    }
    thread::sync_threads();

    for particle in
        particles[starts[tile] as usize..starts[tile + 1] as usize].iter().skip(t).step_by(THREADS)
    {
        let (stress, mass) = (particle.stress(shear, bulk), particle.mass);
        // A particle has an eighth of a cell.
        let affine: Matrix = from_fn(|i| from_fn(|j| mass * particle.affine[i][j] - 0.5 * dt * stress[i][j]));
        let base = particle.position.map(|x| (x - 0.5) as usize);
        let within: [f32; 3] = from_fn(|axis| particle.position[axis] - base[axis] as f32);
        let [wx, wy, wz] =
            within.map(|x| [0.5 * (1.5 - x).powi(2), 0.75 - (x - 1.0).powi(2), 0.5 * (x - 0.5).powi(2)]);
        for (k, wz) in wz.iter().enumerate() {
            for (j, wy) in wy.iter().enumerate() {
                for (i, wx) in wx.iter().enumerate() {
                    let node = ((base[2] + k) * SIDE + base[1] + j) * SIDE + base[0] + i;
                    let arm = [i as f32 - within[0], j as f32 - within[1], k as f32 - within[2]];
                    let [x, y, z] = from_fn(|axis| mass * particle.velocity[axis] + dot(affine[axis], arm));
                    for (plane, amount) in GRID.iter().zip([x, y, z, mass]) {
                        plane[node].as_atomic().fetch_add(wz * wy * wx * amount, Relaxed);
                    }
                }
            }
        }
    }
    thread::sync_threads();

    for node in (t..NODES).step_by(THREADS) {
        nodes[tile * NODES + node].store(from_fn(|plane| GRID[plane][node].load()));
    }
}
