//! One round of Boruvka's minimum spanning forest: finds the lightest edge out of each component, with a warp for each vertex.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LANES: usize = 32;

#[repr(C, align(8))]
#[derive(Clone, Copy)]
pub struct Edge {
    target: u32,
    weight: u32,
}

/// The components so far, as trees in which a root is its own parent.
struct Forest<'a>(&'a [u32]);

impl Forest<'_> {
    fn root(&self, mut vertex: u32) -> u32 {
        loop {
            let parent = self.0[vertex as usize];
            if parent == vertex {
                return vertex;
            }
            vertex = parent;
        }
    }
}

/// Greater for a lighter edge, and among equals for the lower component, so that the choices make no long cycle.
/// Zero stands for no edge.
fn merit(weight: u32, component: u32) -> u64 {
    !(u64::from(weight) << 32 | u64::from(component))
}

#[kernel(block_dim(256))]
pub fn boruvka_edges(offsets: &[u32], edges: &[Edge], parents: &[u32], lightest: &[DeviceCell<u64>]) {
    let (vertex, lane) = (thread::rank_in_grid() / LANES, thread::rank_in_grid() % LANES);
    if vertex >= parents.len() {
        return;
    }
    let forest = Forest(parents);
    let own = forest.root(vertex as u32);
    let adjacent = &edges[offsets[vertex] as usize..offsets[vertex + 1] as usize];
    let best = adjacent
        .iter()
        .skip(lane)
        .step_by(LANES)
        .filter_map(|&Edge { target, weight }| {
            let other = forest.root(target);
            (other != own).then(|| merit(weight, other))
        })
        .max();
    let best = Warp::max(best.unwrap_or(0));
    if lane == 0 && best != 0 {
        lightest[own as usize].as_atomic().fetch_max(best, Relaxed);
    }
}
