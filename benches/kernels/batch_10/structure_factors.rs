//! The X-ray structure factor of each reflection of a crystal, summed over its atoms and their symmetry mates.

use core::array;
use core::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const TILE: usize = 128;
const ELEMENTS: usize = 4;
const MATES: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Atom {
    /// In fractions of the cell.
    position: [f32; 3],
    b_factor: f32,
    occupancy: f32,
    element: u32,
}

#[repr(C)]
pub struct Reflection {
    miller: [f32; 3],
    /// The square of sin(theta) / lambda.
    s2: f32,
}

/// An element's scattering, as four Gaussians and a constant.
#[repr(C)]
pub struct FormFactor {
    heights: [f32; 4],
    widths: [f32; 4],
    constant: f32,
}

impl FormFactor {
    fn at(&self, s2: f32) -> f32 {
        self.heights.iter().zip(&self.widths).fold(self.constant, |sum, (a, b)| sum + a * (-b * s2).exp())
    }
}

#[repr(C)]
pub struct Symmetry {
    columns: [[f32; 3]; 3],
    shift: [f32; 3],
}

shared!(static ATOMS: [Atom; TILE]);

fn dot_plus(a: [f32; 3], b: [f32; 3], start: f32) -> f32 {
    a.into_iter().zip(b).fold(start, |sum, (a, b)| a.mul_add(b, sum))
}

#[kernel(block_dim(128))]
pub fn structure_factors(
    reflections: &[Reflection],
    atoms: &[Atom],
    elements: &[FormFactor],
    symmetries: &[Symmetry],
    mut factors: OutSlice<[f32; 2]>,
) {
    let t = thread::thread_idx_x() as usize;
    // A thread past the end still helps to load the tiles.
    let Reflection { miller, s2 } = reflections[thread::rank_in_grid().min(reflections.len() - 1)];
    let scattering: [f32; ELEMENTS] = array::from_fn(|element| elements[element].at(s2));
    let mates: [_; MATES] = array::from_fn(|mate| {
        let Symmetry { columns, shift } = symmetries[mate];
        (columns.map(|column| dot_plus(miller, column, 0.0)), dot_plus(miller, shift, 0.0))
    });

    let (mut real, mut imaginary) = (0.0, 0.0);
    for tile in atoms.chunks(TILE) {
        if let Some(&atom) = tile.get(t) {
            ATOMS[t].store(atom);
        }
        thread::sync_threads();
        for atom in ATOMS[..tile.len()].iter().map(DeviceCell::load) {
            let weight = atom.occupancy * scattering[atom.element as usize] * (-atom.b_factor * s2).exp();
            for (indices, offset) in mates {
                let turns = dot_plus(indices, atom.position, offset);
                let (sin, cos) = (TAU * (turns - turns.floor())).sin_cos();
                real += weight * cos;
                imaginary += weight * sin;
            }
        }
        thread::sync_threads();
    }
    if let Some((_, factor)) = factors.get_mut() {
        *factor = [real, imaginary];
    }
}
