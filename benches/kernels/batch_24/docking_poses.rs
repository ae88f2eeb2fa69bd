//! Scores poses of a flexible drug molecule in a protein's affinity maps, with a warp for each pose.

use core::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LANES: usize = 32;
const WARPS: usize = 4;
const MOST_ATOMS: usize = 64;
const TORSIONS: usize = 9;
const SIDE: usize = 64;
const SPACING: f32 = 0.375;

type Vector = [f32; 3];
type Quaternion = [f32; 4];
type Map = [[[f32; SIDE]; SIDE]; SIDE];

#[repr(C)]
pub struct Pose {
    centre: Vector,
    orientation: Quaternion,
    angles: [f32; TORSIONS],
}

#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Atom {
    position: Vector,
    map: u16,
    /// A bit for each bond whose turning moves the atom, those farthest from the root first.
    bonds: u16,
}

#[repr(C)]
pub struct Bond {
    origin: Vector,
    axis: Vector,
}

#[repr(u16)]
#[derive(Clone, Copy)]
pub enum Contact {
    Steric,
    Hydrophobic,
    HydrogenBond,
}

#[repr(C, align(8))]
#[derive(Clone, Copy)]
pub struct Pair {
    atoms: [u8; 2],
    contact: Contact,
    radii: f32,
}

impl Pair {
    fn energy(self, distance: f32) -> f32 {
        let gap = distance - self.radii;
        let bell = |x: f32| (-x * x).exp();
        let steric = 0.84 * gap.min(0.0).powi(2) - 0.0356 * bell(2.0 * gap) - 0.00516 * bell(0.5 * gap - 1.5);
        match self.contact {
            Contact::Steric => steric,
            Contact::Hydrophobic => steric - 0.0351 * (1.5 - gap).clamp(0.0, 1.0),
            Contact::HydrogenBond => steric - 0.587 * (-1.43 * gap).clamp(0.0, 1.0),
        }
    }
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Rotates `v`, and adds it to `origin`.
fn place([x, y, z, w]: Quaternion, v: Vector, origin: Vector) -> Vector {
    let once = cross([x, y, z], v);
    let twice = cross([x, y, z], once);
    array::from_fn(|i| origin[i] + v[i] + 2.0 * (w * once[i] + twice[i]))
}

/// Interpolates a map, with a penalty for leaving it.
fn affinity(map: &Map, position: Vector) -> f32 {
    let mut outside = 0.0;
    let [(x, fx), (y, fy), (z, fz)] = position.map(|coordinate| {
        let scaled = coordinate * (1.0 / SPACING);
        let inside = scaled.clamp(0.0, (SIDE - 1) as f32);
        outside += (scaled - inside).abs();
        let cell = (inside as usize).min(SIDE - 2);
        (cell, inside - cell as f32)
    });
    let mix = |a: f32, b: f32, share: f32| a + share * (b - a);
    let line = |z: usize, y: usize| mix(map[z][y][x], map[z][y][x + 1], fx);
    let plane = |z: usize| mix(line(z, y), line(z, y + 1), fy);
    mix(plane(z), plane(z + 1), fz) + outside
}

shared!(static TURNS: [[Quaternion; TORSIONS]; WARPS]);
shared!(static PLACES: [[Vector; MOST_ATOMS]; WARPS]);

/// Each score is the energy with the protein, and that within the molecule.
#[kernel(block_dim(128))]
pub fn docking_poses(
    poses: &[Pose],
    atoms: &[Atom],
    bonds: &[Bond],
    pairs: &[Pair],
    maps: &[Map],
    scores: &[DeviceCell<[f32; 2]>],
) {
    let (index, t) = (thread::rank_in_grid() / LANES, thread::thread_idx_x() as usize);
    let Some(pose) = poses.get(index) else { return };
    let (lane, turns, places) = (t % LANES, &TURNS[t / LANES], &PLACES[t / LANES]);
    if let Some(&Bond { axis: [x, y, z], .. }) = bonds.get(lane) {
        let (sin, cos) = (0.5 * pose.angles[lane]).sin_cos();
        turns[lane].store([x * sin, y * sin, z * sin, cos]);
    }
    Warp::sync();

    let mut binding = 0.0;
    for (i, atom) in atoms.iter().enumerate().skip(lane).step_by(LANES) {
        let mut position = atom.position;
        for (k, bond) in bonds.iter().enumerate().filter(|(k, _)| atom.bonds >> k & 1 != 0) {
            position = place(turns[k].load(), array::from_fn(|c| position[c] - bond.origin[c]), bond.origin);
        }
        position = place(pose.orientation, position, pose.centre);
        places[i].store(position);
        binding += affinity(&maps[usize::from(atom.map)], position);
    }
    Warp::sync();

    let energies = pairs.iter().skip(lane).step_by(LANES).map(|pair| {
        let [a, b] = pair.atoms.map(|atom| places[usize::from(atom)].load());
        pair.energy(a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt())
    });
    let score = [Warp::sum(binding), Warp::sum(energies.sum::<f32>())];
    if lane == 0 {
        scores[index].store(score);
    }
}
