//! A scan that reads and writes each element once. A warp takes rows of 32 packets, one packet for each lane.

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::vector::U32x4;
use cuda_std::{DeviceCell, misc, shared, unroll};

use super::look_back::Chain;
use super::memory::{Packets, cells, part_of, prefetch, tile_of};
use super::shape::{MOST_BYTES, SCAN_THREADS, packet, scan_items};
use super::{Operator, lanes};

const WARPS: usize = SCAN_THREADS / 32;

/// How far ahead a tile asks for input, for each multiprocessor. The L2 cache of any GPU has half as much again.
const BYTES_AHEAD: usize = 48 << 10;

// Each warp's total, and then the total of all that comes before the warp.
shared!(static WARP_TOTALS: [U32x4; WARPS * MOST_BYTES / 16]);

/// Scans a warp's elements among themselves, and returns their total.
#[inline(always)]
fn scan_rows<T: Pod>(operator: &impl Operator<T>, items: &mut [T], inclusive: bool) -> T {
    let (len, mut carry) = (const { packet(size_of::<T>()) }, operator.identity());
    for row in 0..const { scan_items(size_of::<T>()) / packet(size_of::<T>()) } {
        unroll!();
        let mut own = items[row * len];
        for column in 1..len {
            unroll!();
            own = operator.combine(own, items[row * len + column]);
        }
        let (below, all) = lanes::scan(operator, own);
        let mut before = operator.combine(carry, below);
        for column in 0..len {
            unroll!();
            let through = operator.combine(before, items[row * len + column]);
            items[row * len + column] = if inclusive { through } else { before };
            before = through;
        }
        carry = operator.combine(carry, all);
    }
    carry
}

/// Each tile of the input needs a block, and a status in `state`.
#[inline(always)]
pub fn scan<T: Pod>(
    operator: &impl Operator<T>,
    tile: usize,
    input: &[T],
    output: &[DeviceCell<T>],
    state: &[DeviceCell<u64>],
    inclusive: bool,
) {
    let (len, count) = const { (packet(size_of::<T>()), scan_items(size_of::<T>())) };
    let ((warp, lane), whole, rows) = (lanes::place(SCAN_THREADS), SCAN_THREADS * count, count / len);
    let (chain, is_last) = (Chain::new(state), (tile + 1) * whole >= input.len());
    let (rest, output) = (part_of(input, tile * whole, usize::MAX), tile_of(output, tile, whole));
    let input = tile_of(rest, 0, whole);
    if input.is_empty() {
        return;
    }
    let packet_of = |row: usize| (warp * rows + row) * 32 + lane;
    // An element's place, from this thread's first.
    let offset = |item: usize| item / len * 32 * len + item % len;

    let mut items: [T; 32] = Zeroable::zeroed();
    let items = &mut items[..count];
    if let Some(packets) = Packets::new(input, 0, whole) {
        for row in 0..rows {
            unroll!();
            packets.load::<true>(packet_of(row), &mut items[row * len..]);
        }
    } else {
        let (last, padding) = (input.len() - 1, operator.decode(operator.identity()));
        for (index, item) in items.iter_mut().enumerate() {
            unroll!();
            let index = packet_of(0) * len + offset(index);
            let element = input[index.min(last)];
            *item = if index <= last { element } else { padding };
        }
    }
    // Memory would else be idle while the blocks wait for one another. A tile has at most 128 bytes for each thread.
    let ahead = misc::multiprocessor_id_limit() as usize * const { BYTES_AHEAD / size_of::<T>() };
    prefetch(part_of(rest, ahead, whole), 128 * (warp * 32 + lane));
    for item in items.iter_mut() {
        unroll!();
        *item = operator.encode(*item);
    }

    let total = scan_rows(operator, items, inclusive);
    let totals = cells::<T, _>(&*WARP_TOTALS);
    if lane == 0 {
        totals[warp].store(total);
    }
    lanes::barrier();
    if warp == 0 {
        let (below, all) =
            lanes::scan(operator, if lane < WARPS { totals[lane].load() } else { operator.identity() });
        let before = chain.before(operator, tile, is_last, all);
        if lane < WARPS {
            totals[lane].store(operator.combine(before, below));
        }
    }
    lanes::barrier();

    let before = totals[warp].load();
    for item in items.iter_mut() {
        unroll!();
        *item = operator.decode(operator.combine(before, *item));
    }
    if let Some(packets) = Packets::new(output, 0, whole) {
        for row in 0..rows {
            unroll!();
            packets.store(packet_of(row), &items[row * len..]);
        }
    } else {
        let own = part_of(output, packet_of(0) * len, whole);
        for (index, &item) in items.iter().enumerate() {
            unroll!();
            if offset(index) < own.len() {
                own[offset(index)].store(item);
            }
        }
    }
}
