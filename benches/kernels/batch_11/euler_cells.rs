//! One explicit step of the compressible Euler equations on an unstructured mesh, with HLLC fluxes.

use std::array;

use cuda_std::prelude::*;

const GAMMA: f32 = 1.4;
const FACES: usize = 6;
const WALL: i32 = -1;
const FAR_FIELD: i32 = -2;

/// Density, three components of momentum, and energy.
type Conserved = [f32; 5];

#[repr(C, align(16))]
pub struct Face {
    /// The outward normal, times the area.
    area: [f32; 3],
    neighbour: i32,
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[derive(Clone, Copy)]
struct Gas {
    density: f32,
    velocity: [f32; 3],
    energy: f32,
    pressure: f32,
    sound: f32,
}

impl Gas {
    fn new(&[density, x, y, z, energy]: &Conserved) -> Self {
        let volume = density.recip();
        let velocity = [x, y, z].map(|momentum| momentum * volume);
        let pressure = (GAMMA - 1.0) * (energy - 0.5 * density * dot(velocity, velocity));
        Self { density, velocity, energy, pressure, sound: (GAMMA * pressure * volume).sqrt() }
    }

    fn mirrored(self, normal: [f32; 3]) -> Self {
        let speed = dot(self.velocity, normal);
        Self { velocity: array::from_fn(|k| self.velocity[k] - 2.0 * speed * normal[k]), ..self }
    }
}

fn hllc(left: Gas, right: Gas, normal: [f32; 3]) -> Conserved {
    let (u_left, u_right) = (dot(left.velocity, normal), dot(right.velocity, normal));
    let slow = (u_left - left.sound).min(u_right - right.sound);
    let fast = (u_left + left.sound).max(u_right + right.sound);
    let (m_left, m_right) = (left.density * (slow - u_left), right.density * (fast - u_right));
    let contact = (right.pressure - left.pressure + m_left * u_left - m_right * u_right) / (m_left - m_right);
    let (gas, u, wave, is_supersonic) =
        if contact >= 0.0 { (left, u_left, slow, slow >= 0.0) } else { (right, u_right, fast, fast <= 0.0) };

    // The state on the face.
    let (density, speed, pressure, energy) = if is_supersonic {
        (gas.density, u, gas.pressure, gas.energy)
    } else {
        let scale = (wave - contact).recip();
        let pressure = gas.pressure + gas.density * (wave - u) * (contact - u);
        let energy = (gas.energy * (wave - u) - gas.pressure * u + pressure * contact) * scale;
        (gas.density * (wave - u) * scale, contact, pressure, energy)
    };
    let mass = density * speed;
    let [x, y, z] =
        array::from_fn(|k| mass * (gas.velocity[k] + (speed - u) * normal[k]) + pressure * normal[k]);
    [mass, x, y, z, (energy + pressure) * speed]
}

/// `faces` holds every cell's first face, then every cell's second, and so on.
#[kernel]
pub fn euler_cells(
    cells: &[Conserved],
    faces: &[Face],
    volumes: &[f32],
    mut next: OutSlice<Conserved>,
    mach: f32,
    time_step: f32,
) {
    let Some((i, next)) = next.get_mut() else { return };
    let own = Gas::new(&cells[i]);
    let free_stream = [1.0, mach, 0.0, 0.0, 1.0 / (GAMMA * (GAMMA - 1.0)) + 0.5 * mach * mach];
    let mut outflow = [0.0; 5];
    for side in 0..FACES {
        let face = &faces[side * cells.len() + i];
        let area = dot(face.area, face.area).sqrt();
        let inverse = area.recip();
        let normal = face.area.map(|x| x * inverse);
        let other = match face.neighbour {
            WALL => own.mirrored(normal),
            FAR_FIELD => Gas::new(&free_stream),
            cell => Gas::new(&cells[cell as usize]),
        };
        for (sum, flux) in outflow.iter_mut().zip(hllc(own, other, normal)) {
            *sum += area * flux;
        }
    }
    let rate = time_step / volumes[i];
    *next = array::from_fn(|k| cells[i][k] - rate * outflow[k]);
}
