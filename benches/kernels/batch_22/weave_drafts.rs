//! Whether weaving drafts for eight shafts make sound cloth, a warp to each repeat of 32 ends and 32 picks.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const REPEAT: usize = 32;
const SHAFTS: usize = 8;

#[repr(C)]
pub struct Draft {
    /// The shaft of each end.
    threading: [u8; REPEAT],
    /// The treadle of each pick.
    treadling: [u8; REPEAT],
    /// A bit for each shaft that each treadle lifts.
    tie_up: [u8; SHAFTS],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Report {
    longest_end_float: u32,
    longest_pick_float: u32,
    interlacings: u32,
    hangs_together: u32,
}

/// The most threads in a row that a thread passes on one side, as the pattern repeats.
fn longest_float(thread: u32) -> u32 {
    let mut unchanged = !(thread ^ thread.rotate_left(1));
    let mut length = 1;
    while unchanged != 0 && length < REPEAT as u32 {
        unchanged &= unchanged.rotate_left(1);
        length += 1;
    }
    length
}

/// Whether lifting the first pick lifts every thread, given the threads that this lane's end and pick lie on.
fn lifts_all(under_end: u32, under_pick: u32) -> bool {
    let mut picks = 1;
    loop {
        let ends = Warp::ballot(under_end & picks != 0);
        let lifted = picks | Warp::ballot(under_pick & ends != 0);
        if lifted == picks {
            return picks & ends == u32::MAX;
        }
        picks = lifted;
    }
}

#[kernel(block_dim(256))]
pub fn weave_drafts(drafts: &[Draft], reports: &[DeviceCell<Report>]) {
    let (index, lane) = (thread::rank_in_grid() / REPEAT, thread::rank_in_grid() % REPEAT);
    let Some(draft) = drafts.get(index) else { return };
    let own_shaft = usize::from(draft.threading[lane]);
    let shed = draft.tie_up[usize::from(draft.treadling[lane])];

    // This lane's row and column of the drawdown, with a bit wherever the end is on top.
    let (mut pick, mut end) = (0, 0);
    for shaft in 0..SHAFTS {
        let (is_threaded, is_lifted) = (own_shaft == shaft, shed >> shaft & 1 != 0);
        let (ends, picks) = (Warp::ballot(is_threaded), Warp::ballot(is_lifted));
        if is_lifted {
            pick |= ends;
        }
        if is_threaded {
            end = picks;
        }
    }

    let crossings = |thread: u32| (thread ^ thread.rotate_left(1)).count_ones();
    let report = Report {
        longest_end_float: Warp::max(longest_float(end)),
        longest_pick_float: Warp::max(longest_float(pick)),
        interlacings: Warp::sum(crossings(end) + crossings(pick)),
        hangs_together: u32::from(lifts_all(end, !pick) && lifts_all(!end, pick)),
    };
    if lane == 0 {
        reports[index].store(report);
    }
}
