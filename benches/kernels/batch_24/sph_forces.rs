//! The acceleration and rate of compression of each particle of water, by smoothed-particle hydrodynamics on a cell list.

use core::array;
use core::f32::consts::PI;

use cuda_std::prelude::*;

const GRAVITY: f32 = 9.81;
const VISCOSITY: f32 = 0.05;
const DIFFUSION: f32 = 0.1;

type Vector = [f32; 3];

#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Particle {
    position: Vector,
    density: f32,
    velocity: Vector,
    pressure: f32,
}

#[repr(C, align(16))]
#[derive(Default)]
pub struct Rates {
    acceleration: Vector,
    compression: f32,
}

fn difference(a: Vector, b: Vector) -> Vector {
    array::from_fn(|i| a[i] - b[i])
}

fn dot(a: Vector, b: Vector) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The particles are sorted by cell, in a cube of `side` cells each way. A cell is as wide as the kernel's `reach`.
#[kernel(block_dim(128))]
pub fn sph_forces(
    particles: &[Particle],
    cell_starts: &[u32],
    mut rates: OutSlice<Rates>,
    side: usize,
    reach: f32,
    mass: f32,
    sound_speed: f32,
) {
    let Some((index, out)) = rates.get_mut() else { return };
    let own = particles[index];
    let (h, per_reach) = (0.5 * reach, 1.0 / reach);
    // The gradient of Wendland's kernel is this, times the offset and the cube of `1 - r / reach`.
    let steepness = -210.0 / PI * mass * per_reach.powi(5);
    let [xs, ys, zs] = own.position.map(|coordinate| {
        let cell = ((coordinate * per_reach) as usize).min(side - 1);
        cell.saturating_sub(1)..(cell + 2).min(side)
    });

    let mut sum = Rates::default();
    for z in zs {
        for y in ys.clone() {
            let row = (z * side + y) * side;
            let (first, last) = (cell_starts[row + xs.start], cell_starts[row + xs.end]);
            for other in &particles[first as usize..last as usize] {
                let offset = difference(own.position, other.position);
                let square = dot(offset, offset);
                if square >= reach * reach || square == 0.0 {
                    continue;
                }
                let gradient = steepness * (1.0 - square.sqrt() * per_reach).powi(3);
                let parting = dot(difference(own.velocity, other.velocity), offset);
                let damping = h * sound_speed / (square + 0.01 * h * h);
                let mut push = (own.pressure + other.pressure) / (own.density * other.density);
                if parting < 0.0 {
                    push -= 2.0 * VISCOSITY * damping * parting / (own.density + other.density);
                }
                for (acceleration, along) in sum.acceleration.iter_mut().zip(offset) {
                    *acceleration -= push * gradient * along;
                }
                let smoothing = 2.0 * DIFFUSION * damping * square * (own.density / other.density - 1.0);
                sum.compression += gradient * (parting + smoothing);
            }
        }
    }
    sum.acceleration[2] -= GRAVITY;
    *out = sum;
}
