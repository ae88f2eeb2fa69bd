//! Meteorology: one step of Kessler's warm-rain microphysics, a thread for each column of air.
#![forbid(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

/// Kelvins of warming for each g/kg that condenses.
const LATENT_HEATING: f32 = 2.49;
const AUTOCONVERSION_THRESHOLD: f32 = 1.0;

/// A cell's departure from the reference potential temperature, and its water in g/kg.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Air {
    theta: f32,
    vapour: f32,
    cloud: f32,
    rain: f32,
}

/// The reference atmosphere at one height. Pressure is in hPa.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Level {
    theta: f32,
    exner: f32,
    pressure: f32,
    density: f32,
    thickness: f32,
}

impl Air {
    /// Lets rain fall through the cell, and returns the flux out of its floor.
    fn sediment(&mut self, level: &Level, inflow: f32, dt: f32) -> f32 {
        let mass = level.density * level.thickness;
        self.rain += dt * inflow / mass;
        if self.rain <= 0.0 {
            return 0.0;
        }
        let speed = 36.34 * (1e-6 * level.density * self.rain).powf(0.1364) * (1.2 / level.density).sqrt();
        self.rain /= 1.0 + dt * speed / level.thickness;
        level.density * self.rain * speed
    }

    /// Turns cloud into rain.
    fn coalesce(&mut self, dt: f32) {
        let converted = 1e-3 * dt * (self.cloud - AUTOCONVERSION_THRESHOLD).max(0.0);
        let accretion = 2.2 * dt * (1e-3 * self.rain).powf(0.875);
        let left = (self.cloud - converted) / (1.0 + accretion);
        self.rain += self.cloud - left;
        self.cloud = left;
    }

    /// Condenses or evaporates water towards saturation.
    fn adjust(&mut self, level: &Level, dt: f32) {
        let kelvins = level.exner * (level.theta + self.theta);
        let saturation = 3800.0 / level.pressure * (17.27 * (kelvins - 273.0) / (kelvins - 36.0)).exp();
        let slope = 4093.0 * LATENT_HEATING * saturation / (kelvins - 36.0).powi(2);
        let excess = (self.vapour - saturation) / (1.0 + slope);
        let condensed = excess.max(-self.cloud);
        let mut evaporated = 0.0;
        if excess < condensed && self.rain > 0.0 {
            let content = 1e-6 * level.density * self.rain;
            let ventilation = (1.6 + 124.9 * content.powf(0.2046)) * content.powf(0.525);
            let resistance = 5.4e5 + 2.55e9 / (level.pressure * saturation);
            let rate = 1e6 * (1.0 - self.vapour / saturation) * ventilation / (level.density * resistance);
            evaporated = (dt * rate).min(condensed - excess).min(self.rain);
        }
        self.theta += LATENT_HEATING / level.exner * (condensed - evaporated);
        self.vapour += evaporated - condensed;
        self.cloud += condensed;
        self.rain -= evaporated;
    }
}

#[kernel]
pub fn warm_rain(air: &[Air], levels: &[Level], next: &[DeviceCell<Air>], columns: usize, dt: f32) {
    let column = thread::rank_in_grid();
    if column >= columns {
        return;
    }
    let mut flux = 0.0;
    for (k, level) in levels.iter().enumerate().rev() {
        let index = k * columns + column;
        let mut cell = air[index];
        flux = cell.sediment(level, flux, dt);
        cell.coalesce(dt);
        cell.adjust(level, dt);
        next[index].store(cell);
    }
}
