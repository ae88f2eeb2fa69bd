//! Delay-and-sum beamforming of plane-wave ultrasound, with a thread for each pixel.
//! Lengths are in samples: the distance that sound travels between two of them.

use cuda_std::FloatExt;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

/// One steered transmission.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Wave {
    sin: f32,
    cos: f32,
    delay: f32,
}

/// The baseband signal between two samples, or `None` outside the record.
fn interpolate(trace: &[F32x2], at: f32) -> Option<(f32, f32)> {
    if at < 0.0 {
        return None;
    }
    let i = at as usize;
    let (after, before) = (trace.get(i + 1)?, trace[i]);
    let t = at - i as f32;
    Some((before.x + t * (after.x - before.x), before.y + t * (after.y - before.y)))
}

#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel(block_dim(8, 32))]
pub fn ultrasound_image(
    echoes: &[F32x2],
    waves: &[Wave],
    elements: &[f32],
    xs: &[f32],
    depths: &[f32],
    image: &[DeviceCell<f32>],
    samples: usize,
    cycles_per_sample: f32,
    f_number: f32,
) {
    let pixel = thread::index_2d();
    let (column, row) = (pixel.x as usize, pixel.y as usize);
    let (Some(&x), Some(&z)) = (xs.get(column), depths.get(row)) else { return };
    let per_aperture = 2.0 * f_number / z;
    let half_turns = 2.0 * cycles_per_sample;

    let (mut real, mut imaginary) = (0.0, 0.0);
    for (e, &element) in elements.iter().enumerate() {
        let dx = x - element;
        let offset = dx * per_aperture;
        if offset.abs() >= 1.0 {
            continue;
        }
        let window = 1.0 - offset * offset;
        let back = dx.mul_add(dx, z * z).sqrt();
        for (w, wave) in waves.iter().enumerate() {
            let path = x.mul_add(wave.sin, z.mul_add(wave.cos, wave.delay)) + back;
            let trace = &echoes[(e * waves.len() + w) * samples..][..samples];
            if let Some((i, q)) = interpolate(trace, path) {
                // Put back the carrier's phase.
                let (sin, cos) = (half_turns * path).sincospi();
                real += window * (i * cos - q * sin);
                imaginary += window * (i * sin + q * cos);
            }
        }
    }
    image[row * xs.len() + column].store(f32::hypot(real, imaginary));
}
