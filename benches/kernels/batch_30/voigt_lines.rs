//! A gas's absorption spectrum in each layer of an atmosphere, summed line by line. The Voigt profile is Humlicek's
//! approximation in four regions.

use core::ops::Mul;

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const TILE: usize = 256;
/// How far a line reaches, in wavenumbers.
const CUTOFF: f32 = 25.0;
const REFERENCE_TEMPERATURE: f32 = 296.0;
const SECOND_RADIATION_CONSTANT: f32 = 1.438_777;
const INVERSE_ROOT_PI: f32 = 0.564_189_6;

#[repr(C)]
pub struct Line {
    centre: f64,
    strength: f32,
    lower_energy: f32,
    air_width: f32,
    width_exponent: f32,
    pressure_shift: f32,
    mass: f32,
}

#[repr(C)]
pub struct Layer {
    temperature: f32,
    pressure: f32,
}

impl Line {
    /// Its distance from `origin`, its inverse Doppler width, the ratio of its two widths, and its height.
    fn in_layer(&self, layer: &Layer, origin: f64) -> F32x4 {
        let cooling = REFERENCE_TEMPERATURE / layer.temperature;
        let exponent =
            SECOND_RADIATION_CONSTANT * self.lower_energy * (1.0 - cooling) / REFERENCE_TEMPERATURE;
        let strength = self.strength * cooling * exponent.exp();
        let lorentz = self.air_width * layer.pressure * cooling.powf(self.width_exponent);
        let scale = 1.0 / (4.301e-7 * self.centre as f32 * (layer.temperature / self.mass).sqrt());
        let offset = (self.centre - origin) as f32 + self.pressure_shift * layer.pressure;
        F32x4::new(offset, scale, lorentz * scale, strength * scale * INVERSE_ROOT_PI)
    }
}

#[derive(Clone, Copy)]
struct Complex {
    re: f32,
    im: f32,
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

impl Complex {
    /// The polynomial with these coefficients, highest first.
    fn polynomial(self, coefficients: &[f32]) -> Self {
        let start = Self { re: coefficients[0] * self.re + coefficients[1], im: coefficients[0] * self.im };
        coefficients[2..].iter().fold(start, |sum, coefficient| {
            let product = sum * self;
            Self { re: product.re + coefficient, ..product }
        })
    }

    fn real_quotient(self, divisor: Self) -> f32 {
        (self.re * divisor.re + self.im * divisor.im) / (divisor.re * divisor.re + divisor.im * divisor.im)
    }
}

fn voigt(x: f32, y: f32) -> f32 {
    let t = Complex { re: y, im: -x };
    let u = t * t;
    let reach = x.abs() + y;
    if reach >= 15.0 {
        INVERSE_ROOT_PI * t.real_quotient(Complex { re: u.re + 0.5, ..u })
    } else if reach >= 5.5 {
        (t * u.polynomial(&[INVERSE_ROOT_PI, 1.410474])).real_quotient(u.polynomial(&[1.0, 3.0, 0.75]))
    } else if y >= 0.195 * x.abs() - 0.176 {
        let above = t.polynomial(&[0.5642236, 3.778987, 11.96482, 20.20933, 16.4955]);
        above.real_quotient(t.polynomial(&[1.0, 6.699398, 21.69274, 39.27121, 38.82363, 16.4955]))
    } else {
        let above = u.polynomial(&[0.56419, -1.320522, 35.76683, -219.0313, 1540.787, -3321.99, 36183.31]);
        let below =
            u.polynomial(&[-1.0, 1.841439, -61.57037, 364.2191, -2186.181, 9022.228, -24322.84, 32066.6]);
        u.re.exp() * u.im.cos() - (t * above).real_quotient(below)
    }
}

shared!(static SHAPES: [F32x4; TILE]);

/// The lines are sorted by their centres.
#[kernel(block_dim(256))]
pub fn voigt_lines(
    lines: &[Line],
    layers: &[Layer],
    absorption: &[DeviceCell<f32>],
    points: usize,
    start: f32,
    spacing: f32,
) {
    let (t, level) = (thread::thread_idx_x() as usize, thread::block_idx_y() as usize);
    let first_point = thread::block_idx_x() as usize * TILE;
    let origin = f64::from(start) + first_point as f64 * f64::from(spacing);
    let (low, high) = (origin - f64::from(CUTOFF), origin + f64::from(TILE as f32 * spacing + CUTOFF));
    let near =
        lines.partition_point(|line| line.centre < low)..lines.partition_point(|line| line.centre < high);

    let here = t as f32 * spacing;
    let mut sum = 0.0;
    for tile in lines[near].chunks(TILE) {
        if let Some(line) = tile.get(t) {
            SHAPES[t].store(line.in_layer(&layers[level], origin));
        }
        thread::sync_threads();
        for shape in &SHAPES[..tile.len()] {
            let [offset, scale, ratio, height] = shape.load().to_array();
            let distance = here - offset;
            if distance.abs() <= CUTOFF {
                sum += height * voigt(distance * scale, ratio);
            }
        }
        thread::sync_threads();
    }
    if first_point + t < points {
        absorption[level * points + first_point + t].store(sum);
    }
}
