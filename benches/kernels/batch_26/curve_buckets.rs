//! Cryptography: the bucket sums of a multi-scalar multiplication on Ed25519. A thread adds up one bucket.

#![forbid(unsafe_code)]

use core::array;
use core::ops::{Add, Mul, Sub};

use cuda_std::prelude::*;

const LIMBS: usize = 10;

/// A number modulo 2^255 - 19, in limbs of 26 and 25 bits by turns. Only a product is carried.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Field([u32; LIMBS]);

const fn width(limb: usize) -> usize {
    26 - limb % 2
}

impl Field {
    const ZERO: Self = Self([0; LIMBS]);
    const ONE: Self = Self([1, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    const TWICE_MODULUS: Self = Self([
        0x7ff_ffda, 0x3ff_fffe, 0x7ff_fffe, 0x3ff_fffe, 0x7ff_fffe, 0x3ff_fffe, 0x7ff_fffe, 0x3ff_fffe,
        0x7ff_fffe, 0x3ff_fffe,
    ]);
}

impl Add for Field {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for Field {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] + Self::TWICE_MODULUS.0[i] - other.0[i]))
    }
}

impl Mul for Field {
    type Output = Self;

    /// The limbs may be four times too large on the left, and three times on the right.
    fn mul(self, other: Self) -> Self {
        let mut wide = [0_u64; LIMBS];
        for (i, &a) in self.0.iter().enumerate() {
            unroll!();
            for (j, &b) in other.0.iter().enumerate() {
                unroll!();
                let a = if i % 2 == 1 && j % 2 == 1 { 2 * a } else { a };
                let b = if i + j >= LIMBS { 19 * b } else { b };
                wide[(i + j) % LIMBS] += u64::from(a) * u64::from(b);
            }
        }
        for i in (0..LIMBS).chain([0]) {
            let carry = wide[i] >> width(i);
            wide[i] &= (1 << width(i)) - 1;
            wide[(i + 1) % LIMBS] += if i == LIMBS - 1 { 19 * carry } else { carry };
        }
        Self(wide.map(|limb| limb as u32))
    }
}

/// An affine point, prepared for addition.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Niels {
    y_plus_x: Field,
    y_minus_x: Field,
    xy2d: Field,
}

impl Niels {
    fn negated(self) -> Self {
        Self { y_plus_x: self.y_minus_x, y_minus_x: self.y_plus_x, xy2d: Field::ZERO - self.xy2d }
    }
}

/// A point in extended coordinates.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Point {
    x: Field,
    y: Field,
    z: Field,
    t: Field,
}

impl Point {
    const IDENTITY: Self = Self { x: Field::ZERO, y: Field::ONE, z: Field::ONE, t: Field::ZERO };

    fn plus(self, other: Niels) -> Self {
        let a = (self.y - self.x) * other.y_minus_x;
        let b = (self.y + self.x) * other.y_plus_x;
        let c = self.t * other.xy2d;
        let d = self.z + self.z;
        let (e, f, g, h) = (b - a, d - c, d + c, b + a);
        Self { x: f * e, y: g * h, z: f * g, t: e * h }
    }
}

/// A member is twice the number of a point, plus one if its digit is negative.
#[kernel(block_dim(128))]
pub fn curve_buckets(points: &[Niels], starts: &[u32], members: &[u32], mut sums: OutSlice<Point>) {
    let Some((bucket, sum)) = sums.get_mut() else { return };
    *sum = members[starts[bucket] as usize..starts[bucket + 1] as usize]
        .iter()
        .map(|&member| {
            let point = points[member as usize / 2];
            if member % 2 == 1 { point.negated() } else { point }
        })
        .fold(Point::IDENTITY, Point::plus);
}
