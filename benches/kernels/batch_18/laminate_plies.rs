//! How near each element of a composite skin is to failing, by laminate theory and the Tsai-Wu criterion.

use cuda_std::prelude::*;

/// In megapascals and millimetres.
#[repr(C)]
pub struct Material {
    q11: f32,
    q22: f32,
    q12: f32,
    q66: f32,
    /// The Tsai-Wu coefficients: F1 and F2, then F11, F22, F66 and F12.
    linear: [f32; 2],
    quadratic: [f32; 4],
}

#[repr(C)]
pub struct Ply {
    material: u32,
    angle: f32,
    thickness: f32,
}

#[repr(C)]
pub struct Element {
    first_ply: u32,
    plies: u32,
    /// How far draping has turned the fibres.
    drape: f32,
    /// The height of the bottom face above the reference plane.
    bottom: f32,
    /// Three forces and three moments, for each unit of width.
    loads: [f32; 6],
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Turns the element's strains into those along and across the fibres.
fn rotation(angle: f32) -> [[f32; 3]; 3] {
    let (s, c) = angle.sin_cos();
    [[c * c, s * s, s * c], [s * s, c * c, -s * c], [-2.0 * s * c, 2.0 * s * c, c * c - s * s]]
}

impl Material {
    fn stress(&self, [along, across, shear]: [f32; 3]) -> [f32; 3] {
        [self.q11 * along + self.q12 * across, self.q12 * along + self.q22 * across, self.q66 * shear]
    }

    /// The load over that at which the ply fails.
    fn exposure(&self, strain: [f32; 3]) -> f32 {
        let [s1, s2, s6] = self.stress(strain);
        let [f11, f22, f66, f12] = self.quadratic;
        let a = f11 * s1 * s1 + f22 * s2 * s2 + f66 * s6 * s6 + 2.0 * f12 * s1 * s2;
        let b = self.linear[0] * s1 + self.linear[1] * s2;
        0.5 * (b + (b * b + 4.0 * a).sqrt())
    }
}

/// Solves a positive definite system, of which only the upper triangle is read.
#[allow(clippy::needless_range_loop, reason = "it walks a triangle")]
fn solve<const N: usize>(mut matrix: [[f32; N]; N], mut x: [f32; N]) -> [f32; N] {
    for pivot in 0..N {
        let inverse = matrix[pivot][pivot].recip();
        for row in pivot + 1..N {
            let factor = matrix[pivot][row] * inverse;
            for column in row..N {
                matrix[row][column] -= factor * matrix[pivot][column];
            }
            x[row] -= factor * x[pivot];
        }
    }
    for row in (0..N).rev() {
        let known: f32 = (row + 1..N).map(|column| matrix[row][column] * x[column]).sum();
        x[row] = (x[row] - known) / matrix[row][row];
    }
    x
}

#[kernel]
pub fn laminate_plies(
    elements: &[Element],
    plies: &[Ply],
    materials: &[Material],
    mut exposures: OutSlice<f32>,
) {
    let Some((index, worst)) = exposures.get_mut() else { return };
    let element = &elements[index];
    let stack = &plies[element.first_ply as usize..][..element.plies as usize];
    let layers = || {
        stack.iter().scan(element.bottom, |height, ply| {
            let faces = [*height, *height + ply.thickness];
            *height = faces[1];
            Some((&materials[ply.material as usize], rotation(ply.angle + element.drape), faces))
        })
    };

    let mut stiffness = [[0.0; 6]; 6];
    for (material, turn, [low, high]) in layers() {
        let (thickness, middle) = (high - low, 0.5 * (low + high));
        let inertia = thickness * (middle * middle + thickness * thickness * (1.0 / 12.0));
        let column = |j: usize| turn.map(|row| row[j]);
        for i in 0..3 {
            let stress = material.stress(column(i));
            for j in 0..3 {
                let q = dot(stress, column(j));
                stiffness[i][j] += q * thickness;
                stiffness[i][j + 3] += q * thickness * middle;
                stiffness[i + 3][j + 3] += q * inertia;
            }
        }
    }

    let [ex, ey, exy, kx, ky, kxy] = solve(stiffness, element.loads);
    *worst = layers()
        .flat_map(|(material, turn, faces)| {
            faces.map(|z| {
                material.exposure(turn.map(|row| dot(row, [ex + z * kx, ey + z * ky, exy + z * kxy])))
            })
        })
        .fold(0.0, f32::max);
}
