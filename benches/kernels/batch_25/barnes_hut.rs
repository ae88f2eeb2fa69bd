//! The gravity on each star of a cluster, by a stackless walk of a Barnes-Hut octree with quadrupole moments.

use core::array;

use cuda_std::FloatExt;
use cuda_std::prelude::*;

type Vector = [f32; 3];

#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Body {
    position: Vector,
    mass: f32,
}

/// A cell of the tree. Cells are in depth-first order, so its first child follows it.
#[repr(C, align(16))]
pub struct Cell {
    centre: Body,
    /// The square of the distance within which it must be opened.
    opening: f32,
    /// The next cell that is not inside it.
    next: u32,
    /// The bodies of a leaf. Any other cell has none.
    first: u32,
    count: u32,
}

/// A cell's traceless quadrupole moment, by rows.
#[repr(C, align(16))]
pub struct Quadrupole([Vector; 3]);

#[repr(C, align(16))]
#[derive(Default)]
pub struct Field {
    acceleration: Vector,
    potential: f32,
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Field {
    fn add_point(&mut self, mass: f32, offset: Vector, square: f32) {
        let inverse = square.rsqrt();
        let pull = mass * inverse * (inverse * inverse);
        for (sum, along) in self.acceleration.iter_mut().zip(offset) {
            *sum += pull * along;
        }
        self.potential -= mass * inverse;
    }

    fn add_cell(&mut self, mass: f32, moment: &Quadrupole, offset: Vector, square: f32) {
        let inverse = square.rsqrt();
        let second = inverse * inverse;
        let fifth = second * second * inverse;
        let turned = moment.0.map(|row| dot(row, offset));
        let shape = dot(turned, offset) * fifth;
        let pull = (mass * inverse + 2.5 * shape) * second;
        for (axis, sum) in self.acceleration.iter_mut().enumerate() {
            *sum += pull * offset[axis] - fifth * turned[axis];
        }
        self.potential -= mass * inverse + 0.5 * shape;
    }
}

#[kernel(block_dim(128))]
pub fn barnes_hut(
    bodies: &[Body],
    cells: &[Cell],
    moments: &[Quadrupole],
    mut fields: OutSlice<Field>,
    softening: f32,
) {
    let Some((i, output)) = fields.get_mut() else { return };
    let own = bodies[i];
    // The sum is fused by hand, so that every compiler opens the same cells.
    let separation = |other: &Body| {
        let offset: Vector = array::from_fn(|axis| other.position[axis] - own.position[axis]);
        (offset, offset.iter().fold(softening, |sum, &along| along.mul_add(along, sum)))
    };

    let mut field = Field::default();
    let mut at = 0;
    while let Some(cell) = cells.get(at) {
        let (offset, square) = separation(&cell.centre);
        if square > cell.opening {
            field.add_cell(cell.centre.mass, &moments[at], offset, square);
            at = cell.next as usize;
        } else {
            for body in &bodies[cell.first as usize..][..cell.count as usize] {
                let (offset, square) = separation(body);
                field.add_point(body.mass, offset, square);
            }
            at += 1;
        }
    }
    // The walk met the star itself too.
    field.potential += own.mass * softening.rsqrt();
    *output = field;
}
