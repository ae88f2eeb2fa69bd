//! Matches a lidar scan to a map of Gaussians in hashed voxels, by the normal distributions transform.
//! A row of blocks has one candidate pose. Each block writes its part of the score, gradient and Hessian.

use std::array;

use cuda_std::glam::{IVec3, Vec3};
use cuda_std::group::{Group, Warp};
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const THREADS: usize = 256;
/// The score, six slopes, and the upper triangle of the Hessian.
const TERMS: usize = 28;
const EMPTY: u64 = u64::MAX;
const NEIGHBOURS: [IVec3; 7] =
    [IVec3::ZERO, IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

#[repr(C)]
pub struct Voxel {
    mean: Vec3,
    /// The inverse covariance: xx, xy, xz, yy, yz and zz.
    precision: [f32; 6],
}

impl Voxel {
    fn weigh(&self, v: Vec3) -> Vec3 {
        let [xx, xy, xz, yy, yz, zz] = self.precision;
        Vec3::new(
            xx * v.x + xy * v.y + xz * v.z,
            xy * v.x + yy * v.y + yz * v.z,
            xz * v.x + yz * v.y + zz * v.z,
        )
    }
}

/// A table with linear probing, whose size is a power of two.
struct Map<'a> {
    keys: &'a [u64],
    voxels: &'a [Voxel],
}

impl Map<'_> {
    fn get(&self, cell: IVec3) -> Option<&Voxel> {
        let key = cell.to_array().into_iter().fold(0, |key, c| (key << 21) | (c & 0x1f_ffff) as u64);
        let mask = self.keys.len() - 1;
        let mut slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & mask;
        loop {
            match self.keys[slot] {
                found if found == key => return Some(&self.voxels[slot]),
                EMPTY => return None,
                _ => slot = (slot + 1) & mask,
            }
        }
    }
}

shared!(static PARTIALS: [[f32; TERMS]; THREADS / 32]);

/// Lengths are in voxels, and a pose is the rows of a 3 by 4 matrix.
#[allow(clippy::needless_range_loop, reason = "it walks a triangle")]
#[kernel(block_dim(256))]
pub fn lidar_match(
    points: &[F32x4],
    poses: &[[F32x4; 3]],
    keys: &[u64],
    voxels: &[Voxel],
    sums: &[DeviceCell<[f32; TERMS]>],
    sharpness: f32,
) {
    let map = Map { keys, voxels };
    let (candidate, blocks) = (thread::block_idx_y() as usize, thread::grid_dim_x() as usize);
    let pose = poses[candidate];

    let mut terms = [0.0; TERMS];
    for i in (thread::index_1d() as usize..points.len()).step_by(blocks * THREADS) {
        let p = points[i];
        // Fused, so that the voxel of a point does not depend on rounding.
        let turned = Vec3::from(pose.map(|row| row.x.mul_add(p.x, row.y.mul_add(p.y, row.z * p.z))));
        let placed = turned + Vec3::from(pose.map(|row| row.w));
        let cell = placed.floor().as_ivec3();
        // How a vector projects on the motions of the point: three shifts and three turns.
        let project = |v: Vec3| {
            let moment = turned.cross(v);
            [v.x, v.y, v.z, moment.x, moment.y, moment.z]
        };
        let Vec3 { x, y, z } = turned;
        let motions =
            [Vec3::X, Vec3::Y, Vec3::Z, Vec3::new(0.0, -z, y), Vec3::new(z, 0.0, -x), Vec3::new(-y, x, 0.0)];
        for voxel in NEIGHBOURS.iter().filter_map(|&step| map.get(cell + step)) {
            let error = placed - voxel.mean;
            let pull = voxel.weigh(error);
            let weight = p.w * (-sharpness * error.dot(pull)).exp();
            terms[0] += weight;
            for (term, slope) in terms[1..7].iter_mut().zip(project(pull)) {
                *term += weight * slope;
            }
            let hessian: [[f32; 6]; 6] = array::from_fn(|row| project(voxel.weigh(motions[row])));
            let mut next = 7;
            for row in 0..6 {
                for column in row..6 {
                    terms[next] += weight * hessian[row][column];
                    next += 1;
                }
            }
        }
    }

    let t = thread::thread_idx_x() as usize;
    for (term, partial) in terms.into_iter().zip(PARTIALS[t / 32].iter()) {
        let sum = Warp::sum(term);
        if Warp::rank() == 0 {
            partial.store(sum);
        }
    }
    thread::sync_threads();
    if t < TERMS {
        let block = candidate * blocks + thread::block_idx_x() as usize;
        sums[block][t].store(PARTIALS.iter().map(|warp| warp[t].load()).sum());
    }
}
