//! The magnetotelluric response of layered earths, for a stochastic inversion. A thread takes one earth at one frequency,
//! and carries the impedance up from the basement by Wait's recursion.

use core::f32::consts::{FRAC_PI_2, PI, TAU};
use core::ops::{Add, Div, Mul, Sub};

use cuda_std::prelude::*;

const PERMEABILITY: f32 = 4e-7 * PI;

#[derive(Clone, Copy)]
struct Complex(f32, f32);

impl Complex {
    const ONE: Self = Self(1.0, 0.0);

    fn polar(size: f32, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self(size * cos, size * sin)
    }

    fn scaled(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    fn norm_squared(self) -> f32 {
        self.0 * self.0 + self.1 * self.1
    }

    /// For a number off the negative real axis.
    fn sqrt(self) -> Self {
        let real = (0.5 * (self.norm_squared().sqrt() + self.0)).sqrt();
        Self(real, 0.5 * self.1 / real)
    }
}

impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Complex {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

impl Div for Complex {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        (self * Self(other.0, -other.1)).scaled(other.norm_squared().recip())
    }
}

#[repr(C, align(16))]
pub struct Layer {
    thickness: f32,
    resistivity: f32,
    /// Zero unless the rock polarises, as Cole and Cole's model has it.
    chargeability: f32,
    relaxation: f32,
}

impl Layer {
    /// The impedance of a half-space of this rock.
    fn impedance(&self, omega: f32, exponent: f32) -> Complex {
        let mut resistivity = Complex(self.resistivity, 0.0);
        if self.chargeability > 0.0 {
            let term = Complex::polar((omega * self.relaxation).powf(exponent), exponent * FRAC_PI_2);
            resistivity = (Complex::ONE - (term / (Complex::ONE + term)).scaled(self.chargeability))
                .scaled(self.resistivity);
        }
        (Complex(0.0, omega * PERMEABILITY) * resistivity).sqrt()
    }
}

#[repr(C, align(8))]
pub struct Response {
    log_resistivity: f32,
    phase: f32,
}

/// `starts` groups the layers by earth, from the surface down.
#[kernel]
pub fn telluric_soundings(
    layers: &[Layer],
    starts: &[u32],
    frequencies: &[f32],
    mut responses: OutSlice<Response>,
    exponent: f32,
) {
    let Some((i, response)) = responses.get_mut() else { return };
    let (earth, omega) = (i / frequencies.len(), TAU * frequencies[i % frequencies.len()]);
    let [cover @ .., basement] = &layers[starts[earth] as usize..starts[earth + 1] as usize] else { return };

    let surface = cover.iter().rfold(basement.impedance(omega, exponent), |below, layer| {
        let own = layer.impedance(omega, exponent);
        let path = (Complex(0.0, omega * PERMEABILITY) / own).scaled(-2.0 * layer.thickness);
        let echo = (own - below) / (own + below) * Complex::polar(path.0.exp(), path.1);
        own * (Complex::ONE - echo) / (Complex::ONE + echo)
    });
    *response = Response {
        log_resistivity: (surface.norm_squared() / (omega * PERMEABILITY)).log10(),
        phase: surface.1.atan2(surface.0),
    };
}
