//! Blurs a panorama for image-based lighting, at several roughnesses, by filtered importance sampling of the GGX lobe.

use core::array;
use core::f32::consts::{PI, TAU};

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

type Colour = [f32; 3];

fn mix(a: Colour, b: Colour, share: f32) -> Colour {
    array::from_fn(|c| a[c] + share * (b[c] - a[c]))
}

/// An equirectangular image and its mipmaps. Each is twice as wide as it is high, and a power of two.
struct Panorama<'a> {
    texels: &'a [F32x4],
    starts: &'a [u32],
    height: usize,
}

impl Panorama<'_> {
    /// Wraps around in longitude, and stops at the poles.
    fn bilinear(&self, level: usize, u: f32, v: f32) -> Colour {
        let image = &self.texels[self.starts[level] as usize..];
        let height = self.height >> level;
        let width = 2 * height;
        let (x, y) = (u * width as f32 - 0.5, (v * height as f32 - 0.5).max(0.0));
        let (left, top) = (x.floor(), y.floor());
        let columns = [0, 1].map(|step| (left as isize + step) as usize & (width - 1));
        let [upper, lower] = [0, 1].map(|step| {
            let row = (top as usize + step).min(height - 1);
            let [a, b] = columns.map(|column| image[row * width + column]);
            mix([a.x, a.y, a.z], [b.x, b.y, b.z], x - left)
        });
        mix(upper, lower, y - top)
    }

    fn trilinear(&self, [x, y, z]: [f32; 3], detail: f32) -> Colour {
        let (u, v) = (y.atan2(x) * (1.0 / TAU), (x * x + y * y).sqrt().atan2(z) * (1.0 / PI));
        let last = self.starts.len() - 1;
        let detail = detail.clamp(0.0, last as f32);
        let level = (detail as usize).min(last - 1);
        mix(self.bilinear(level, u, v), self.bilinear(level + 1, u, v), detail - level as f32)
    }
}

/// The output is a stack of images that are `height` high, one for each roughness.
#[kernel(block_dim(16, 8))]
pub fn ggx_prefilter(
    texels: &[F32x4],
    starts: &[u32],
    roughnesses: &[f32],
    output: &[DeviceCell<F32x4>],
    source_height: usize,
    height: usize,
    samples: u32,
) {
    let at = thread::index_2d();
    let (x, y, width) = (at.x as usize, at.y as usize, 2 * height);
    let Some(&roughness) = roughnesses.get(y / height).filter(|_| x < width) else { return };
    let panorama = Panorama { texels, starts, height: source_height };

    let (sin_phi, cos_phi) = (TAU * (x as f32 + 0.5) / width as f32).sin_cos();
    let (sin_theta, cos_theta) = (PI * ((y % height) as f32 + 0.5) / height as f32).sin_cos();
    let normal = [sin_theta * cos_phi, sin_theta * sin_phi, cos_theta];
    let south = [cos_theta * cos_phi, cos_theta * sin_phi, -sin_theta];
    let east = [-sin_phi, cos_phi, 0.0];
    let alpha = roughness * roughness;
    let (alpha2, step) = (alpha * alpha, 1.0 / samples as f32);
    let texel_angle = TAU / (source_height * source_height) as f32;

    let (mut sum, mut total) = ([0.0; 3], 0.0);
    for i in 0..samples {
        // A point of Hammersley's set gives a half vector, about which the normal is reflected.
        let (turn, rise) = (i.reverse_bits() as f32 / 4_294_967_296.0, (i as f32 + 0.5) * step);
        let spread = 1.0 - rise + alpha2 * rise;
        let (cos2, sin2) = ((1.0 - rise) / spread, alpha2 * rise / spread);
        let (up, out) = (cos2 - sin2, 2.0 * (cos2 * sin2).sqrt());
        if up <= 0.0 {
            continue;
        }
        let (sin, cos) = (TAU * turn).sin_cos();
        let light = array::from_fn(|c| up * normal[c] + out * (cos * south[c] + sin * east[c]));
        let density = spread * spread / (4.0 * PI * alpha2);
        let colour = panorama.trilinear(light, 0.5 * (step / (density * texel_angle)).log2() + 1.0);
        for (sum, channel) in sum.iter_mut().zip(colour) {
            *sum += up * channel;
        }
        total += up;
    }
    let [red, green, blue] = sum.map(|channel| channel / total);
    output[y * width + x].store(F32x4::new(red, green, blue, 1.0));
}
