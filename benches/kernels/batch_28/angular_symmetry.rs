//! The angular symmetry functions that describe an atom to an ANI neural potential. A warp takes an atom in a periodic
//! box, and each lane one feature of every pair of its neighbours.

use std::array;

use cuda_std::FloatExt;
use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 4;
const SPECIES: usize = 4;
const SPECIES_PAIRS: usize = SPECIES * (SPECIES + 1) / 2;
const SECTORS: usize = 8;
const CUTOFF: f32 = 3.5;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Atom {
    position: [f32; 3],
    species: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bond {
    direction: [f32; 3],
    length: f32,
    fade: f32,
    species: u32,
}

shared! {
    static BONDS: [[Bond; 32]; WARPS];
    static FEATURES: [[[f32; 32]; SPECIES_PAIRS]; WARPS];
}

impl Bond {
    /// `None` beyond the cutoff.
    fn between(centre: Atom, other: Atom, side: f32) -> Option<Self> {
        let offset: [f32; 3] = array::from_fn(|axis| {
            let d = other.position[axis] - centre.position[axis];
            d - side * (d / side).round_ties_even()
        });
        let length = dot(offset, offset).sqrt();
        (length < CUTOFF).then(|| Self {
            direction: offset.map(|d| d / length),
            length,
            fade: 0.5 + 0.5 * (length / CUTOFF).sincospi().1,
            species: other.species,
        })
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Each atom has up to 32 `candidates`.
#[kernel(block_dim(128))]
pub fn angular_symmetry(
    atoms: &[Atom],
    starts: &[u32],
    candidates: &[u32],
    output: &[DeviceCell<f32>],
    side: f32,
    eta: f32,
    zeta: f32,
) {
    let t = thread::thread_idx_x() as usize;
    let (warp, lane) = (t / 32, t % 32);
    let i = thread::block_idx_x() as usize * WARPS + warp;
    let Some(&centre) = atoms.get(i) else { return };
    let (bonds, features) = (&BONDS[warp], &FEATURES[warp]);

    let candidates = &candidates[starts[i] as usize..starts[i + 1] as usize];
    let bond = candidates.get(lane).and_then(|&j| Bond::between(centre, atoms[j as usize], side));
    let near = Warp::ballot(bond.is_some());
    if let Some(bond) = bond {
        bonds[(near & ((1 << lane) - 1)).count_ones() as usize].store(bond);
    }
    for row in features.iter() {
        row[lane].store(0.0);
    }
    Warp::sync();

    let shell = 0.9 + 0.65 * (lane / SECTORS) as f32;
    let (sector_sin, sector_cos) = (((lane % SECTORS) as f32 + 0.5) / SECTORS as f32).sincospi();
    let bonds = &bonds[..near.count_ones() as usize];
    for (j, first) in bonds.iter().map(DeviceCell::load).enumerate() {
        for second in bonds[j + 1..].iter().map(DeviceCell::load) {
            let cos = 0.95 * dot(first.direction, second.direction);
            let sin = (1.0 - cos * cos).sqrt();
            let angular = (0.5 + 0.5 * (cos * sector_cos + sin * sector_sin)).powf(zeta);
            let radial = (-eta * (0.5 * (first.length + second.length) - shell).powi(2)).exp();
            let (low, high) = (first.species.min(second.species), first.species.max(second.species));
            let feature = &features[(high * (high + 1) / 2 + low) as usize][lane];
            feature.store(feature.load() + 2.0 * angular * radial * first.fade * second.fade);
        }
    }
    for (pair, row) in features.iter().enumerate() {
        output[(i * SPECIES_PAIRS + pair) * 32 + lane].store(row[lane].load());
    }
}
