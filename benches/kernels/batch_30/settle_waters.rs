//! SETTLE: the displacements that give each water molecule its rigid shape again after a step of molecular dynamics, in a
//! periodic cube.

use core::ops::{Add, Mul, Sub};

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Vec3 {
    fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    fn unit(self) -> Self {
        self * (1.0 / self.dot(self).sqrt())
    }

    fn map(self, f: impl Fn(f32) -> f32) -> Self {
        Self::new(f(self.x), f(self.y), f(self.z))
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self.map(|component| component * factor)
    }
}

fn cosine(sine: f32) -> f32 {
    (1.0 - sine * sine).max(1e-12).sqrt()
}

/// Each oxygen is followed by its two hydrogens, each of which has `hydrogen_share` of the mass. The last three lengths give
/// the rigid shape, about the centre of mass.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn settle_waters(
    oxygens: &[u32],
    before: &[Vec3],
    after: &[Vec3],
    mut displacements: OutSlice<[Vec3; 3]>,
    side: f32,
    hydrogen_share: f32,
    oxygen_height: f32,
    hydrogen_depth: f32,
    half_span: f32,
) {
    let Some((i, displacement)) = displacements.get_mut() else { return };
    let oxygen = oxygens[i] as usize;
    let inverse_side = 1.0 / side;
    let bonds = |atoms: &[Vec3]| {
        let nearest = |d: f32| d - side * (d * inverse_side).round_ties_even();
        [1, 2].map(|hydrogen| (atoms[oxygen + hydrogen] - atoms[oxygen]).map(nearest))
    };
    let (old, new) = (bonds(before), bonds(after));
    let apex = (new[0] + new[1]) * -hydrogen_share;
    let free = [apex, new[0] + apex, new[1] + apex];

    // A frame whose z is normal to the old molecule.
    let normal = old[0].cross(old[1]);
    let across = apex.cross(normal);
    let [ex, ey, ez] = [across, normal.cross(across), normal].map(Vec3::unit);
    let to_frame = |v: Vec3| Vec3::new(v.dot(ex), v.dot(ey), v.dot(ez));
    let ([b0, c0], [a1, b1, c1]) = (old.map(to_frame), free.map(to_frame));

    let sin_phi = a1.z / oxygen_height;
    let cos_phi = cosine(sin_phi);
    let sin_psi = (b1.z - c1.z) / (2.0 * half_span * cos_phi);
    let (ay, bx) = (oxygen_height * cos_phi, -half_span * cosine(sin_psi));
    let (middle, tilt) = (-hydrogen_depth * cos_phi, half_span * sin_psi * sin_phi);
    let (by, cy) = (middle - tilt, middle + tilt);

    let alpha = bx * (b0.x - c0.x) + b0.y * by + c0.y * cy;
    let beta = bx * (c0.y - b0.y) + b0.x * by + c0.x * cy;
    let gamma = b0.x * b1.y - b1.x * b0.y + c0.x * c1.y - c1.x * c0.y;
    let square = alpha * alpha + beta * beta;
    let sin = (alpha * gamma - beta * (square - gamma * gamma).sqrt()) / square;
    let cos = cosine(sin);

    let place = |x: f32, y: f32, z: f32| ex * (x * cos - y * sin) + ey * (x * sin + y * cos) + ez * z;
    *displacement =
        [place(0.0, ay, a1.z) - free[0], place(bx, by, b1.z) - free[1], place(-bx, cy, c1.z) - free[2]];
}
