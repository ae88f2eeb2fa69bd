//! For each order of jobs through a line of machines, finds the move of one job that finishes the work soonest.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const MACHINES: usize = 15;
const MAX_JOBS: usize = 64;

shared!(static TIMES: [[u32; MACHINES]; MAX_JOBS]);

/// Takes the job at one place, and puts it in at another.
#[derive(Clone, Copy)]
struct Move {
    from: usize,
    to: usize,
}

impl Move {
    /// Where the job that ends at `place` was before.
    fn origin(self, place: usize) -> usize {
        if place == self.to {
            self.from
        } else if (self.from..self.to).contains(&place) {
            place + 1
        } else if (self.to..=self.from).contains(&place) {
            place - 1
        } else {
            place
        }
    }

    fn makespan(self, jobs: usize) -> u32 {
        let mut free_at = [0; MACHINES];
        for place in 0..jobs {
            let mut done = 0;
            for (free, time) in free_at.iter_mut().zip(TIMES[self.origin(place)].iter()) {
                done = done.max(*free) + time.load();
                *free = done;
            }
        }
        free_at[MACHINES - 1]
    }
}

/// Gives the makespan, and the two places of the first move that reaches it.
#[kernel(block_dim(256))]
pub fn flow_shop(times: &[[u32; MACHINES]], orders: &[u8], best_moves: &[DeviceCell<[u32; 3]>]) {
    let (t, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let jobs = times.len();
    let order = &orders[block * jobs..][..jobs];
    for i in (t..jobs * MACHINES).step_by(THREADS) {
        let (place, machine) = (i / MACHINES, i % MACHINES);
        TIMES[place][machine].store(times[usize::from(order[place])][machine]);
    }
    thread::sync_threads();

    let own = (t..jobs * jobs)
        .step_by(THREADS)
        .map(|number| Move { from: number / jobs, to: number % jobs })
        .filter(|step| step.from != step.to)
        .map(|step| (step.makespan(jobs) << 16) | ((step.from as u32) << 8) | step.to as u32)
        .min();
    let best = Block::min(own.unwrap_or(u32::MAX));
    if t == 0 {
        best_moves[block].store([best >> 16, (best >> 8) & 0xff, best & 0xff]);
    }
}
