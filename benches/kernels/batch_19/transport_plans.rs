//! Optimal transport between pairs of weighted point clouds by Sinkhorn's scaling, a block to each pair.

use cuda_std::prelude::*;

const POINTS: usize = 64;

#[repr(C, align(16))]
pub struct Point {
    position: [f32; 3],
    mass: f32,
}

#[repr(C)]
pub struct Problem {
    sources: [Point; POINTS],
    targets: [Point; POINTS],
}

fn squared_distance(a: &Point, b: &Point) -> f32 {
    a.position.iter().zip(&b.position).map(|(a, b)| (a - b) * (a - b)).sum()
}

shared! {
    static GIBBS: [[f32; POINTS + 1]; POINTS];
    static SOURCE_SCALES: [f32; POINTS];
    static TARGET_SCALES: [f32; POINTS];
}

/// Gives where the plan sends each source, on average.
#[kernel(block_dim(64))]
pub fn transport_plans(problems: &[Problem], mut images: OutSlice<[f32; 3]>, blur: f32, rounds: usize) {
    let t = thread::thread_idx_x() as usize;
    let Problem { sources, targets } = &problems[thread::block_idx_x() as usize];
    let row = &GIBBS[t];

    let sharpness = -1.0 / blur;
    for (entry, target) in row.iter().zip(targets) {
        entry.store((sharpness * squared_distance(&sources[t], target)).exp());
    }
    TARGET_SCALES[t].store(1.0);
    thread::sync_threads();

    let mut scale = 1.0;
    for _ in 0..rounds {
        let sent: f32 = row.iter().zip(TARGET_SCALES.iter()).map(|(k, v)| k.load() * v.load()).sum();
        scale = sources[t].mass / sent;
        SOURCE_SCALES[t].store(scale);
        thread::sync_threads();
        let received: f32 = GIBBS.iter().zip(SOURCE_SCALES.iter()).map(|(k, u)| k[t].load() * u.load()).sum();
        TARGET_SCALES[t].store(targets[t].mass / received);
        thread::sync_threads();
    }

    let mut image = [0.0; 3];
    for (j, target) in targets.iter().enumerate() {
        let flow = row[j].load() * TARGET_SCALES[j].load();
        for (sum, x) in image.iter_mut().zip(target.position) {
            *sum += flow * x;
        }
    }
    if let Some((_, out)) = images.get_mut() {
        let share = scale / sources[t].mass;
        *out = image.map(|x| share * x);
    }
}
