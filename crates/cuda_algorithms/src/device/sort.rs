//! A radix sort by the onesweep method, least digit first.
//!
//! One launch counts the digits of all passes. Each pass is then one launch, in which a block orders its tile in shared
//! memory, finds where each digit's run goes by looking back over the earlier tiles, and writes the runs out.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::vector::U32x4;
use cuda_std::{DeviceCell, shared, thread, unroll, warp};

use super::memory::{atomic, cells, for_each, load_striped, tile_of};
use super::shape::{COUNTING, DIGIT_BITS, DIGITS, SORT_BYTES, SORT_COUNTS, SORT_THREADS, sort_items};
use super::{Bits, Flips, Monoid, lanes};

const WARPS: usize = SORT_THREADS / 32;
const LAST_DIGIT: u32 = DIGITS as u32 - 1;
const MOST_ITEMS: usize = sort_items(1, 1);

// A status is one word: the pass's number from 1, a flag and a count. With the flag, the count is where the tile's run of
// the digit ends in the output. Without it, it is the run's length.
const PASS_SHIFT: u32 = 60;
const INCLUSIVE: u64 = 1 << 59;

shared! {
    // Each warp's counters, then the keys in order, then the values.
    static TILE: [U32x4; SORT_THREADS * SORT_BYTES / 16];
    // For each digit, its place in the output less its place in the tile.
    static SHIFTS: [u64; DIGITS];
    static WARP_TOTALS: [u64; DIGITS / 32];
}

/// One launch of a sort. `step` has the two flips, the number of low bits that count, and the pass or `COUNTING`.
///
/// `state` starts as zeros before the counting. A pass needs a block for each tile, and moves no values if there are none.
#[inline(always)]
pub fn sort<K: Pod, V: Pod, B: Bits>(
    bits_of: impl Fn(K) -> B,
    tile: usize,
    keys: (&[K], &[DeviceCell<K>]),
    values: (&[V], &[DeviceCell<V>]),
    state: &[DeviceCell<u64>],
    [always, if_negative, bits, pass]: [u64; 4],
) {
    let (flips, bits) = (Flips::<B>::new(always, if_negative), bits as u32);
    if pass == COUNTING {
        return count_digits(|item| flips.key(bits_of(item)), bits, keys.0, &state[..SORT_COUNTS]);
    }
    let pass = pass as usize % size_of::<B>();
    let shift = (pass * DIGIT_BITS) as u32;
    let mask = ((1u32 << bits.saturating_sub(shift).min(DIGIT_BITS as u32)) - 1) as u8;
    scatter(Digit { bits_of, flips, shift, mask }, pass, tile, keys, values, state);
}

/// The digit that one pass goes by.
struct Digit<F, B> {
    bits_of: F,
    flips: Flips<B>,
    shift: u32,
    mask: u8,
}

impl<F, B: Bits> Digit<F, B> {
    #[inline(always)]
    fn of<K>(&self, item: K) -> u32
    where
        F: Fn(K) -> B,
    {
        (self.flips.key((self.bits_of)(item)) >> self.shift).wide() as u32 & u32::from(self.mask)
    }

    /// The same in half the instructions, if the flips are uniform.
    #[inline(always)]
    fn of_integer<K>(&self, item: K) -> u32
    where
        F: Fn(K) -> B,
    {
        let part = |bits: B| (bits >> self.shift).wide() as u32;
        (part((self.bits_of)(item)) ^ part(self.flips.key(B::zeroed()))) & u32::from(self.mask)
    }
}

#[inline(always)]
fn count_digits<K: Pod, B: Bits>(key_of: impl Fn(K) -> B, bits: u32, keys: &[K], counts: &[DeviceCell<u64>]) {
    let (rank, own) = (thread::thread_idx_x() as usize, &cells::<u32, _>(&*TILE)[..size_of::<B>() * DIGITS]);
    for index in (rank..own.len()).step_by(SORT_THREADS) {
        own[index].store(0);
    }
    lanes::barrier();
    let mask = B::low(u64::MAX >> (64u32.wrapping_sub(bits) % 64));
    for_each(keys, SORT_THREADS, |item| {
        let key = key_of(item) & mask;
        // Unused passes count zeros. That is cheaper than a branch, since a warp's adds to one word are made one.
        for pass in 0..size_of::<B>() {
            unroll!();
            let digit = (key >> (pass * DIGIT_BITS) as u32).wide() as usize % DIGITS;
            own[pass * DIGITS + digit].as_atomic().fetch_add(1, Relaxed);
        }
    });
    lanes::barrier();
    for index in (rank..own.len()).step_by(SORT_THREADS) {
        let count = own[index].load();
        if count != 0 {
            atomic(&counts[index]).fetch_add(count.into(), Relaxed);
        }
    }
}

/// The sum of `count` over the lower digits, in the thread of each digit. The whole block calls it.
#[inline(always)]
fn sum_below<T: Bits>(count: T) -> T {
    let (warp, lane) = lanes::place(SORT_THREADS);
    let plus = |left: T, right: T| T::low(left.wide().wrapping_add(right.wide()));
    let (mut below, all) = lanes::scan(&Monoid(T::zeroed(), plus), count);
    let totals = &cells::<T, _>(&*WARP_TOTALS)[..DIGITS / 32];
    if lane == 0 && warp < totals.len() {
        totals[warp].store(all);
    }
    lanes::barrier();
    for (other, total) in totals.iter().enumerate() {
        unroll!();
        below = plus(below, if other < warp { total.load() } else { T::zeroed() });
    }
    below
}

/// Where the run of `digit` in `tile`, which is not the first, starts in the output.
#[inline(always)]
fn look_back(statuses: &[DeviceCell<u64>], stamp: u64, tile: usize, digit: usize) -> u64 {
    let (mut index, mut before) = ((tile - 1) * DIGITS + digit, 0u64);
    loop {
        let status = atomic(&statuses[index]).load(Relaxed);
        if status >= stamp {
            before = before.wrapping_add(status % INCLUSIVE);
            if status & INCLUSIVE != 0 {
                return before;
            }
            index = index.wrapping_sub(DIGITS);
        }
    }
}

#[inline(always)]
fn scatter<K: Pod, V: Pod, B: Bits>(
    digit: Digit<impl Fn(K) -> B, B>,
    pass: usize,
    tile: usize,
    (keys, sorted_keys): (&[K], &[DeviceCell<K>]),
    (values, sorted_values): (&[V], &[DeviceCell<V>]),
    state: &[DeviceCell<u64>],
) {
    let ((warp, lane), rows) =
        (lanes::place(SORT_THREADS), const { sort_items(size_of::<K>(), size_of::<V>()) });
    let (rank, whole, first) = (warp * 32 + lane, SORT_THREADS * rows, warp * 32 * rows + lane);
    let (keys, (counts, statuses)) = (tile_of(keys, tile, whole), state.split_at(SORT_COUNTS));
    if keys.is_empty() {
        return;
    }
    let (len, stamp) = (keys.len() as i32, (pass as u64 + 1) << PASS_SHIFT);
    // A pass is bound by its instructions, so the usual tile has shorter ways to a digit and to a place in the output.
    let is_usual = keys.len() == whole && digit.flips.are_uniform() && sorted_keys.len() <= u32::MAX as usize;
    let mut items: [K; MOST_ITEMS] = Zeroable::zeroed();
    load_striped(keys, whole, first, &mut items[..rows]);

    // Each warp counts its digits. Places past the end take the last digit, and so stay at the end.
    let counters = &cells::<u32, _>(&*TILE)[..WARPS * DIGITS];
    let own_counters = &counters[warp * DIGITS..][..DIGITS];
    for part in 0..DIGITS / 32 {
        unroll!();
        own_counters[32 * part + lane].store(0);
    }
    Warp::sync();
    let mut digits = [0u32; MOST_ITEMS];
    if is_usual {
        for row in 0..rows {
            unroll!();
            digits[row] = digit.of_integer(items[row]);
        }
    } else {
        let remaining = len - first as i32;
        for row in 0..rows {
            unroll!();
            digits[row] = digit.of(items[row]) | if (32 * row as i32) < remaining { 0 } else { LAST_DIGIT };
        }
    }
    for &digit in &digits[..rows] {
        unroll!();
        own_counters[digit as usize].as_atomic().fetch_add(1, Relaxed);
    }
    lanes::barrier();

    // The first threads each take a digit. Its count goes out before the ranking, since later tiles wait for it.
    let mut count = 0u32;
    if rank < DIGITS {
        for other in 0..WARPS {
            unroll!();
            count = count.wrapping_add(counters[other * DIGITS + rank].load());
        }
        if tile > 0 {
            atomic(&statuses[tile * DIGITS + rank]).store(stamp | u64::from(count), Relaxed);
        }
    }
    if tile == 0 {
        let start = sum_below(if rank < DIGITS { counts[pass * DIGITS + rank].load() } else { 0 });
        if rank < DIGITS {
            SHIFTS[rank].store(start);
            atomic(&statuses[rank]).store(stamp | INCLUSIVE | start.wrapping_add(count.into()), Relaxed);
        }
        lanes::barrier();
    }
    let start_in_tile = sum_below(count);
    if rank < DIGITS {
        let mut next = start_in_tile;
        for other in 0..WARPS {
            unroll!();
            let counter = &counters[other * DIGITS + rank];
            let after = next.wrapping_add(counter.load());
            counter.store(next);
            next = after;
        }
    }
    lanes::barrier();

    // Row by row, the last lane with each digit takes places for all that have it. So equal digits keep their order.
    let mut places = [0u32; MOST_ITEMS];
    for row in 0..rows {
        unroll!();
        let peers = lanes::peers(digits[row]);
        let (leader, below) =
            (31u32.wrapping_sub(peers.leading_zeros()), (peers & warp::lanemask_lt()).count_ones());
        let mut start = 0;
        if lane as u32 == leader {
            start = own_counters[digits[row] as usize].as_atomic().fetch_add(below + 1, Relaxed);
        }
        places[row] = Warp::shuffle(start, leader).wrapping_add(below).min(whole as u32 - 1);
    }
    lanes::barrier();

    let ordered = &cells::<K, _>(&*TILE)[..whole];
    for row in 0..rows {
        unroll!();
        ordered[places[row] as usize].store(items[row]);
    }
    if rank < DIGITS {
        let start = if tile == 0 { SHIFTS[rank].load() } else { look_back(statuses, stamp, tile, rank) };
        let end = start.wrapping_add(count.into());
        atomic(&statuses[tile * DIGITS + rank]).store(stamp | INCLUSIVE | end, Relaxed);
        SHIFTS[rank].store(start.wrapping_sub(start_in_tile.into()));
    }
    lanes::barrier();

    // Neighbouring threads write neighbouring places of a run. Those past the end of the input are past that of the output.
    // Each notes where its values go: at an index in a usual tile, and else with a digit.
    let mut notes = [0u32; MOST_ITEMS];
    let far_index =
        |digit: u32, place: usize| (SHIFTS[digit as usize % DIGITS].load() as usize).wrapping_add(place);
    if is_usual {
        let low_shifts = cells::<u32, _>(&*SHIFTS);
        write_tile(ordered, rank, sorted_keys, |row, item| {
            let shift = low_shifts[2 * digit.of_integer(item) as usize].load();
            notes[row] = shift.wrapping_add((row * SORT_THREADS + rank) as u32);
            notes[row]
        });
    } else {
        let remaining = len - rank as i32;
        write_tile(ordered, rank, sorted_keys, |row, item| {
            notes[row] =
                digit.of(item) | if ((row * SORT_THREADS) as i32) < remaining { 0 } else { LAST_DIGIT };
            far_index(notes[row], row * SORT_THREADS + rank) as u64
        });
    }
    let values = tile_of(values, tile, whole);
    if values.is_empty() {
        return;
    }

    let mut items: [V; MOST_ITEMS] = Zeroable::zeroed();
    load_striped(values, whole, first, &mut items[..rows]);
    lanes::barrier();
    let ordered = &cells::<V, _>(&*TILE)[..whole];
    for row in 0..rows {
        unroll!();
        ordered[places[row] as usize].store(items[row]);
    }
    lanes::barrier();
    if is_usual {
        write_tile(ordered, rank, sorted_values, |row, _| notes[row]);
    } else {
        write_tile(ordered, rank, sorted_values, |row, _| {
            far_index(notes[row], row * SORT_THREADS + rank) as u64
        });
    }
}

/// Copies this thread's element of each row of the tile to the index that it is given, if the output has that.
#[inline(always)]
fn write_tile<T: Pod, I: Bits>(
    ordered: &[DeviceCell<T>],
    rank: usize,
    output: &[DeviceCell<T>],
    mut index_of: impl FnMut(usize, T) -> I,
) {
    let len = I::low((output.len() as u64).min(I::low(u64::MAX).wide()));
    for row in 0..ordered.len() / SORT_THREADS {
        unroll!();
        let item = ordered[row * SORT_THREADS + rank].load();
        let index = index_of(row, item);
        if index < len {
            output[index.wide() as usize].store(item);
        }
    }
}
