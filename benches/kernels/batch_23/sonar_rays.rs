//! Traces fans of sound rays through a deep ocean channel with a warm eddy, in double precision.

use cuda_std::prelude::*;

const AXIS_SPEED: f64 = 1500.0;
const MUNK: f64 = 0.00737;
const HALF_FAN: f64 = 0.35;
const SURFACE_LOSS: f64 = 0.5;

/// Lengths are in metres, and the eddy's strength in metres a second.
#[repr(C)]
pub struct Ocean {
    source_depth: f64,
    floor: f64,
    axis: f64,
    scale: f64,
    eddy_range: f64,
    eddy_radius: f64,
    eddy_height: f64,
    eddy_strength: f64,
}

#[repr(C)]
pub struct Arrival {
    depth_km: f32,
    angle: f32,
    seconds: f32,
    loss_db: f32,
}

#[derive(Clone, Copy)]
struct Ray {
    depth: f64,
    angle_tangent: f64,
    time: f64,
}

impl Ray {
    fn advanced(self, slope: Self, metres: f64) -> Self {
        Self {
            depth: self.depth + metres * slope.depth,
            angle_tangent: self.angle_tangent + metres * slope.angle_tangent,
            time: self.time + metres * slope.time,
        }
    }
}

impl Ocean {
    /// How a ray changes with range.
    fn slope(&self, range: f64, ray: Ray) -> Ray {
        let (per_scale, per_radius, per_height) =
            (2.0 / self.scale, self.eddy_radius.recip(), self.eddy_height.recip());
        let eta = (ray.depth - self.axis) * per_scale;
        let decay = (-eta).exp();
        let (across, down) = ((range - self.eddy_range) * per_radius, ray.depth * per_height);
        let eddy = self.eddy_strength * (-across * across - down * down).exp();
        let slowness = (AXIS_SPEED * (1.0 + MUNK * (eta + decay - 1.0)) + eddy).recip();
        let by_depth = AXIS_SPEED * MUNK * (1.0 - decay) * per_scale - 2.0 * eddy * down * per_height;
        let by_range = -2.0 * eddy * across * per_radius;
        let stretch = 1.0 + ray.angle_tangent.powi(2);
        Ray {
            depth: ray.angle_tangent,
            angle_tangent: stretch * slowness * (ray.angle_tangent * by_range - by_depth),
            time: stretch.sqrt() * slowness,
        }
    }

    fn runge_kutta(&self, range: f64, ray: Ray, h: f64) -> Ray {
        let a = self.slope(range, ray);
        let b = self.slope(range + 0.5 * h, ray.advanced(a, 0.5 * h));
        let c = self.slope(range + 0.5 * h, ray.advanced(b, 0.5 * h));
        let d = self.slope(range + h, ray.advanced(c, h));
        ray.advanced(a, h / 6.0).advanced(b, h / 3.0).advanced(c, h / 3.0).advanced(d, h / 6.0)
    }
}

#[kernel]
pub fn sonar_rays(oceans: &[Ocean], mut arrivals: OutSlice<Arrival>, fan: usize, steps: usize, stride: f32) {
    let Some((i, arrival)) = arrivals.get_mut() else { return };
    let (ocean, stride) = (&oceans[i / fan], f64::from(stride));
    let launch = HALF_FAN * ((2 * (i % fan) + 1) as f64 / fan as f64 - 1.0);
    let mut ray = Ray { depth: ocean.source_depth, angle_tangent: launch.tan(), time: 0.0 };
    let mut loss = 0.0;
    for step in 0..steps {
        ray = ocean.runge_kutta(step as f64 * stride, ray, stride);
        let (mirror, cost) = if ray.depth < 0.0 {
            (0.0, SURFACE_LOSS)
        } else if ray.depth > ocean.floor {
            (ocean.floor, 1.0 + 12.0 * ray.angle_tangent.abs())
        } else {
            continue;
        };
        ray = Ray { depth: 2.0 * mirror - ray.depth, angle_tangent: -ray.angle_tangent, ..ray };
        loss += cost;
    }
    *arrival = Arrival {
        depth_km: (1e-3 * ray.depth) as f32,
        angle: (ray.angle_tangent as f32).atan(),
        seconds: ray.time as f32,
        loss_db: loss as f32,
    };
}
