//! The correlators of a software GPS receiver. A block takes a millisecond of one satellite's signal, removes
//! the carrier, and sums it against five shifted copies of the satellite's code.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::{Group, Warp};
use cuda_std::prelude::*;

const THREADS: usize = 256;
const CHIPS: usize = 1023;
const PHASES: usize = 64;
const TAPS: usize = 5;

#[derive(Clone, Copy)]
#[repr(C, align(2))]
pub struct Iq {
    i: i8,
    q: i8,
}

/// Code phases are in chips with 32 bits of fraction, and carrier phases in 2^-32 turns.
#[repr(C)]
pub struct Epoch {
    code_phase: u64,
    code_step: u64,
    carrier_phase: u32,
    carrier_step: u32,
    first_sample: u32,
    samples: u32,
    satellite: u32,
    tap_spacing: u32,
}

shared! {
    static CODE: [i32; CHIPS];
    static CARRIER: [[i32; 2]; PHASES];
}

#[kernel(block_dim(256))]
pub fn gnss_correlate(
    signal: &[Iq],
    epochs: &[Epoch],
    codes: &[[u32; 32]],
    carrier: &[Iq],
    sums: &[DeviceCell<[[i32; 2]; TAPS]>],
) {
    let (block, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let epoch = &epochs[block];
    let code = &codes[epoch.satellite as usize];
    for chip in (t..CHIPS).step_by(THREADS) {
        CODE[chip].store(if (code[chip / 32] >> (chip % 32)) & 1 == 0 { 1 } else { -1 });
    }
    if t < PHASES {
        CARRIER[t].store([carrier[t].i.into(), carrier[t].q.into()]);
    }
    thread::sync_threads();

    let window = &signal[epoch.first_sample as usize..][..epoch.samples as usize];
    let mut taps = [[0; 2]; TAPS];
    for (n, sample) in window.iter().enumerate().skip(t).step_by(THREADS) {
        let turn = epoch.carrier_phase.wrapping_add(epoch.carrier_step.wrapping_mul(n as u32));
        let [cos, sin] = CARRIER[(turn >> 26) as usize].load();
        let (i, q) = (i32::from(sample.i), i32::from(sample.q));
        let (in_phase, quadrature) = (i * cos + q * sin, q * cos - i * sin);
        let earliest = epoch.code_phase + epoch.code_step * n as u64;
        for (k, tap) in taps.iter_mut().enumerate() {
            let phase = earliest + k as u64 * u64::from(epoch.tap_spacing);
            let chip = CODE[(phase >> 32) as usize % CHIPS].load();
            tap[0] += chip * in_phase;
            tap[1] += chip * quadrature;
        }
    }

    for (tap, totals) in taps.into_iter().zip(sums[block].iter()) {
        for (part, total) in tap.into_iter().zip(totals.iter()) {
            let sum = Warp::sum(part);
            if Warp::rank() == 0 {
                total.as_atomic().fetch_add(sum, Relaxed);
            }
        }
    }
}
