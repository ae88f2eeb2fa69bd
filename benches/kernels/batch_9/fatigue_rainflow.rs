//! Fatigue of a shell under measured loads: rainflow counting and Miner's rule on the critical plane.
//! Sixteen threads take the planes of one node.

use cuda_std::FloatExt;
use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const PLANES: usize = 16;
const OPEN: usize = 32;

/// The plane stress from one unit of a load.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stress {
    xx: f32,
    yy: f32,
    xy: f32,
}

struct Material {
    ultimate: f32,
    strength: f32,
    exponent: f32,
}

impl Material {
    /// The damage of a cycle between two stresses, by Basquin's law with Goodman's correction.
    fn damage(&self, from: f32, to: f32) -> f32 {
        let (amplitude, mean) = (0.5 * (to - from).abs(), 0.5 * (to + from));
        let margin = (1.0 - mean / self.ultimate).clamp(0.1, 1.0);
        (amplitude / (margin * self.strength)).powf(self.exponent)
    }
}

/// The reversals that no cycle has closed yet, and the damage of the others.
struct Rainflow {
    open: [f32; OPEN],
    len: usize,
    damage: f32,
}

impl Rainflow {
    fn reverse_at(&mut self, stress: f32, material: &Material) {
        // The four-point rule.
        while let [.., a, b, c] = self.open[..self.len] {
            let inner = (b - c).abs();
            if inner > (a - b).abs() || inner > (c - stress).abs() {
                break;
            }
            self.damage += material.damage(b, c);
            self.len -= 2;
        }
        if self.len == OPEN {
            // With no room left, the newest pair counts as closed.
            self.len -= 2;
            self.damage += material.damage(self.open[OPEN - 2], self.open[OPEN - 1]);
        }
        self.open[self.len] = stress;
        self.len += 1;
    }

    /// What stays open counts as half cycles.
    fn total(&self, material: &Material) -> f32 {
        let residue: f32 =
            self.open[..self.len].windows(2).map(|pair| material.damage(pair[0], pair[1])).sum();
        self.damage + 0.5 * residue
    }
}

/// Gives each node the decimal logarithm of how often it survives the history.
#[kernel(block_dim(128))]
pub fn fatigue_rainflow(
    nodes: &[[Stress; 4]],
    history: &[F32x4],
    lives: &[DeviceCell<f32>],
    ultimate: f32,
    strength: f32,
    exponent: f32,
) {
    let material = Material { ultimate, strength, exponent };
    let (node, plane) = (thread::rank_in_grid() / PLANES, thread::rank_in_grid() % PLANES);
    let Some(units) = nodes.get(node) else { return };
    let (sin, cos) = (plane as f32 / PLANES as f32).sincospi();
    let normal = units.map(|unit| unit.xx * cos * cos + unit.yy * sin * sin + 2.0 * unit.xy * sin * cos);

    // The part starts unloaded.
    let mut rainflow = Rainflow { open: [0.0; OPEN], len: 1, damage: 0.0 };
    let (mut last, mut trend) = (0.0, 0.0);
    for loads in history {
        let stress: f32 = normal.iter().zip(loads.to_array()).map(|(unit, load)| unit * load).sum();
        let change = stress - last;
        if change * trend < 0.0 {
            rainflow.reverse_at(last, &material);
        }
        if change != 0.0 {
            trend = change;
        }
        last = stress;
    }
    rainflow.reverse_at(last, &material);

    let mut worst = rainflow.total(&material);
    for bit in [8, 4, 2, 1] {
        worst = worst.max(Warp::shuffle_xor(worst, bit));
    }
    if plane == 0 {
        lives[node].store(-worst.max(1e-20).log10());
    }
}
