//! Where a deduplicating backup may cut a stream into chunks, by FastCDC's rolling gear hash.

use cuda_std::prelude::*;

/// Bytes for each thread.
const SEGMENT: usize = 512;
/// The hash forgets a byte after this many more.
const WINDOW: usize = 64;
/// A chunk that is still short needs all of these bits to be zero, and a long one only some.
const STRICT: u64 = 0x0003_5907_0353_0000;
const LOOSE: u64 = 0x0000_5900_0353_0000;

/// The stream is read sixteen bytes at a time.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Line([u8; 16]);

/// A segment's first cut of each kind, as the number of bytes before it or zero, and how many it has.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Cuts {
    first_strict: u16,
    first_loose: u16,
    strict: u16,
    loose: u16,
}

impl Cuts {
    fn note(&mut self, offset: u16, is_strict: bool) {
        if self.loose == 0 {
            self.first_loose = offset;
        }
        self.loose += 1;
        if is_strict {
            if self.strict == 0 {
                self.first_strict = offset;
            }
            self.strict += 1;
        }
    }
}

shared!(static GEAR: [u64; 256]);

fn roll(hash: u64, byte: u8) -> u64 {
    (hash << 1).wrapping_add(GEAR[usize::from(byte)].load())
}

#[kernel(block_dim(256))]
pub fn backup_chunks(stream: &[Line], gear: &[u64], mut segments: OutSlice<Cuts>) {
    let t = thread::thread_idx_x() as usize;
    GEAR[t].store(gear[t]);
    thread::sync_threads();
    let Some((segment, out)) = segments.get_mut() else { return };

    let start = segment * SEGMENT / 16;
    let lead_in = &stream[start.saturating_sub(WINDOW / 16)..start];
    let mut hash = lead_in.iter().flat_map(|line| line.0).fold(0, roll);
    let mut cuts = Cuts::default();
    for (i, line) in stream[start..].iter().take(SEGMENT / 16).enumerate() {
        for (j, byte) in line.0.into_iter().enumerate() {
            hash = roll(hash, byte);
            if hash & LOOSE == 0 {
                cuts.note((16 * i + j + 1) as u16, hash & STRICT == 0);
            }
        }
    }
    *out = cuts;
}
