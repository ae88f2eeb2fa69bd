//! How spherical aerosol particles scatter light: the Mie series, after Bohren and Huffman, for each radius in each band.

use core::ops::{Add, Div, Mul, Sub};

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const MAX_TERMS: usize = 64;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Complex {
    re: f64,
    im: f64,
}

impl Complex {
    fn dot(self, other: Self) -> f64 {
        self.re * other.re + self.im * other.im
    }

    fn recip(self) -> Self {
        Self { re: self.re, im: -self.im } * self.dot(self).recip()
    }
}

impl Add for Complex {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

impl Mul<f64> for Complex {
    type Output = Self;
    fn mul(self, scale: f64) -> Self {
        Self { re: self.re * scale, im: self.im * scale }
    }
}

impl Div for Complex {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        self.mul(other.recip())
    }
}

impl From<f64> for Complex {
    fn from(re: f64) -> Self {
        Self { re, im: 0.0 }
    }
}

#[repr(C)]
pub struct Band {
    wavenumber: f64,
    refraction: Complex,
}

/// Gives the efficiencies of extinction, scattering and backscattering, and the asymmetry.
#[kernel]
pub fn mie_spheres(radii: &[f32], bands: &[Band], mut optics: OutSlice<F32x4>) {
    let Some((i, optics)) = optics.get_mut() else { return };
    let band = &bands[i / radii.len()];
    let (x, m) = (band.wavenumber * f64::from(radii[i % radii.len()]), band.refraction);
    let terms = ((x + 4.0 * x.cbrt() + 2.0) as usize).min(MAX_TERMS);

    // The logarithmic derivative's recurrence is stable only downwards.
    let z = m * x;
    let per_z = z.recip();
    let mut derivatives = [Complex::default(); MAX_TERMS];
    let mut derivative = Complex::default();
    for n in (1..=terms.max(z.dot(z).sqrt() as usize) + 15).rev() {
        if n <= terms {
            derivatives[n - 1] = derivative;
        }
        let ratio = per_z * n as f64;
        derivative = ratio - (derivative + ratio).recip();
    }

    let (sin, cos) = x.sin_cos();
    let (per_x, per_m) = (x.recip(), m.recip());
    let (mut older, mut old) = (Complex { re: cos, im: sin }, Complex { re: sin, im: -cos });
    let (mut extinction, mut scattering, mut asymmetry) = (0.0, 0.0, 0.0);
    let mut back = Complex::default();
    let mut previous: Option<(Complex, Complex)> = None;
    for (order, &derivative) in (1u32..).zip(&derivatives[..terms]) {
        let n = f64::from(order);
        let xi = old * ((2.0 * n - 1.0) * per_x) - older;
        let [a, b] = [per_m, m].map(|factor| {
            let slope = derivative * factor + Complex::from(n * per_x);
            (slope * xi.re - Complex::from(old.re)) / (slope * xi - old)
        });
        let weight = 2.0 * n + 1.0;
        extinction += weight * (a.re + b.re);
        scattering += weight * (a.dot(a) + b.dot(b));
        back = back + (a - b) * if order % 2 == 0 { weight } else { -weight };
        asymmetry += weight / (n * (n + 1.0)) * a.dot(b);
        if let Some((last_a, last_b)) = previous.replace((a, b)) {
            asymmetry += (n * n - 1.0) / n * (last_a.dot(a) + last_b.dot(b));
        }
        (older, old) = (old, xi);
    }
    let area = per_x * per_x;
    let results = [
        2.0 * area * extinction,
        2.0 * area * scattering,
        area * back.dot(back),
        2.0 * asymmetry / scattering,
    ];
    *optics = results.map(|result| result as f32).into();
}
