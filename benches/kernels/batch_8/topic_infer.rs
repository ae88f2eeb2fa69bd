//! Each document's mixture of 128 topics, by the variational step of latent Dirichlet allocation.
//! A warp has one document, and a lane four topics.

use std::array;

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Term {
    word: u32,
    count: f32,
}

fn digamma(mut x: f32) -> f32 {
    let mut shift = 0.0;
    while x < 6.0 {
        shift += x.recip();
        x += 1.0;
    }
    let inverse = x.recip();
    let square = inverse * inverse;
    let series = square * (1.0 / 12.0 - square * (1.0 / 120.0 - square * (1.0 / 252.0)));
    x.ln() - 0.5 * inverse - series - shift
}

/// `likelihoods` has each word's probability in each topic.
#[kernel]
pub fn topic_infer(
    starts: &[u32],
    terms: &[Term],
    likelihoods: &[[F32x4; 32]],
    priors: &[F32x4],
    mut mixtures: OutSlice<F32x4>,
    rounds: usize,
) {
    let Some((i, mixture)) = mixtures.get_mut() else { return };
    let (document, lane) = (i / 32, i % 32);
    let terms = &terms[starts[document] as usize..starts[document + 1] as usize];
    let prior = priors[lane].to_array();

    let length = Warp::sum(terms.iter().skip(lane).step_by(32).map(|term| term.count).sum::<f32>());
    let total = length + Warp::sum(prior.iter().sum::<f32>());
    let offset = digamma(total);
    let mut counts = prior.map(|alpha| alpha + length / 128.0);
    for _ in 0..rounds {
        let shares = counts.map(|count| (digamma(count) - offset).exp());
        let mut evidence = [0.0; 4];
        for term in terms {
            let likelihood = likelihoods[term.word as usize][lane].to_array();
            let own: f32 = shares.iter().zip(likelihood).map(|(share, p)| share * p).sum();
            let weight = term.count / (Warp::sum(own) + 1e-30);
            for (sum, p) in evidence.iter_mut().zip(likelihood) {
                *sum += weight * p;
            }
        }
        counts = array::from_fn(|k| prior[k] + shares[k] * evidence[k]);
    }
    *mixture = counts.map(|count| count / total).into();
}
