//! Chip testing: the first test pattern that exposes each stuck-at fault of a levelised netlist.
#![forbid(unsafe_code)]

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 128;
const INPUTS: usize = 256;
const MAX_NETS: usize = 4608;
const UNDETECTED: u32 = u32::MAX;

// Each net's value under 32 patterns.
shared!(static NETS: [u32; MAX_NETS]);

#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Kind {
    Not,
    And,
    Or,
    Nand,
    Nor,
    Xor,
    Mux,
    AndOrInvert,
}

/// Gate `g` drives net `INPUTS + g`.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Gate {
    kind: Kind,
    pins: [u16; 3],
}

impl Gate {
    fn evaluate(self) -> u32 {
        let pin = |i: usize| NETS[usize::from(self.pins[i])].load();
        let a = pin(0);
        match self.kind {
            Kind::Not => !a,
            Kind::And => a & pin(1),
            Kind::Or => a | pin(1),
            Kind::Nand => !(a & pin(1)),
            Kind::Nor => !(a | pin(1)),
            Kind::Xor => a ^ pin(1),
            Kind::Mux => (a & pin(1)) | (!a & pin(2)),
            Kind::AndOrInvert => !((a & pin(1)) | pin(2)),
        }
    }
}

/// Block `2 * net + value` holds `net` at `value`. `responses` are those of a good chip at the `observed` nets.
#[kernel(block_dim(128))]
pub fn fault_simulation(
    gates: &[Gate],
    level_starts: &[u32],
    patterns: &[[u32; INPUTS]],
    observed: &[u32],
    responses: &[u32],
    first_detection: &[DeviceCell<u32>],
) {
    let (t, fault) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let (faulty_net, stuck) = (fault / 2, if fault % 2 == 1 { u32::MAX } else { 0 });
    let drive = |net: usize, value: u32| NETS[net].store(if net == faulty_net { stuck } else { value });

    let detection = patterns.iter().enumerate().find_map(|(word, inputs)| {
        for net in (t..INPUTS).step_by(THREADS) {
            drive(net, inputs[net]);
        }
        thread::sync_threads();
        for level in level_starts.windows(2) {
            for g in (level[0] as usize + t..level[1] as usize).step_by(THREADS) {
                drive(INPUTS + g, gates[g].evaluate());
            }
            thread::sync_threads();
        }
        let expected = &responses[word * observed.len()..][..observed.len()];
        let pairs = observed.iter().zip(expected).skip(t).step_by(THREADS);
        let wrong = pairs.fold(0, |wrong, (&net, good)| wrong | (NETS[net as usize].load() ^ good));
        let wrong = Block::reduce(wrong, |a, b| a | b);
        (wrong != 0).then(|| 32 * word as u32 + wrong.trailing_zeros())
    });
    if t == 0 {
        first_detection[fault].store(detection.unwrap_or(UNDETECTED));
    }
}
