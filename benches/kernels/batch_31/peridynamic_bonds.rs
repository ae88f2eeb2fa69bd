//! The force on each point of cracking concrete, and its damage, by bond-based peridynamics. A bond is elastic up to a
//! stretch, and then softens until it carries nothing.

use core::array;

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const NO_BOND: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Phase {
    Mortar,
    Aggregate,
    Steel,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Point {
    position: [f32; 3],
    phase: Phase,
}

struct Law {
    stiffness: f32,
    softens_at: f32,
    breaks_at: f32,
}

impl Law {
    fn between(a: Phase, b: Phase) -> Self {
        match (a, b) {
            (Phase::Mortar, Phase::Mortar) => Self { stiffness: 25.0, softens_at: 1.5e-4, breaks_at: 1.2e-3 },
            (Phase::Aggregate, Phase::Aggregate) => {
                Self { stiffness: 60.0, softens_at: 3e-4, breaks_at: 9e-4 }
            }
            (Phase::Steel, Phase::Steel) => Self { stiffness: 200.0, softens_at: 2.5e-3, breaks_at: 0.1 },
            _ => Self { stiffness: 18.0, softens_at: 1e-4, breaks_at: 6e-4 },
        }
    }

    /// The share of its stiffness that a bond has left.
    fn integrity(&self, stretch: f32) -> f32 {
        if stretch <= self.softens_at {
            1.0
        } else if stretch < self.breaks_at {
            self.softens_at * (self.breaks_at - stretch) / (stretch * (self.breaks_at - self.softens_at))
        } else {
            0.0
        }
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `families` has a column of neighbours for each point. Lengths are in lattice spacings.
#[kernel]
pub fn peridynamic_bonds(
    points: &[Point],
    shifts: &[F32x4],
    families: &[u32],
    mut results: OutSlice<F32x4>,
    horizon: f32,
) {
    let Some((i, result)) = results.get_mut() else { return };
    let (here, shift) = (points[i], shifts[i].to_array());
    let mut force = [0.0f32; 3];
    let (mut volume, mut intact) = (0.0, 0.0);
    for &j in families[i..].iter().step_by(points.len()).take_while(|&&j| j != NO_BOND) {
        let (other, other_shift) = (points[j as usize], shifts[j as usize].to_array());
        let bond = array::from_fn(|k| other.position[k] - here.position[k]);
        let change = array::from_fn(|k| other_shift[k] - shift[k]);
        let deformed = array::from_fn(|k| bond[k] + change[k]);
        let (rest, length) = (dot(bond, bond).sqrt(), dot(deformed, deformed).sqrt());
        // The difference of the lengths' squares does not cancel as theirs does.
        let stretch = (2.0 * dot(bond, change) + dot(change, change)) / (rest * (length + rest));

        let law = Law::between(here.phase, other.phase);
        let share = (horizon + 0.5 - rest).min(1.0);
        let carrying = share * law.integrity(stretch);
        let pull = law.stiffness * carrying * stretch / length;
        for (force, along) in force.iter_mut().zip(deformed) {
            *force += pull * along;
        }
        volume += share;
        intact += carrying;
    }
    *result = F32x4::new(force[0], force[1], force[2], 1.0 - intact / volume);
}
