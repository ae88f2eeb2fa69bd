//! Bishop's factor of safety for trial slip circles through an embankment, a block to each cross-section.

use cuda_std::prelude::*;

const STATIONS: usize = 65;
const SLICES: usize = 20;
const ITERATIONS: usize = 8;
/// The unit weight of water, in kN per cubic metre.
const WATER: f32 = 9.81;

#[repr(C)]
pub struct Soil {
    top: f32,
    bottom: f32,
    unit_weight: f32,
    cohesion: f32,
    friction: f32,
}

#[repr(C)]
pub struct Section {
    /// The level of the ground at each metre.
    ground: [f32; STATIONS],
    water_table: f32,
    /// From the top down.
    soils: [Soil; 3],
}

impl Section {
    fn level(&self, x: f32) -> f32 {
        let station = (x as usize).min(STATIONS - 2);
        let (left, right) = (self.ground[station], self.ground[station + 1]);
        left + (right - left) * (x - station as f32)
    }
}

#[derive(Clone, Copy, Default)]
struct Slice {
    resistance: f32,
    cos: f32,
    sin_friction: f32,
}

/// A trial is where the circle enters and leaves the ground, and how far its centre is from that chord, in chords.
#[kernel(block_dim(256))]
pub fn slope_circles(sections: &[Section], trials: &[[f32; 3]], mut factors: OutSlice<f32>) {
    let Some((_, out)) = factors.get_mut() else { return };
    let section = &sections[thread::block_idx_x() as usize];
    let [entry, exit, offset] = trials[thread::thread_idx_x() as usize];
    let (crest, toe) = (section.level(entry), section.level(exit));
    let (run, fall) = (exit - entry, crest - toe);
    let centre = (entry + 0.5 * run + offset * fall, toe + 0.5 * fall + offset * run);
    let radius = ((run * run + fall * fall) * (0.25 + offset * offset)).sqrt();
    let width = run / SLICES as f32;

    let mut slices = [Slice::default(); SLICES];
    let mut driving = 0.0;
    for (i, slice) in slices.iter_mut().enumerate() {
        let x = entry + (i as f32 + 0.5) * width;
        let sin = (centre.0 - x) / radius;
        let cos = (1.0 - sin * sin).sqrt();
        let (surface, base) = (section.level(x), centre.1 - radius * cos);
        let (mut stress, mut cohesion, mut friction) = (0.0, 0.0, 0.0);
        for soil in &section.soils {
            stress += soil.unit_weight * (surface.min(soil.top) - base.max(soil.bottom)).max(0.0);
            // The strength is the mean over a shear band a metre thick.
            let share = ((base + 0.5).min(soil.top) - (base - 0.5).max(soil.bottom)).max(0.0);
            cohesion += share * soil.cohesion;
            friction += share * soil.friction;
        }
        let pore_pressure = WATER * (section.water_table.min(surface) - base).max(0.0);
        let resistance = width * (cohesion + (stress - pore_pressure) * friction);
        *slice = Slice { resistance, cos, sin_friction: sin * friction };
        driving += width * stress * sin;
    }

    *out = (0..ITERATIONS).fold(1.5, |factor: f32, _| {
        let mobilised = factor.recip();
        let resisting =
            slices.iter().map(|it| it.resistance / (it.cos + it.sin_friction * mobilised).max(0.2));
        resisting.sum::<f32>() / driving
    });
}
