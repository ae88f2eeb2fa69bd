//! Forms a synthetic-aperture radar image by back-projecting range-compressed pulses onto terrain. Ranges are in double
//! precision, as they are hundreds of thousands of wavelengths.

use cuda_std::FloatExt;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

#[repr(C, align(16))]
pub struct Pulse {
    antenna: [f64; 3],
    /// The range of the first sample.
    near_range: f64,
}

impl Pulse {
    fn range_to(&self, point: [f64; 3]) -> f64 {
        self.antenna.iter().zip(point).map(|(a, p)| (a - p) * (a - p)).sum::<f64>().sqrt()
    }
}

/// The echo between two samples; `None` outside the window.
fn interpolate(echo: &[F32x2], position: f64) -> Option<F32x2> {
    if position < 0.0 {
        return None;
    }
    let below = position as usize;
    let &[a, b] = echo.get(below..)?.first_chunk()?;
    let t = position.fract() as f32;
    Some(F32x2::new(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)))
}

#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn sar_focus(
    pulses: &[Pulse],
    echoes: &[F32x2],
    terrain: &[f32],
    image: &[DeviceCell<F32x2>],
    side: usize,
    samples: usize,
    pixel_size: f32,
    samples_per_metre: f32,
    wavelength: f32,
) {
    let at = thread::index_2d();
    let (x, y) = (at.x as usize, at.y as usize);
    if x >= side || y >= side {
        return;
    }
    let ground = |i: usize| (i as f64 - 0.5 * side as f64) * f64::from(pixel_size);
    let point = [ground(x), ground(y), f64::from(terrain[y * side + x])];
    let turns_per_metre = 2.0 / f64::from(wavelength);

    let mut sum = F32x2::default();
    for (pulse, echo) in pulses.iter().zip(echoes.chunks_exact(samples)) {
        let range = pulse.range_to(point);
        if let Some(sample) = interpolate(echo, (range - pulse.near_range) * f64::from(samples_per_metre)) {
            let (sin, cos) = (2.0 * (range * turns_per_metre).fract() as f32).sincospi();
            sum.x += sample.x * cos - sample.y * sin;
            sum.y += sample.x * sin + sample.y * cos;
        }
    }
    image[y * side + x].store(sum);
}
