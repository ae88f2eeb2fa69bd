//! Tracks a bunch of protons round a synchrotron of thin magnets, a thread to each particle.

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
#[repr(C, u32)]
pub enum Element {
    Drift { length: f64 },
    Bend { angle: f64, curvature: f64 },
    Quadrupole { strength: f64 },
    Sextupole { strength: f64 },
    Cavity { voltage: f64, wavenumber: f64 },
    Collimator { half_width: f64, half_height: f64 },
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Particle {
    x: f64,
    px: f64,
    y: f64,
    py: f64,
    /// How far it is ahead of the reference particle.
    z: f64,
    /// Its relative excess of momentum.
    delta: f64,
}

struct Lost;

impl Particle {
    fn pass(&mut self, element: Element) -> Result<(), Lost> {
        match element {
            Element::Drift { length } => {
                let momentum = 1.0 + self.delta;
                let reach = length / (momentum * momentum - self.px * self.px - self.py * self.py).sqrt();
                self.x += reach * self.px;
                self.y += reach * self.py;
                self.z += length - reach * momentum;
            }
            Element::Bend { angle, curvature } => {
                self.px += angle * (self.delta - curvature * self.x);
                self.z -= angle * self.x;
            }
            Element::Quadrupole { strength } => {
                self.px -= strength * self.x;
                self.py += strength * self.y;
            }
            Element::Sextupole { strength } => {
                self.px -= 0.5 * strength * (self.x * self.x - self.y * self.y);
                self.py += strength * self.x * self.y;
            }
            Element::Cavity { voltage, wavenumber } => self.delta += voltage * (wavenumber * self.z).sin(),
            Element::Collimator { half_width, half_height } => {
                if self.x.abs() > half_width || self.y.abs() > half_height {
                    return Err(Lost);
                }
            }
        }
        Ok(())
    }
}

/// Gives each particle's last coordinates in thousandths, and the turns that it completed.
#[kernel]
pub fn beam_tracking(ring: &[Element], bunch: &[Particle], mut fates: OutSlice<[f32; 7]>, turns: usize) {
    let Some((i, fate)) = fates.get_mut() else { return };
    let mut particle = bunch[i];
    let survived =
        (0..turns).take_while(|_| ring.iter().try_for_each(|&it| particle.pass(it)).is_ok()).count();
    let Particle { x, px, y, py, z, delta } = particle;
    fate[..6].copy_from_slice(&[x, px, y, py, z, delta].map(|value| (1e3 * value) as f32));
    fate[6] = survived as f32;
}
