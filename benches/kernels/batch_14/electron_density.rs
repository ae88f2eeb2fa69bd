//! A molecule's electron density on a cubic grid, from orbitals over contracted Gaussian shells.

use cuda_std::prelude::*;

const ORBITALS: usize = 20;
/// A shell is skipped where its widest Gaussian has decayed by this exponent.
const CUTOFF: f32 = 24.0;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Momentum {
    S,
    P,
    D,
}

#[repr(C)]
pub struct Shell {
    centre: [f32; 3],
    least_exponent: f32,
    momentum: Momentum,
    first_primitive: u32,
    primitives: u32,
    first_function: u32,
}

#[repr(C)]
pub struct Primitive {
    exponent: f32,
    weight: f32,
}

/// Adds a shell's basis functions to each orbital.
fn accumulate(
    orbitals: &mut [f32; ORBITALS],
    coefficients: &[[f32; ORBITALS]],
    radial: f32,
    angular: &[f32],
) {
    for (function, factor) in angular.iter().enumerate() {
        let value = radial * factor;
        for (orbital, coefficient) in orbitals.iter_mut().zip(&coefficients[function]) {
            *orbital += coefficient * value;
        }
    }
}

#[kernel]
pub fn electron_density(
    shells: &[Shell],
    primitives: &[Primitive],
    coefficients: &[[f32; ORBITALS]],
    occupations: &[f32],
    mut densities: OutSlice<f32>,
    side: usize,
    spacing: f32,
) {
    let Some((i, density)) = densities.get_mut() else { return };
    let point =
        [i % side, i / side % side, i / side / side].map(|k| (k as f32 - 0.5 * side as f32) * spacing);

    let mut orbitals = [0.0; ORBITALS];
    for shell in shells {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - shell.centre[axis]);
        let r2 = x * x + y * y + z * z;
        if shell.least_exponent * r2 > CUTOFF {
            continue;
        }
        let contraction = &primitives[shell.first_primitive as usize..][..shell.primitives as usize];
        let radial = contraction.iter().map(|p| p.weight * (-p.exponent * r2).exp()).sum();
        let rows = &coefficients[shell.first_function as usize..];
        match shell.momentum {
            Momentum::S => accumulate(&mut orbitals, rows, radial, &[1.0]),
            Momentum::P => accumulate(&mut orbitals, rows, radial, &[x, y, z]),
            Momentum::D => {
                let angular = [x * y, y * z, 0.288_675_13 * (3.0 * z * z - r2), x * z, 0.5 * (x * x - y * y)];
                accumulate(&mut orbitals, rows, radial, &angular);
            }
        }
    }
    *density =
        orbitals.iter().zip(occupations).map(|(orbital, electrons)| electrons * orbital * orbital).sum();
}
