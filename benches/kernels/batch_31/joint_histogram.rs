//! The joint histograms of two scans' intensities, for registration by mutual information: one for each trial pose of the
//! moving scan. A warp takes rows of the fixed scan, and a block counts in shared memory.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const BINS: usize = 64;
const THREADS: usize = 256;
const WARPS: usize = THREADS / 32;

shared!(static COUNTS: [u32; BINS * BINS]);

/// An affine map of voxel coordinates, with 16 bits of fraction.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pose([[i32; 4]; 3]);

impl Pose {
    fn apply(&self, [x, y, z]: [i32; 3]) -> [i32; 3] {
        self.0.map(|[a, b, c, shift]| a * x + b * y + c * z + shift)
    }
}

struct Volume<'a> {
    voxels: &'a [u8],
    size: [usize; 3],
}

impl Volume<'_> {
    /// The intensity between voxels, if they surround the point.
    fn sample(&self, point: [i32; 3]) -> Option<u8> {
        let cell =
            |axis: usize| usize::try_from(point[axis] >> 16).ok().filter(|at| at + 1 < self.size[axis]);
        let (x, y, z) = (cell(0)?, cell(1)?, cell(2)?);
        let [u, v, w] = point.map(|coordinate| (coordinate >> 8 & 255) as u32);
        let blend = |low: u32, high: u32, share: u32| low * (256 - share) + high * share;
        let line = |y: usize, z: usize| {
            let at = (z * self.size[1] + y) * self.size[0] + x;
            blend(self.voxels[at].into(), self.voxels[at + 1].into(), u)
        };
        let plane = |z: usize| blend(line(y, z), line(y + 1, z), v);
        Some((blend(plane(z), plane(z + 1), w) >> 24) as u8)
    }
}

/// Voxels of the fixed scan that are zero lie outside the patient.
#[kernel(block_dim(256))]
pub fn joint_histogram(
    fixed: &[u8],
    moving: &[u8],
    poses: &[Pose],
    histograms: &[DeviceCell<u32>],
    width: usize,
    height: usize,
    depth: usize,
) {
    let (t, trial) = (thread::thread_idx_x() as usize, thread::block_idx_y() as usize);
    for count in COUNTS.iter().skip(t).step_by(THREADS) {
        count.store(0);
    }
    thread::sync_threads();

    let (pose, moving) = (poses[trial], Volume { voxels: moving, size: [width, height, depth] });
    let first_row = thread::block_idx_x() as usize * WARPS + t / 32;
    for row in (first_row..height * depth).step_by(thread::grid_dim_x() as usize * WARPS) {
        let (y, z) = (row % height, row / height);
        for (x, &here) in fixed[row * width..][..width].iter().enumerate().skip(t % 32).step_by(32) {
            if here != 0
                && let Some(there) = moving.sample(pose.apply([x as i32, y as i32, z as i32]))
            {
                COUNTS[usize::from(here / 4) * BINS + usize::from(there / 4)]
                    .as_atomic()
                    .fetch_add(1, Relaxed);
            }
        }
    }
    thread::sync_threads();

    let histogram = &histograms[trial * BINS * BINS..][..BINS * BINS];
    for bin in (t..BINS * BINS).step_by(THREADS) {
        let count = COUNTS[bin].load();
        if count > 0 {
            histogram[bin].as_atomic().fetch_add(count, Relaxed);
        }
    }
}
