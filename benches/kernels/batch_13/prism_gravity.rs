//! The vertical gravity of buried rectangular prisms, and its gradient, at each station of a survey.

use cuda_std::prelude::*;

const G: f64 = 6.6743e-11;
const MILLIGAL: f64 = 1e5;
const EOTVOS: f64 = 1e9;

/// Bounds in metres, with z downwards, and a density contrast.
#[repr(C)]
pub struct Prism {
    x: [f64; 2],
    y: [f64; 2],
    z: [f64; 2],
    density: f64,
}

#[derive(Default)]
struct Field {
    z: f64,
    zx: f64,
    zy: f64,
    zz: f64,
}

impl Field {
    /// Adds Nagy's closed form at one corner.
    fn add_corner(&mut self, x: f64, y: f64, z: f64, weight: f64) {
        let r = (x * x + y * y + z * z).sqrt();
        let (log_x, log_y) = ((x + r).ln(), (y + r).ln());
        let angle = (x * y / (z * r)).atan();
        self.z += weight * (z * angle - x * log_y - y * log_x);
        self.zx += weight * log_y;
        self.zy += weight * log_x;
        self.zz -= weight * angle;
    }
}

#[kernel]
pub fn prism_gravity(stations: &[[f64; 3]], prisms: &[Prism], mut anomalies: OutSlice<[f32; 4]>) {
    let Some((station, anomaly)) = anomalies.get_mut() else { return };
    let [east, north, down] = stations[station];
    let mut field = Field::default();
    for prism in prisms {
        for (i, x) in prism.x.iter().enumerate() {
            for (j, y) in prism.y.iter().enumerate() {
                for (k, z) in prism.z.iter().enumerate() {
                    let weight = if (i + j + k) % 2 == 1 { prism.density } else { -prism.density };
                    field.add_corner(x - east, y - north, z - down, weight);
                }
            }
        }
    }
    let scaled = [field.z * MILLIGAL, field.zx * EOTVOS, field.zy * EOTVOS, field.zz * EOTVOS];
    *anomaly = scaled.map(|value| (G * value) as f32);
}
