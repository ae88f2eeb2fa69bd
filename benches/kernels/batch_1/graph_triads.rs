//! The triangles through each vertex of a graph with sorted adjacency lists, one warp to a vertex.
use cuda_std::prelude::*;
use cuda_std::warp::{self, WarpReductionOp};

const WARP: usize = 32;

struct Graph<'a> {
    offsets: &'a [u32],
    targets: &'a [u32],
}

impl Graph<'_> {
    fn neighbours(&self, vertex: usize) -> &[u32] {
        &self.targets[self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize]
    }
}

fn contains(sorted: &[u32], key: u32) -> bool {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = (low + high) / 2;
        match sorted[middle].cmp(&key) {
            core::cmp::Ordering::Equal => return true,
            core::cmp::Ordering::Less => low = middle + 1,
            core::cmp::Ordering::Greater => high = middle,
        }
    }
    false
}

/// # Safety
/// `triangles` must be valid and overlap no other argument, and blocks must be rows of whole warps.
#[kernel]
pub unsafe fn graph_triads(offsets: &[u32], targets: &[u32], triangles: *mut [u32]) {
    let index = thread::index_1d() as usize;
    let (vertex, lane) = (index / WARP, index % WARP);
    // SAFETY: only the first lane of a vertex's warp writes its element.
    let triangles = unsafe { &mut *triangles };
    if vertex >= triangles.len() {
        return;
    }
    let graph = Graph { offsets, targets };
    let own = graph.neighbours(vertex);
    let mut count = 0;
    for &other in own {
        let theirs = graph.neighbours(other as usize);
        let (short, long) = if own.len() <= theirs.len() { (own, theirs) } else { (theirs, own) };
        for k in (lane..short.len()).step_by(WARP) {
            count += u32::from(contains(long, short[k]));
        }
    }
    // SAFETY: the whole warp has the same vertex, so all of it is here.
    let total = unsafe { warp::warp_reduce(u32::MAX, count, WarpReductionOp::Add) };
    if lane == 0 {
        triangles[vertex] = total / 2;
    }
}
