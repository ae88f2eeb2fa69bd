//! Haralick's texture features, in four directions, of each patch of a pathology slide.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const PATCH: usize = 64;
const GREYS: usize = 32;
const DIRECTIONS: [(isize, usize); 4] = [(1, 0), (1, 1), (0, 1), (-1, 1)];

shared! {
    static TILE: [[u8; PATCH]; PATCH];
    /// How often each grey has each other as its neighbour. The spare column spreads a column over the banks.
    static PAIRS: [[[u32; GREYS + 1]; GREYS]; 4];
}

/// Each warp takes a direction, and writes its contrast, homogeneity, energy, entropy and correlation.
#[kernel(block_dim(32, 4))]
pub fn tissue_texture(slide: &[u8], features: &[DeviceCell<[f32; 5]>], width: usize) {
    let (lane, direction) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (across, down) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let pairs = &PAIRS[direction];
    for row in pairs.iter() {
        row[lane].store(0);
    }
    for y in (direction..PATCH).step_by(DIRECTIONS.len()) {
        let row = &slide[(down * PATCH + y) * width + across * PATCH..][..PATCH];
        for x in (lane..PATCH).step_by(32) {
            TILE[y][x].store(row[x] / (256 / GREYS) as u8);
        }
    }
    thread::sync_threads();

    let (dx, dy) = DIRECTIONS[direction];
    let grey = |x: usize, y: usize| usize::from(TILE[y][x].load());
    for y in 0..PATCH - dy {
        for x in (lane..PATCH).step_by(32) {
            if let Some(beside) = x.checked_add_signed(dx).filter(|&x| x < PATCH) {
                pairs[grey(x, y)][grey(beside, y + dy)].as_atomic().fetch_add(1, Relaxed);
            }
        }
    }
    thread::sync_threads();

    // Each lane takes a row of the matrix, made symmetric.
    let share = 0.5 / ((PATCH - dx.unsigned_abs()) * (PATCH - dy)) as f32;
    let [mut mass, mut contrast, mut homogeneity, mut energy, mut entropy] = [0.0f32; 5];
    for other in 0..GREYS {
        let count = pairs[lane][other].load() + pairs[other][lane].load();
        if count > 0 {
            let p = count as f32 * share;
            let gap = lane.abs_diff(other).pow(2) as f32;
            mass += p;
            contrast += p * gap;
            homogeneity += p / (1.0 + gap);
            energy += p * p;
            entropy -= p * p.log2();
        }
    }
    let mean = Warp::sum(mass * lane as f32);
    let variance = Warp::sum(mass * (lane as f32 - mean).powi(2));
    let [contrast, homogeneity, energy, entropy] = [contrast, homogeneity, energy, entropy].map(Warp::sum);
    if lane == 0 {
        let correlation = 1.0 - contrast / (2.0 * variance).max(1e-6);
        let patch = down * thread::grid_dim_x() as usize + across;
        features[patch * DIRECTIONS.len() + direction].store([
            contrast,
            homogeneity,
            energy,
            entropy,
            correlation,
        ]);
    }
}
