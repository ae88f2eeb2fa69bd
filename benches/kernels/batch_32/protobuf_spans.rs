//! Latency histograms from tracing spans in Protocol Buffers' wire format. A thread decodes whole messages, and a block
//! counts them in shared memory.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

const THREADS: usize = 256;
const SERVICES: usize = 32;
const BUCKETS: usize = 32;
/// A service's row has its buckets, and then its failures. The last counter of all is of malformed messages.
const ROW: usize = BUCKETS + 1;
const MALFORMED: usize = SERVICES * ROW;
const STATUS_ERROR: u64 = 2;

shared!(static COUNTS: [u32; MALFORMED + 1]);

enum Value<'a> {
    Varint(u64),
    Fixed64(u64),
    Bytes(&'a [u8]),
    Fixed32,
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn field(&mut self) -> Option<(u32, Value<'a>)> {
        let tag = self.varint()? as u32;
        let value = match tag & 7 {
            0 => Value::Varint(self.varint()?),
            1 => Value::Fixed64(u64::from_le_bytes(self.take(8)?.try_into().ok()?)),
            2 => {
                let length = self.varint()?;
                Value::Bytes(self.take(length as usize)?)
            }
            5 => self.take(4).map(|_| Value::Fixed32)?,
            _ => return None,
        };
        Some((tag >> 3, value))
    }
}

#[derive(Default)]
struct Span {
    service: usize,
    start: u64,
    end: u64,
    failed: bool,
}

impl Span {
    fn decode(message: &[u8]) -> Option<Self> {
        let (mut span, mut reader) = (Self::default(), Reader(message));
        while !reader.0.is_empty() {
            match reader.field()? {
                (3, Value::Varint(service)) => span.service = service as usize,
                (7, Value::Fixed64(time)) => span.start = time,
                (8, Value::Fixed64(time)) => span.end = time,
                (15, Value::Bytes(status)) => {
                    let mut status = Reader(status);
                    while !status.0.is_empty() {
                        if let (3, Value::Varint(code)) = status.field()? {
                            span.failed = code == STATUS_ERROR;
                        }
                    }
                }
                _ => {}
            }
        }
        (span.service < SERVICES && span.start <= span.end).then_some(span)
    }

    /// A bucket for each power of two, in units of 1,024 ns.
    fn bucket(&self) -> usize {
        ((self.end - self.start) >> 10).checked_ilog2().map_or(0, |log| (log as usize + 1).min(BUCKETS - 1))
    }
}

#[kernel(block_dim(256))]
pub fn protobuf_spans(data: &[u8], starts: &[u32], totals: &[DeviceCell<u32>]) {
    let t = thread::thread_idx_x() as usize;
    for count in COUNTS.iter().skip(t).step_by(THREADS) {
        count.store(0);
    }
    thread::sync_threads();

    let count = |counter: usize| {
        COUNTS[counter].as_atomic().fetch_add(1, Relaxed);
    };
    for ends in starts.windows(2).skip(thread::rank_in_grid()).step_by(thread::grid_size()) {
        match Span::decode(&data[ends[0] as usize..ends[1] as usize]) {
            Some(span) => {
                count(span.service * ROW + span.bucket());
                if span.failed {
                    count(span.service * ROW + BUCKETS);
                }
            }
            None => count(MALFORMED),
        }
    }
    thread::sync_threads();

    for (count, total) in COUNTS.iter().zip(totals).skip(t).step_by(THREADS) {
        let count = count.load();
        if count > 0 {
            total.as_atomic().fetch_add(count, Relaxed);
        }
    }
}
