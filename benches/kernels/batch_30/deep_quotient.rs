//! The DEEP quotient of a STARK prover over the BabyBear field. A row's columns are combined with powers of a challenge,
//! and what is claimed at each opening point is divided out. The rows are in bit-reversed order.

use core::array;
use core::ops::{Add, Mul, Sub};

use cuda_std::prelude::*;

const P: u32 = 0x7800_0001;
const P_INVERSE: u32 = 0x8800_0001;

/// A residue in Montgomery's form.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Fp(u32);

impl Fp {
    const ZERO: Self = Self(0);
    const ONE: Self = Self::new(1);
    const ELEVEN: Self = Self::new(11);
    const COSET: Self = Self::new(31);

    const fn new(value: u32) -> Self {
        Self((((value as u64) << 32) % P as u64) as u32)
    }

    fn pow(mut self, mut exponent: u32) -> Self {
        let mut result = Self::ONE;
        while exponent != 0 {
            if exponent & 1 == 1 {
                result = result * self;
            }
            self = self * self;
            exponent >>= 1;
        }
        result
    }
}

impl Add for Fp {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        Self(sum.min(sum.wrapping_sub(P)))
    }
}

impl Sub for Fp {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let difference = self.0.wrapping_sub(other.0);
        Self(difference.min(difference.wrapping_add(P)))
    }
}

impl Mul for Fp {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = u64::from(self.0) * u64::from(other.0);
        let multiple = u64::from((product as u32).wrapping_mul(P_INVERSE)) * u64::from(P);
        Self((product >> 32) as u32) - Self((multiple >> 32) as u32)
    }
}

/// A polynomial modulo `X^4 - 11`, lowest coefficient first.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Fp4([Fp; 4]);

impl Fp4 {
    const ZERO: Self = Self([Fp::ZERO; 4]);

    fn scaled(self, factor: Fp) -> Self {
        Self(self.0.map(|coefficient| coefficient * factor))
    }

    /// By way of the norm to the quadratic subfield, and that one's to the base field.
    fn inverse(self) -> Self {
        let [a, b, c, d] = self.0;
        let even = a * a + Fp::ELEVEN * (c * c - (b + b) * d);
        let odd = (a + a) * c - b * b - Fp::ELEVEN * d * d;
        let scale = (even * even - Fp::ELEVEN * odd * odd).pow(P - 2);
        let (even, odd) = (even * scale, odd * scale);
        let wrapped = Fp::ELEVEN * odd;
        Self([a * even - c * wrapped, d * wrapped - b * even, c * even - a * odd, b * odd - d * even])
    }
}

impl Add for Fp4 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for Fp4 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] - other.0[i]))
    }
}

impl Mul for Fp4 {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let ([a0, a1, a2, a3], [b0, b1, b2, b3]) = (self.0, other.0);
        Self([
            a0 * b0 + Fp::ELEVEN * (a1 * b3 + a2 * b2 + a3 * b1),
            a0 * b1 + a1 * b0 + Fp::ELEVEN * (a2 * b3 + a3 * b2),
            a0 * b2 + a1 * b1 + a2 * b0 + Fp::ELEVEN * (a3 * b3),
            a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0,
        ])
    }
}

#[repr(C)]
pub struct Opening {
    point: Fp4,
    claimed: Fp4,
    weight: Fp4,
}

/// The trace is stored column by column. Its height is a power of two, and the order of `generator`.
#[kernel]
pub fn deep_quotient(
    trace: &[Fp],
    powers: &[Fp4],
    openings: &[Opening],
    mut quotient: OutSlice<Fp4>,
    generator: Fp,
) {
    let height = quotient.len();
    let Some((row, quotient)) = quotient.get_mut() else { return };
    let terms = powers.iter().enumerate().map(|(column, power)| power.scaled(trace[column * height + row]));
    let combined = terms.fold(Fp4::ZERO, Fp4::add);
    let x = Fp::COSET * generator.pow((row as u32).reverse_bits() >> (32 - height.ilog2()));
    *quotient = openings.iter().fold(Fp4::ZERO, |sum, opening| {
        let mut gap = opening.point;
        gap.0[0] = gap.0[0] - x;
        sum + opening.weight * (opening.claimed - combined) * gap.inverse()
    });
}
