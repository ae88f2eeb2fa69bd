//! Brandes's algorithm for the betweenness of a network's vertices. A block counts the shortest paths from one source,
//! level by level, and then walks back to find how much that source depends on each vertex.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const THREADS: usize = 256;
const MAX_VERTICES: usize = 2048;
const UNSEEN: u32 = u32::MAX;

shared! {
    static DEPTHS: [u32; MAX_VERTICES];
    static PATHS: [f32; MAX_VERTICES];
    static DEPENDENCIES: [f32; MAX_VERTICES];
    /// The vertices in the order of their discovery.
    static QUEUE: [u16; MAX_VERTICES];
    static QUEUED: u32;
    static LEVEL_STARTS: [u16; MAX_VERTICES + 1];
}

struct Graph<'a> {
    starts: &'a [u32],
    targets: &'a [u32],
}

impl Graph<'_> {
    fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let edges = self.starts[vertex] as usize..self.starts[vertex + 1] as usize;
        self.targets[edges].iter().map(|&target| target as usize)
    }
}

#[kernel(block_dim(256))]
pub fn brandes_sweeps(starts: &[u32], targets: &[u32], sources: &[u32], dependencies: &[DeviceCell<f32>]) {
    let (t, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let graph = Graph { starts, targets };
    let vertices = starts.len() - 1;
    let source = sources[block] as usize;
    let share_of =
        |start: usize, end: usize| (start + t..end).step_by(THREADS).map(|at| usize::from(QUEUE[at].load()));

    for vertex in (t..vertices).step_by(THREADS) {
        DEPTHS[vertex].store(if vertex == source { 0 } else { UNSEEN });
        PATHS[vertex].store(if vertex == source { 1.0 } else { 0.0 });
        DEPENDENCIES[vertex].store(0.0);
    }
    if t == 0 {
        QUEUE[0].store(source as u16);
        QUEUED.store(1);
        LEVEL_STARTS[0].store(0);
    }
    thread::sync_threads();

    let (mut start, mut end, mut levels) = (0, 1, 0);
    while start < end {
        levels += 1;
        for vertex in share_of(start, end) {
            let paths = PATHS[vertex].load();
            for next in graph.neighbours(vertex) {
                match DEPTHS[next].as_atomic().compare_exchange(UNSEEN, levels, Relaxed, Relaxed) {
                    Ok(_) => QUEUE[QUEUED.as_atomic().fetch_add(1, Relaxed) as usize].store(next as u16),
                    Err(depth) if depth == levels => {}
                    Err(_) => continue,
                }
                PATHS[next].as_atomic().fetch_add(paths, Relaxed);
            }
        }
        if t == 0 {
            LEVEL_STARTS[levels as usize].store(end as u16);
        }
        thread::sync_threads();
        (start, end) = (end, QUEUED.load() as usize);
        thread::sync_threads();
    }

    // Nothing depends on the last level, and the source does not count.
    for level in (1..levels as usize - 1).rev() {
        for vertex in share_of(LEVEL_STARTS[level].load().into(), LEVEL_STARTS[level + 1].load().into()) {
            let per_path: f32 = graph
                .neighbours(vertex)
                .filter(|&next| DEPTHS[next].load() as usize == level + 1)
                .map(|next| (1.0 + DEPENDENCIES[next].load()) / PATHS[next].load())
                .sum();
            DEPENDENCIES[vertex].store(PATHS[vertex].load() * per_path);
        }
        thread::sync_threads();
    }

    let row = &dependencies[block * vertices..][..vertices];
    for vertex in (t..vertices).step_by(THREADS) {
        row[vertex].store(DEPENDENCIES[vertex].load());
    }
}
