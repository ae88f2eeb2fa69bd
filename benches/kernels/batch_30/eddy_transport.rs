//! The Gent-McWilliams streamfunction of an ocean model: the slope of the neutral surfaces at the top of each cell, tapered
//! where it is steep. A thread goes down one column. The grid wraps round from east to west.

use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const MAX_SLOPE: f64 = 0.004;
const TAPER_WIDTH: f64 = 0.001;
const LEAST_STABILITY: f64 = 1e-8;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Taper {
    Clipping,
    Quadratic,
    Smooth,
}

impl Taper {
    fn factor(self, slope: f64) -> f64 {
        match self {
            Self::Clipping | Self::Quadratic if slope <= MAX_SLOPE => 1.0,
            Self::Clipping => MAX_SLOPE / slope,
            Self::Quadratic => (MAX_SLOPE * MAX_SLOPE) / (slope * slope),
            Self::Smooth => 0.5 * (1.0 + ((MAX_SLOPE - slope) / TAPER_WIDTH).tanh()),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Water {
    temperature: f64,
    salinity: f64,
}

impl Water {
    fn minus(self, other: Self) -> Self {
        Self { temperature: self.temperature - other.temperature, salinity: self.salinity - other.salinity }
    }

    fn mean(self, other: Self) -> Self {
        Self {
            temperature: 0.5 * (self.temperature + other.temperature),
            salinity: 0.5 * (self.salinity + other.salinity),
        }
    }

    /// The change of density for a small change of this water, with cabbeling and thermobaricity.
    fn density_change(self, depth: f64) -> impl Fn(Self) -> f64 {
        let (t, s) = (self.temperature - 10.0, self.salinity - 35.0);
        let expansion = 0.1655 * (1.0 + 0.05952 * t + 1.497e-4 * depth) + 2.4341e-3 * s;
        let contraction = 0.76554 * (1.0 - 7.4914e-4 * s - 1.109e-5 * depth) - 2.4341e-3 * t;
        move |change| contraction * change.salinity - expansion * change.temperature
    }
}

/// `floors` has each column's number of wet levels, and `widths` the width of the cells in each row.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn eddy_transport(
    water: &[Water],
    floors: &[u8],
    depths: &[f64],
    widths: &[f64],
    streamfunction: &[DeviceCell<F32x2>],
    columns: usize,
    row_spacing: f32,
    diffusivity: f32,
    taper: Taper,
) {
    let at = thread::index_2d();
    let (x, y, rows) = (at.x as usize, at.y as usize, widths.len());
    if x >= columns || y >= rows {
        return;
    }
    let (here, plane) = (y * columns + x, rows * columns);
    let neighbours = [
        y * columns + x.checked_sub(1).unwrap_or(columns - 1),
        y * columns + if x + 1 == columns { 0 } else { x + 1 },
        y.saturating_sub(1) * columns + x,
        (y + 1).min(rows - 1) * columns + x,
    ]
    .map(|column| (column, usize::from(floors[column])));
    let floor = usize::from(floors[here]);
    let (per_x, per_y) = (0.5 / widths[y], 0.5 / f64::from(row_spacing));

    let mut above: Option<(f64, [Water; 3])> = None;
    for (level, &depth) in depths.iter().enumerate() {
        let mut transport = F32x2::default();
        if level < floor {
            let layer = &water[level * plane..][..plane];
            let centre = layer[here];
            let [west, east, south, north] =
                neighbours.map(|(column, floor)| if level < floor { layer[column] } else { centre });
            let (eastward, northward) = (east.minus(west), north.minus(south));
            if let Some((top, [upper, upper_eastward, upper_northward])) = above {
                let density = centre.mean(upper).density_change(0.5 * (top + depth));
                let rise = (depth - top) / density(centre.minus(upper)).max(LEAST_STABILITY);
                let slope_x = density(eastward.mean(upper_eastward)) * per_x * rise;
                let slope_y = density(northward.mean(upper_northward)) * per_y * rise;
                let strength =
                    f64::from(diffusivity) * taper.factor((slope_x * slope_x + slope_y * slope_y).sqrt());
                transport = F32x2::new((strength * slope_x) as f32, (strength * slope_y) as f32);
            }
            above = Some((depth, [centre, eastward, northward]));
        }
        streamfunction[level * plane + here].store(transport);
    }
}
