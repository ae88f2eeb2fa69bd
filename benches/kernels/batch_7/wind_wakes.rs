//! The yield of wind farms under Gaussian wakes. A warp takes one layout in one direction, and a lane one turbine.

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x2;

const TURBINES: u32 = 32;
const SPEEDS: usize = 6;

/// A turbine's behaviour at a whole number of metres a second.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Operation {
    power: f32,
    thrust: f32,
}

fn operate(curve: &[Operation], speed: f32) -> Operation {
    let below = (speed as usize).min(curve.len() - 2);
    let (a, b, share) = (curve[below], curve[below + 1], speed - below as f32);
    Operation {
        power: a.power + share * (b.power - a.power),
        thrust: a.thrust + share * (b.thrust - a.thrust),
    }
}

#[repr(C)]
pub struct Wind {
    speed: f32,
    probability: f32,
}

/// One direction of the wind rose.
#[repr(C)]
pub struct Sector {
    bearing: f32,
    turbulence: f32,
    winds: [Wind; SPEEDS],
}

/// What the wakes so far have done to a turbine's wind, each as a square.
#[derive(Default)]
struct Inflow {
    deficit: f32,
    turbulence: f32,
}

impl Inflow {
    fn speed(&self, free: f32) -> f32 {
        free * (1.0 - self.deficit.sqrt()).max(0.0)
    }

    /// Distances are in rotor diameters.
    fn add_wake(&mut self, behind: f32, aside: f32, thrust: f32, turbulence: f32) {
        let root = (1.0 - thrust).sqrt();
        let width = (0.38 * turbulence + 0.004) * behind + 0.2 * (0.5 * (1.0 + root) / root).sqrt();
        let spread = 1.0 / (width * width);
        let shape = behind.min(1.0) * (-0.5 * aside * aside * spread).exp();
        let deficit = shape * (1.0 - (1.0 - 0.125 * thrust * spread).max(0.1).sqrt());
        let added = shape / (1.5 + 0.8 * behind / thrust.sqrt());
        self.deficit += deficit * deficit;
        self.turbulence = self.turbulence.max(added * added);
    }
}

#[kernel(block_dim(128))]
pub fn wind_wakes(layouts: &[[F32x2; 32]], rose: &[Sector], curve: &[Operation], mut yields: OutSlice<f32>) {
    let Some((i, expected)) = yields.get_mut() else { return };
    let (farm, lane) = (i / 32, i % 32);
    let (site, sector) = (layouts[farm / rose.len()][lane], &rose[farm % rose.len()]);
    let (sin, cos) = sector.bearing.sin_cos();
    let (along, across) = (site.x * cos + site.y * sin, site.y * cos - site.x * sin);

    let is_upwind = |&other: &u32| (Warp::shuffle(along, other), other) < (along, lane as u32);
    let rank = (0..TURBINES).filter(is_upwind).count() as u32;

    let mut total = 0.0;
    for wind in &sector.winds {
        let mut inflow = Inflow::default();
        for turn in 0..TURBINES - 1 {
            let source = Warp::ballot(rank == turn).trailing_zeros();
            let speed = Warp::shuffle(inflow.speed(wind.speed), source);
            let added = Warp::shuffle(inflow.turbulence, source);
            let behind = along - Warp::shuffle(along, source);
            let aside = across - Warp::shuffle(across, source);
            if behind > 0.0 {
                let turbulence = (sector.turbulence * sector.turbulence + added).sqrt();
                inflow.add_wake(behind, aside, operate(curve, speed).thrust, turbulence);
            }
        }
        total += wind.probability * operate(curve, inflow.speed(wind.speed)).power;
    }
    *expected = total;
}
