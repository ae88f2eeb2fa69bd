//! How much of each mineral a pixel of a hyperspectral image holds: non-negative least squares against a library of
//! spectra, by coordinate descent. A block keeps the library and its Gram matrix in shared memory.

use core::array;

use cuda_std::prelude::*;

const THREADS: usize = 256;
const BANDS: usize = 224;
const MINERALS: usize = 12;
/// A band that water vapour absorbs, or a dead detector.
const NO_DATA: u16 = 0;
const PER_COUNT: f32 = 1e-4;

type Mix = [f32; MINERALS];

shared!(static LIBRARY: [Mix; BANDS]);
shared!(static GRAM: [Mix; MINERALS]);
shared!(static INVERSE_DIAGONAL: [f32; MINERALS]);

fn add_scaled(sum: &mut Mix, scale: f32, terms: Mix) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum += scale * term;
    }
}

/// The cube has a plane for each band. A pixel's shares add up to one.
#[kernel(block_dim(256))]
pub fn mineral_unmix(cube: &[u16], library: &[Mix], gram: &[Mix], mut shares: OutSlice<Mix>, sweeps: u32) {
    let t = thread::thread_idx_x() as usize;
    for band in (t..BANDS).step_by(THREADS) {
        LIBRARY[band].store(library[band]);
    }
    if t < MINERALS {
        GRAM[t].store(gram[t]);
        INVERSE_DIAGONAL[t].store(gram[t][t].recip());
    }
    thread::sync_threads();

    let pixels = shares.len();
    let Some((pixel, shares)) = shares.get_mut() else { return };
    // Each spectrum's product with what the mix leaves unexplained.
    let mut residual = [0.0; MINERALS];
    for (spectra, &count) in LIBRARY.iter().zip(cube[pixel..].iter().step_by(pixels)) {
        if count != NO_DATA {
            add_scaled(&mut residual, f32::from(count) * PER_COUNT, spectra.load());
        }
    }

    let mut mix: Mix = [0.0; MINERALS];
    for _ in 0..sweeps {
        for (mineral, amount) in mix.iter_mut().enumerate() {
            let better = (*amount + residual[mineral] * INVERSE_DIAGONAL[mineral].load()).max(0.0);
            add_scaled(&mut residual, *amount - better, GRAM[mineral].load());
            *amount = better;
        }
    }
    let scale = mix.iter().sum::<f32>().max(1e-6).recip();
    *shares = array::from_fn(|mineral| scale * mix[mineral]);
}
