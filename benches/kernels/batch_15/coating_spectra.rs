//! The reflectance of multilayer optical coatings in both polarisations, by characteristic matrices.

use std::f32::consts::TAU;
use std::ops::{Add, Div, Mul, Sub};

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
struct Complex(f32, f32);

impl Complex {
    const ONE: Self = Self(1.0, 0.0);

    fn norm_squared(self) -> f32 {
        self.0 * self.0 + self.1 * self.1
    }

    /// For a number to the right of the imaginary axis.
    fn sqrt(self) -> Self {
        let real = (0.5 * (self.norm_squared().sqrt() + self.0)).sqrt();
        Self(real, 0.5 * self.1 / real)
    }

    /// The cosine, and i times the sine.
    fn cos_isin(self) -> (Self, Self) {
        let ((sin, cos), grow) = (self.0.sin_cos(), self.1.exp());
        let (cosh, sinh) = (0.5 * (grow + grow.recip()), 0.5 * (grow - grow.recip()));
        (Self(cos * cosh, -sin * sinh), Self(-cos * sinh, sin * cosh))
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
        let scale = other.norm_squared().recip();
        self * Self(scale * other.0, -scale * other.1)
    }
}

/// Cauchy's formula for the index, and Urbach's tail for the absorption. Lengths are in micrometres.
#[repr(C)]
pub struct Material {
    index: f32,
    dispersion: f32,
    extinction: f32,
    tail: f32,
}

impl Material {
    /// The admittances for s and p light, of which the first is also the index along the normal.
    fn admittances(&self, wavenumber: f32, sine: f32) -> [Complex; 2] {
        let index = Complex(
            self.index + self.dispersion * wavenumber * wavenumber,
            -self.extinction * (self.tail * (wavenumber - 2.5)).exp(),
        );
        let permittivity = index * index;
        let normal = (permittivity - Complex(sine * sine, 0.0)).sqrt();
        [normal, permittivity / normal]
    }
}

#[repr(C)]
pub struct Layer {
    material: u32,
    thickness: f32,
}

/// Layers are listed from the substrate, which is material 0, outwards.
#[kernel]
pub fn coating_spectra(
    materials: &[Material],
    layers: &[Layer],
    wavelengths: &[f32],
    reflectances: &[DeviceCell<[f32; 2]>],
    depth: usize,
    incidence: f32,
) {
    let (sample, design) = (thread::index_2d().x as usize, thread::block_idx_y() as usize);
    let Some(wavelength) = wavelengths.get(sample) else { return };
    let (wavenumber, (sine, cosine)) = (wavelength.recip(), incidence.sin_cos());

    let mut fields = materials[0].admittances(wavenumber, sine).map(|admittance| (Complex::ONE, admittance));
    for layer in &layers[design * depth..][..depth] {
        let admittances = materials[layer.material as usize].admittances(wavenumber, sine);
        let path = TAU * wavenumber * layer.thickness;
        let (cos, isin) = Complex(path * admittances[0].0, path * admittances[0].1).cos_isin();
        for ((e, h), admittance) in fields.iter_mut().zip(admittances) {
            (*e, *h) = (cos * *e + isin * *h / admittance, isin * admittance * *e + cos * *h);
        }
    }

    let air = [cosine, cosine.recip()];
    reflectances[design * wavelengths.len() + sample].store(std::array::from_fn(|i| {
        let (e, h) = fields[i];
        let incident = Complex(air[i] * e.0, air[i] * e.1);
        (incident - h).norm_squared() / (incident + h).norm_squared()
    }));
}
