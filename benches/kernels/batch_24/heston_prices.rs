//! Prices European options under Heston's stochastic volatility, by a Fourier cosine series in double precision.

use core::f64::consts::PI;
use core::ops::{Add, Div, Mul, Sub};

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
struct Complex(f64, f64);

impl Complex {
    const ONE: Self = Self(1.0, 0.0);

    fn norm_squared(self) -> f64 {
        self.0 * self.0 + self.1 * self.1
    }

    fn scale(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    /// For a number with a positive real part.
    fn sqrt(self) -> Self {
        let re = (0.5 * (self.norm_squared().sqrt() + self.0)).sqrt();
        Self(re, 0.5 * self.1 / re)
    }

    fn exp(self) -> Self {
        let (sin, cos) = self.1.sin_cos();
        Self(cos, sin).scale(self.0.exp())
    }

    fn ln(self) -> Self {
        Self(0.5 * self.norm_squared().ln(), self.1.atan2(self.0))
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
        (self * Self(other.0, -other.1)).scale(1.0 / other.norm_squared())
    }
}

#[repr(C)]
pub struct Model {
    spot: f64,
    rate: f64,
    variance: f64,
    long_variance: f64,
    reversion: f64,
    vol_of_vol: f64,
    correlation: f64,
}

impl Model {
    /// The logarithm of the characteristic function of the log return, less its drift.
    fn exponent(&self, u: f64, years: f64) -> Complex {
        let square = self.vol_of_vol * self.vol_of_vol;
        let xi = Complex(self.reversion, -self.correlation * self.vol_of_vol * u);
        let d = (xi * xi + Complex(u * u, u).scale(square)).sqrt();
        let (g, decay) = ((xi - d) / (xi + d), d.scale(-years).exp());
        let rest = Complex::ONE - g * decay;
        let level = (xi - d).scale(years) - (rest / (Complex::ONE - g)).ln().scale(2.0);
        let slope = (xi - d) * (Complex::ONE - decay) / rest;
        (level.scale(self.reversion * self.long_variance) + slope.scale(self.variance)).scale(1.0 / square)
    }
}

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Payoff {
    Call,
    Put,
    DigitalCall,
    DigitalPut,
}

#[repr(C)]
pub struct Contract {
    strike: f64,
    years: f64,
    model: u32,
    payoff: Payoff,
}

#[kernel(block_dim(128))]
pub fn heston_prices(models: &[Model], contracts: &[Contract], mut prices: OutSlice<f32>, terms: usize) {
    let Some((index, price)) = prices.get_mut() else { return };
    let Contract { strike, years, model, payoff } = contracts[index];
    let model = &models[model as usize];
    let half_width = 10.0 * (model.variance.max(model.long_variance) * years).sqrt();
    let low = (model.spot / strike).ln() + model.rate * years - half_width;
    let (step, floor) = (0.5 * PI / half_width, low.exp());

    // The series are those of the puts, whose payoffs are bounded. Calls follow by parity.
    let (mut digital, mut vanilla) = (-0.5 * low, 0.5 * (floor - 1.0 - low));
    for k in 1..terms {
        let u = k as f64 * step;
        let Complex(size, phase) = model.exponent(u, years);
        let density = size.exp() * (phase + u * half_width).cos();
        let (sin, cos) = (-u * low).sin_cos();
        let flat = sin / u;
        digital += density * flat;
        vanilla += density * (flat - (cos - floor + u * sin) / (1.0 + u * u));
    }
    let bond = strike * (-model.rate * years).exp();
    *price = match payoff {
        Payoff::Call => model.spot + bond * (vanilla / half_width - 1.0),
        Payoff::Put => bond * vanilla / half_width,
        Payoff::DigitalCall => bond * (1.0 - digital / half_width),
        Payoff::DigitalPut => bond * digital / half_width,
    } as f32;
}
