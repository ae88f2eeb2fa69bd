//! The idioms that have passes of their own give the right values at their edges.

#[path = "../auxiliary/check.rs"]
mod check;

use core::cmp::Ordering;
use core::mem::MaybeUninit;

use check::*;
use cuda_std::address_space;
use cuda_std::prelude::*;

/// The number of items, and the last.
#[inline(always)]
fn walk<T>(items: impl Iterator<Item = T>) -> (u32, Option<T>) {
    let (mut count, mut last) = (0, None);
    for item in items {
        (count, last) = (count + 1, Some(opaque(item)));
    }
    (count, last)
}

//> inclusive_ranges
#[kernel]
#[allow(clippy::identity_op, reason = "`MIN` is zero for some of the types")]
pub fn inclusive_ranges(_: *mut [u64]) {
    family! { T in [u8, i8, u32, i32, u64, i64, u128] =>
        check!(walk(opaque(T::MAX - 2)..=opaque(T::MAX)), (3, Some(T::MAX)));
        check!(walk(opaque(T::MAX)..=T::MAX), (1, Some(T::MAX)));
        check!(walk((opaque(T::MIN)..=opaque(T::MIN + 2)).rev()), (3, Some(T::MIN)));
        check!(walk(opaque::<T>(5)..=opaque(4)), (0, None));
        check!(walk((opaque(T::MAX)..=opaque(T::MIN)).rev()), (0, None));
        check!(walk((opaque(T::MAX - 6)..=opaque(T::MAX)).step_by(3)), (3, Some(T::MAX)));
    }
    check!(walk(0..=opaque(u8::MAX)), (256, Some(u8::MAX)));
}

/// Each small array stays in registers, and holds the index into another or into itself.
//> chained_indices block=2
#[kernel]
pub fn chained_indices(_: *mut [u64]) {
    let (lane, order) = (thread::thread_idx_x() as usize, [opaque(1), opaque(0usize)]);
    let (values, bias) = ([opaque(10u64), opaque(20)], [opaque(0u64), opaque(1)]);
    check!(values[order[lane]] + bias[lane], 20 - 9 * lane as u64);
    check!(order[order[lane]], lane);
}

//> overlapping_moves
#[kernel]
pub fn overlapping_moves(_: *mut [u64]) {
    let mut words = opaque([1u32, 2, 3, 4, 5]);
    words.copy_within(..4, 1);
    check!(words, [1, 1, 2, 3, 4]);
    words.copy_within(2.., 0);
    check!(words, [2, 3, 4, 3, 4]);
    words.copy_within(..3, opaque(2));
    check!(words, [2, 3, 2, 3, 4]);
    let mut bytes = opaque(*b"abcdefghijklm");
    bytes.copy_within(1..12, 2);
    check!(bytes, *b"abbcdefghijkl");
}

#[inline(always)]
fn by_order<T: Ord>(x: T, y: T) -> u32 {
    match opaque(x).cmp(&opaque(y)) {
        Ordering::Less => opaque(1),
        Ordering::Equal => 2,
        Ordering::Greater => opaque(1) + 2,
    }
}

//> orderings
#[kernel]
pub fn orderings(_: *mut [u64]) {
    family! { T in [u8, i8, u32, i32, u64, i64, i128] =>
        check!([by_order(T::MIN, T::MAX), by_order(T::MAX, T::MAX), by_order(T::MAX, T::MIN)], [1, 2, 3]);
    }
}

//> powers
#[kernel]
pub fn powers(_: *mut [u64]) {
    family! { T in [f32, f64] =>
        check!([T::NAN, 0.0, T::INFINITY].map(|x| opaque(x).powi(0)), [1.0; 3]);
        check!([-2.0, -0.0, 0.5].map(|x: T| opaque(x).powi(5)), [-32.0, -0.0, 0.03125]);
        check!([-2.0, -0.0, T::INFINITY].map(|x| opaque(x).powi(-3)), [-0.125, T::NEG_INFINITY, 0.0]);
        check!([-1.0, 2.0].map(|x: T| opaque(x).powi(i32::MIN)), [1.0, 0.0]);
        check!(opaque::<T>(-1.0).powi(i32::MAX), -1.0);
        check!(opaque::<T>(1.1).powi(13), opaque::<T>(1.1).powi(opaque(13)));
    }
}

//> around_32_bits block=64
#[kernel(launch_bounds(64))]
pub fn around_32_bits(_: *mut [u64]) {
    let (most, t) = (u64::from(opaque(u32::MAX)), u64::from(thread::thread_idx_x()));
    check!(t < 63, opaque(t) != 63);
    check!((most + t) >> 32, u64::from(opaque(t) != 0));
    check!(t.wrapping_sub(1), opaque(t).wrapping_sub(1));
    check!(most >> t, opaque(most) >> opaque(t));
    check!((t << 26, t << 27), (opaque(t) << 26, opaque(t) << 27));
    check!((t as i64) < most as i64);
    check!(most as i64 as f64, 4294967295.0);
    check!(walk(most - 1..most + 2), (3, Some(1 << 32)));
    check!(walk((0..most).step_by(1 << 31)), (2, Some(1 << 31)));
}

#[address_space(shared)]
static mut TILE: MaybeUninit<[u32; 64]> = MaybeUninit::uninit();

/// Each of a block's 64 threads gets the value of the thread at the other end.
#[inline(always)]
fn mirror(value: u32) -> u32 {
    let (tile, t) = ((&raw mut TILE).cast::<u32>(), thread::thread_idx_x() as usize % 64);
    // SAFETY: each thread writes its own word, and barriers part the reads from the writes.
    unsafe {
        tile.add(t).write(value);
        thread::sync_threads();
        let other = tile.add(63 - t).read();
        thread::sync_threads();
        other
    }
}

//> barriers_together grid=3 block=64 expect=0,63,0
#[kernel]
pub fn barriers_together(out: *mut [u64]) {
    let mut value = thread::thread_idx_x();
    for _ in 0..thread::block_idx_x() {
        value = mirror(value);
    }
    if thread::thread_idx_x() == 0 {
        // SAFETY: one thread writes each block's word.
        unsafe { *word(out, thread::block_idx_x() as usize) = value.into() };
    }
}

//> barriers_apart block=64 expect=126,62,122,60
#[kernel]
pub fn barriers_apart(out: *mut [u64]) {
    let t = thread::thread_idx_x();
    let value = if t.is_multiple_of(2) { opaque(mirror(t)) } else { mirror(opaque(2 * t)) };
    // SAFETY: each thread writes its own word.
    unsafe { *word(out, t as usize) = value.into() };
}

/// One item's source is the next one's target, though the two of each call never overlap.
//> overlap_across_items
#[kernel]
pub fn overlap_across_items(_: *mut [u64]) {
    fn mix(to: &mut u32, from: &u32) {
        *to = to.wrapping_mul(31).wrapping_add(*from);
    }
    #[inline(never)]
    fn mix_all(words: &mut [u32; 8], end: usize, [p, q]: [usize; 2], mix: impl Fn(&mut u32, &u32)) {
        for (to, from) in (p..end).flat_map(|k| [(k & 1, p), (q, 7), (2, p)]) {
            let [to, from] = words.get_disjoint_mut([to, from]).unwrap();
            mix(to, from);
        }
    }
    let mut words = [1, 2, 3, 4, 5, 6, 7, 8].map(opaque);
    mix_all(&mut words, opaque(7), [opaque(4), opaque(4)], mix);
    check!(words, [6177, 225, 559_806, 4, 156_899, 6, 7, 8]);
}

/// The array is the first thing in the kernel, and ends in either of its two places.
//> moved_array arg=0300000000000000 arg=0500000000000000 expect=6
//> moved_array arg=0200000000000000 arg=0500000000000000 expect=4
#[kernel]
pub fn moved_array(out: &[DeviceCell<u64>], rounds: usize, count: usize) {
    fn step(state: &[u32; 200], count: usize) -> [u32; 200] {
        let mut next = [0; 200];
        for k in 0..count {
            next[(k + 1) % 200] = state[k % 200] + 2;
        }
        next
    }
    let mut state = [0; 200];
    for _ in 0..rounds {
        state = step(&state, count);
    }
    out[0].store(state[count % 200].into());
}

//> latch_on_a_parameter
#[kernel]
pub fn latch_on_a_parameter(_: *mut [u64]) {
    #[inline(never)]
    fn total(words: &mut [u32], rounds: usize, again: bool) -> u32 {
        let mut sum = 0;
        for round in 0..rounds {
            let mut k = round;
            loop {
                sum = 3 * sum + words[k];
                words[k] = sum;
                if sum % 8 == 0 {
                    break;
                }
                k += 1;
                words[k] ^= 1;
                if !again {
                    break;
                }
            }
        }
        sum
    }
    check!(total(&mut [opaque(1); 8], opaque(3), opaque(false)), 9);
}
