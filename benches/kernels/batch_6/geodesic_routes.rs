//! Geodesy: the length and first bearing of routes on the WGS 84 ellipsoid, by Vincenty's iteration in doubles.
#![forbid(unsafe_code)]

use cuda_std::prelude::*;

const FLATTENING: f64 = 1.0 / 298.257_223_563;
const EQUATORIAL_KM: f64 = 6378.137;
const POLAR_KM: f64 = EQUATORIAL_KM * (1.0 - FLATTENING);
const ECCENTRICITY2: f64 = (EQUATORIAL_KM * EQUATORIAL_KM - POLAR_KM * POLAR_KM) / (POLAR_KM * POLAR_KM);
const MAX_ITERATIONS: usize = 20;

/// In degrees.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Place {
    latitude: f64,
    longitude: f64,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Route {
    from: u32,
    to: u32,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Leg {
    kilometres: f32,
    bearing: f32,
}

impl Place {
    /// The sine and cosine of the latitude on the auxiliary sphere.
    fn reduced_latitude(self) -> (f64, f64) {
        let tan = (1.0 - FLATTENING) * self.latitude.to_radians().tan();
        let cos = 1.0 / (1.0 + tan * tan).sqrt();
        (tan * cos, cos)
    }
}

/// `None` for places so nearly opposite that the iteration does not settle.
fn inverse(from: Place, to: Place) -> Option<Leg> {
    let (sin_u1, cos_u1) = from.reduced_latitude();
    let (sin_u2, cos_u2) = to.reduced_latitude();
    let separation = (to.longitude - from.longitude).to_radians();
    let mut lambda = separation;
    for _ in 0..MAX_ITERATIONS {
        let (sin_lambda, cos_lambda) = lambda.sin_cos();
        let east = cos_u2 * sin_lambda;
        let north = cos_u1 * sin_u2 - sin_u1 * cos_u2 * cos_lambda;
        let sin_sigma = (east * east + north * north).sqrt();
        if sin_sigma < 1e-12 {
            return Some(Leg { kilometres: 0.0, bearing: 0.0 });
        }
        let cos_sigma = sin_u1 * sin_u2 + cos_u1 * cos_u2 * cos_lambda;
        let sigma = sin_sigma.atan2(cos_sigma);
        let sin_alpha = cos_u1 * east / sin_sigma;
        let cos2_alpha = 1.0 - sin_alpha * sin_alpha;
        let cos_mid = if cos2_alpha > 0.0 { cos_sigma - 2.0 * sin_u1 * sin_u2 / cos2_alpha } else { 0.0 };
        let cos_2mid = 2.0 * cos_mid * cos_mid - 1.0;
        let c = FLATTENING / 16.0 * cos2_alpha * (4.0 + FLATTENING * (4.0 - 3.0 * cos2_alpha));
        let arc = sigma + c * sin_sigma * (cos_mid + c * cos_sigma * cos_2mid);
        let next = separation + (1.0 - c) * FLATTENING * sin_alpha * arc;
        if (next - lambda).abs() < 1e-12 {
            let u2 = cos2_alpha * ECCENTRICITY2;
            let a = 1.0 + u2 / 16384.0 * (4096.0 + u2 * (-768.0 + u2 * (320.0 - 175.0 * u2)));
            let b = u2 / 1024.0 * (256.0 + u2 * (-128.0 + u2 * (74.0 - 47.0 * u2)));
            let third = cos_mid * (4.0 * sin_sigma * sin_sigma - 3.0) * (4.0 * cos_mid * cos_mid - 3.0);
            let delta = b * sin_sigma * (cos_mid + b / 4.0 * (cos_sigma * cos_2mid - b / 6.0 * third));
            return Some(Leg {
                kilometres: (POLAR_KM * a * (sigma - delta)) as f32,
                bearing: east.atan2(north).to_degrees() as f32,
            });
        }
        lambda = next;
    }
    None
}

#[kernel]
pub fn geodesic_routes(places: &[Place], routes: &[Route], mut legs: OutSlice<Leg>) {
    if let Some((i, leg)) = legs.get_mut() {
        let Route { from, to } = routes[i];
        let found = inverse(places[from as usize], places[to as usize]);
        *leg = found.unwrap_or(Leg { kilometres: -1.0, bearing: 0.0 });
    }
}
