//! Farthest point sampling, with which networks for 3-D perception thin a point cloud. A block has a cloud, and again
//! and again picks the point that is farthest from all that it has picked.

use core::array;

use bytemuck::{Pod, Zeroable};
use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 512;
const PER_THREAD: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Point([f32; 3]);

impl Point {
    fn square_distance(self, other: Self) -> f32 {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b) * (a - b)).sum()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Candidate {
    distance: f32,
    index: u32,
}

impl Candidate {
    /// Of two that are equally far, the earlier.
    fn farther(self, other: Self) -> Self {
        if (other.distance, self.index) > (self.distance, other.index) { other } else { self }
    }
}

/// A cloud has at most `THREADS * PER_THREAD` points, and its first is picked first.
#[kernel(block_dim(512))]
pub fn farthest_points(points: &[Point], starts: &[u32], picks: &[DeviceCell<u32>], samples: usize) {
    let (t, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let cloud = &points[starts[block] as usize..starts[block + 1] as usize];
    let Some((first, rest)) = picks[block * samples..][..samples].split_first() else { return };
    // Places past the cloud's end have a distance that never wins.
    let mut own: [(Point, f32); PER_THREAD] = array::from_fn(|k| match cloud.get(k * THREADS + t) {
        Some(&point) => (point, f32::INFINITY),
        None => (Point::default(), -1.0),
    });

    let mut latest = 0;
    if t == 0 {
        first.store(latest);
    }
    for pick in rest {
        let centre = cloud[latest as usize];
        let mut best = Candidate { distance: -1.0, index: 0 };
        for (k, (point, distance)) in own.iter_mut().enumerate() {
            *distance = distance.min(point.square_distance(centre));
            if *distance > best.distance {
                best = Candidate { distance: *distance, index: (k * THREADS + t) as u32 };
            }
        }
        latest = Block::reduce(best, Candidate::farther).index;
        if t == 0 {
            pick.store(latest);
        }
    }
}
