//! Liveness analysis of a program's functions. A warp has a function, and a lane 32 of its variables.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 4;
const MOST_BLOCKS: usize = 48;

/// How a basic block ends. Targets count from the start of the function.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Exit {
    Return,
    Jump(u32),
    Branch(u32, u32),
}

#[repr(C)]
pub struct Effects {
    /// The variables that a block reads before it writes them.
    reads: [u32; 32],
    writes: [u32; 32],
}

shared! {
    static LIVE_IN: [[[u32; 32]; MOST_BLOCKS]; WARPS];
}

/// Gives the number of variables that are live at the end of each block, and how many of them just pass through.
#[kernel(block_dim(128))]
pub fn live_variables(
    starts: &[u32],
    exits: &[Exit],
    effects: &[Effects],
    pressures: &[DeviceCell<[u32; 2]>],
) {
    let t = thread::thread_idx_x() as usize;
    let (function, lane) = (thread::rank_in_grid() / 32, t % 32);
    let Some(&[first, last]) = starts.get(function..function + 2) else { return };
    let blocks = first as usize..last as usize;
    let (exits, effects, pressures) = (&exits[blocks.clone()], &effects[blocks.clone()], &pressures[blocks]);

    let live_in = &LIVE_IN[t / 32][..exits.len()];
    let live_out = |exit: Exit| {
        let at = |target: u32| live_in[target as usize][lane].load();
        match exit {
            Exit::Return => 0,
            Exit::Jump(target) => at(target),
            Exit::Branch(taken, otherwise) => at(taken) | at(otherwise),
        }
    };
    for set in live_in {
        set[lane].store(0);
    }

    loop {
        let mut changed = false;
        for ((&exit, effect), set) in exits.iter().zip(effects).zip(live_in).rev() {
            let live = effect.reads[lane] | (live_out(exit) & !effect.writes[lane]);
            changed |= live != set[lane].load();
            set[lane].store(live);
        }
        if !Warp::any(changed) {
            break;
        }
    }

    for ((&exit, effect), pressure) in exits.iter().zip(effects).zip(pressures) {
        let live = live_out(exit);
        let untouched = live & !(effect.reads[lane] | effect.writes[lane]);
        let counts = [live, untouched].map(|set| Warp::sum(set.count_ones()));
        if lane == 0 {
            pressure.store(counts);
        }
    }
}
