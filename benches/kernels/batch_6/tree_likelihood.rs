//! Phylogenetics: the log-likelihood of a DNA alignment on a tree, by Felsenstein's pruning with four rates.
#![forbid(unsafe_code)]

use core::array;

use cuda_std::group::{Block, Warp};
use cuda_std::prelude::*;

const RATES: usize = 4;
const MAX_DEPTH: usize = 8;

/// A number for each of A, C, G and T.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Bases([f32; 4]);

impl Bases {
    fn dot(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}

/// A node of the tree, which is listed in postorder.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Node {
    Tip { taxon: u32 },
    Join,
}

/// A branch's matrix of substitution probabilities at each rate.
type Branch = [[Bases; 4]; RATES];

/// Four lanes share a site, one for each rate. A byte of `alignment` has a bit for each base that it may be.
#[kernel]
pub fn tree_likelihood(
    nodes: &[Node],
    branches: &[Branch],
    alignment: &[u8],
    weights: &[f32],
    frequencies: &[Bases],
    block_sums: &[DeviceCell<f32>],
) {
    let sites = weights.len();
    let (own_site, rate) = (thread::rank_in_grid() / RATES, thread::rank_in_grid() % RATES);
    let site = own_site.min(sites - 1);

    let mut stack = [Bases([0.0; 4]); MAX_DEPTH];
    let mut depth = 0;
    let mut log_scale = 0.0;
    for (node, branch) in nodes.iter().zip(branches) {
        let below = match *node {
            Node::Tip { taxon } => {
                let allowed = alignment[taxon as usize * sites + site];
                Bases(array::from_fn(|base| f32::from((allowed >> base) & 1)))
            }
            Node::Join => {
                depth -= 2;
                let (left, right) = (stack[depth], stack[depth + 1]);
                let mut product: [f32; 4] = array::from_fn(|base| left.0[base] * right.0[base]);
                let largest = product.into_iter().fold(0.0, f32::max);
                if largest < 1e-8 {
                    let scale = largest.recip();
                    product = product.map(|p| p * scale);
                    log_scale += largest.ln();
                }
                Bases(product)
            }
        };
        stack[depth] = Bases(branch[rate].map(|row| row.dot(&below)));
        depth += 1;
    }

    let own = stack[0].dot(&frequencies[0]).ln() + log_scale;
    let peak = [1, 2].into_iter().fold(own, |peak, mask| peak.max(Warp::shuffle_xor(peak, mask)));
    let total = [1, 2].into_iter().fold((own - peak).exp(), |sum, mask| sum + Warp::shuffle_xor(sum, mask));
    let counts = rate == 0 && own_site < sites;
    let sum = Block::sum(if counts { weights[site] * (peak + (total / RATES as f32).ln()) } else { 0.0 });
    if thread::thread_idx_x() == 0 {
        block_sums[thread::block_idx_x() as usize].store(sum);
    }
}
