//! Replays a processor's memory trace on designs of cache, a warp to each set and a lane to each way.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// Under interval prediction, the worth of a line that has just been hit.
const IMMINENT: u32 = 3;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Policy {
    LeastRecent,
    FirstIn,
    /// Static re-reference interval prediction.
    Interval,
}

#[repr(C)]
pub struct Design {
    policy: Policy,
    ways: u32,
}

#[derive(Clone, Copy)]
struct Line {
    tag: u32,
    is_dirty: bool,
    /// The line with the least is evicted.
    worth: u32,
}

/// `trace` is sorted by set. Each access is a tag, above a bit that is set for a write.
/// Counts the hits, the misses and the write-backs.
#[kernel(block_dim(128))]
pub fn cache_replay(trace: &[u32], starts: &[u32], designs: &[Design], tallies: &[DeviceCell<[u32; 3]>]) {
    let (set, lane) = (thread::index_1d() as usize / 32, thread::thread_idx_x() % 32);
    let (index, sets) = (thread::block_idx_y() as usize, starts.len() - 1);
    if set >= sets {
        return;
    }
    let Design { policy, ways } = designs[index];
    let accesses = &trace[starts[set] as usize..starts[set + 1] as usize];

    let mut line = Line { tag: u32::MAX, is_dirty: false, worth: 0 };
    let (mut clock, mut hits, mut write_backs) = (0, 0, 0);
    for batch in accesses.chunks(32) {
        let fetched = batch.get(lane as usize).copied().unwrap_or(0);
        for turn in 0..batch.len() as u32 {
            let access = Warp::shuffle(fetched, turn);
            let (tag, is_write) = (access >> 1, access & 1 == 1);
            clock += 1;
            if Warp::any(line.tag == tag) {
                hits += 1;
                if line.tag == tag {
                    line.is_dirty |= is_write;
                    line.worth = match policy {
                        Policy::LeastRecent => clock,
                        Policy::FirstIn => line.worth,
                        Policy::Interval => IMMINENT,
                    };
                }
                continue;
            }
            let victim = Warp::min(if lane < ways { line.worth << 5 | lane } else { u32::MAX });
            let worth = match policy {
                Policy::LeastRecent | Policy::FirstIn => clock,
                Policy::Interval => {
                    // All lines age until one is worth nothing.
                    line.worth = line.worth.saturating_sub(victim >> 5);
                    1
                }
            };
            if lane == victim % 32 {
                write_backs += u32::from(line.is_dirty);
                line = Line { tag, is_dirty: is_write, worth };
            }
        }
    }

    let write_backs = Warp::sum(write_backs);
    if lane == 0 {
        tallies[index * sets + set].store([hits, clock - hits, write_backs]);
    }
}
