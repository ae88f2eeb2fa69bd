//! Matches applicants to posts by deferred acceptance, a block to each market and a thread to each applicant.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const POSTS: usize = 256;
const CHOICES: usize = 12;
const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(C, align(2))]
pub struct Choice {
    post: u8,
    /// Where the employer ranks this applicant. Lower is better.
    rank: u8,
}

#[derive(Clone, Copy)]
enum Status {
    Free,
    Waiting { post: usize, bid: u32 },
    Unmatched,
}

shared! {
    /// The best bid for each post so far.
    static HELD: [u32; POSTS];
}

/// Gives each applicant's post, and its place on their list.
#[kernel(block_dim(256))]
pub fn stable_matches(lists: &[[Choice; CHOICES]], mut matches: OutSlice<[i32; 2]>) {
    let applicant = thread::thread_idx_x();
    let mut choices = lists[thread::rank_in_grid()].iter();
    HELD[applicant as usize].store(VACANT);
    thread::sync_threads();

    let mut status = Status::Free;
    loop {
        if let Status::Free = status {
            status = choices.next().map_or(Status::Unmatched, |choice| {
                let (post, bid) = (usize::from(choice.post), u32::from(choice.rank) << 8 | applicant);
                HELD[post].as_atomic().fetch_min(bid, Relaxed);
                Status::Waiting { post, bid }
            });
        }
        thread::sync_threads();
        let is_rejected = matches!(status, Status::Waiting { post, bid } if HELD[post].load() != bid);
        if is_rejected {
            status = Status::Free;
        }
        if thread::sync_threads_count(is_rejected.into()) == 0 {
            break;
        }
    }

    if let Some((_, out)) = matches.get_mut() {
        *out = match status {
            Status::Waiting { post, .. } => [post as i32, (CHOICES - choices.len()) as i32],
            Status::Free | Status::Unmatched => [-1, 0],
        };
    }
}
