//! Pools each proposed region of a detector's feature maps into 7 by 7 bins of bilinear samples.

use cuda_std::prelude::*;

const BINS: usize = 7;

#[repr(C)]
pub struct Region {
    image: u32,
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

struct Plane<'a> {
    values: &'a [f32],
    width: usize,
    height: usize,
}

impl Plane<'_> {
    fn sample(&self, x: f32, y: f32) -> f32 {
        let x = x.clamp(0.0, (self.width - 1) as f32);
        let y = y.clamp(0.0, (self.height - 1) as f32);
        let (x0, y0) = (x as usize, y as usize);
        let (x1, y1) = ((x0 + 1).min(self.width - 1), (y0 + 1).min(self.height - 1));
        let (fx, fy) = (x - x0 as f32, y - y0 as f32);
        let at = |x: usize, y: usize| self.values[y * self.width + x];
        let upper = (1.0 - fx) * at(x0, y0) + fx * at(x1, y0);
        let lower = (1.0 - fx) * at(x0, y1) + fx * at(x1, y1);
        (1.0 - fy) * upper + fy * lower
    }
}

#[kernel]
pub fn roi_align(
    features: &[f32],
    regions: &[Region],
    mut pooled: OutSlice<f32>,
    channels: usize,
    width: usize,
    height: usize,
    scale: f32,
) {
    let Some((i, pooled)) = pooled.get_mut() else { return };
    let (column, row) = (i % BINS, i / BINS % BINS);
    let channel = i / (BINS * BINS) % channels;
    let region = &regions[i / (BINS * BINS) / channels];
    let start = (region.image as usize * channels + channel) * width * height;
    let plane = Plane { values: &features[start..start + width * height], width, height };

    let bin_width = (region.right - region.left) * scale / BINS as f32;
    let bin_height = (region.bottom - region.top) * scale / BINS as f32;
    let left = region.left * scale - 0.5 + column as f32 * bin_width;
    let top = region.top * scale - 0.5 + row as f32 * bin_height;
    // About one sample for each feature that the bin covers.
    let (across, down) = (bin_width.ceil() as usize, bin_height.ceil() as usize);
    let (dx, dy) = (bin_width / across as f32, bin_height / down as f32);

    let mut sum = 0.0;
    for sy in 0..down {
        for sx in 0..across {
            sum += plane.sample(left + (sx as f32 + 0.5) * dx, top + (sy as f32 + 0.5) * dy);
        }
    }
    *pooled = sum / (across * down).max(1) as f32;
}
