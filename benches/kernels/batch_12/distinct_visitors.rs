//! Counts each web site's page views and purchases in a span of time, and sketches its visitors with HyperLogLog.

use cuda_std::atomic::{AtomicU32, Ordering::Relaxed};
use cuda_std::prelude::*;

const SITES: usize = 256;
const PRECISION: u32 = 12;
const VIEW: u8 = 0;
const PURCHASE: u8 = 2;
const ROBOT: u8 = 1;

#[repr(C, align(16))]
pub struct Event {
    visitor: u64,
    time: u32,
    site: u16,
    kind: u8,
    flags: u8,
}

#[repr(C)]
pub struct Report {
    views: AtomicU32,
    purchases: AtomicU32,
    registers: [AtomicU32; 1 << PRECISION],
}

shared! {
    static VIEWS: [u32; SITES];
    static PURCHASES: [u32; SITES];
}

/// MurmurHash3's finaliser.
fn mix(mut key: u64) -> u64 {
    for factor in [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53] {
        key = (key ^ (key >> 33)).wrapping_mul(factor);
    }
    key ^ (key >> 33)
}

impl Report {
    fn note(&self, visitor: u64) {
        let hash = mix(visitor);
        let rank = (hash << PRECISION).leading_zeros().min(64 - PRECISION) + 1;
        self.registers[(hash >> (64 - PRECISION)) as usize].fetch_max(rank, Relaxed);
    }
}

#[kernel(block_dim(256))]
pub fn distinct_visitors(events: &[Event], reports: &[Report], from: u32, until: u32) {
    let t = thread::thread_idx_x() as usize;
    VIEWS[t].store(0);
    PURCHASES[t].store(0);
    thread::sync_threads();

    let own = events.iter().skip(thread::rank_in_grid()).step_by(thread::grid_size());
    for event in own.filter(|event| event.flags & ROBOT == 0 && (from..until).contains(&event.time)) {
        let site = usize::from(event.site);
        reports[site].note(event.visitor);
        let counts = match event.kind {
            VIEW => &VIEWS,
            PURCHASE => &PURCHASES,
            _ => continue,
        };
        counts[site].as_atomic().fetch_add(1, Relaxed);
    }
    thread::sync_threads();

    for (total, count) in [(&reports[t].views, VIEWS[t].load()), (&reports[t].purchases, PURCHASES[t].load())]
    {
        if count != 0 {
            total.fetch_add(count, Relaxed);
        }
    }
}
