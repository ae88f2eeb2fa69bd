//! Each built-in check fails before its access, and says why in both pipelines.

use core::hint::black_box as opaque;

use cuda_std::prelude::*;

//> none panics="called `Option::unwrap()` on a `None` value"
#[kernel]
pub fn none(words: &[u64]) {
    opaque(words[0].checked_sub(1).unwrap());
}

//> expectation panics="no room"
#[kernel]
pub fn expectation(words: &[u64]) {
    opaque(u8::try_from(words.len()).expect("no room"));
}

//> division panics="attempt to divide by zero"
#[kernel]
pub fn division(words: &[u64]) {
    opaque(7 / words[0]);
}

//> range panics="slice index starts at 5 but ends at 3"
#[kernel]
pub fn range(words: &[u64]) {
    opaque(&words[opaque(5)..opaque(3)]);
}

//> lengths panics="source slice length (131072) does not match destination slice length (2)"
#[kernel]
pub fn lengths(words: &[u64]) {
    opaque(&mut [0; 2]).copy_from_slice(words);
}

//> formatted panics="% of the value "
#[kernel]
pub fn formatted(words: &[u64]) {
    panic!("100% of the value {:>4} is wrong", words[0]);
}

//> everyone grid=64 block=256 panics="the len is 131072 but the index is 18446744073709551615"
#[kernel]
pub fn everyone(words: &[u64]) {
    thread::sync_threads();
    opaque(words[opaque(usize::MAX)]);
}

/// LLVM hoists `i + 1` out of the loop as a sum that does not wrap, which holds only once `words[i]` has passed.
//> neighbours arg=ffffffffffffffff panics="the len is 131072 but the index is 18446744073709551615"
#[kernel]
pub unsafe fn neighbours(words: *mut [u64], i: usize) {
    let words = unsafe { &mut *words };
    for k in 0..opaque(9) {
        words[k] = 1;
        words[k] = words[i] + words[i.wrapping_add(1)];
    }
}

//> compared panics="failed: sizes must match"
#[kernel]
pub fn compared(words: &[u64]) {
    assert_eq!(words.len(), 2, "sizes must match");
}

//> compared_and_formatted panics="`left != right` failed: the first word is "
#[kernel]
pub fn compared_and_formatted(words: &[u64]) {
    assert_ne!(words[0], 0, "the first word is {}", words[0]);
}

//> past_text panics="end byte index 9 is out of bounds"
#[kernel]
pub fn past_text(_: &[u64]) {
    opaque(&opaque("hello")[..opaque(9)]);
}

//> inside_character panics="start byte index 2 is not a char boundary"
#[kernel]
pub fn inside_character(_: &[u64]) {
    opaque(&opaque("héllo")[opaque(2)..]);
}

//> nested grid=3 block=40 panics="while formatting"
#[kernel]
pub fn nested(_: &[u64]) {
    // Release formats nothing, and so reports the literal part.
    panic!("while formatting {}", core::fmt::from_fn(|_| panic!("again")));
}

/// A loop that only reads may put off its checks, but not for billions of trips.
//> chase arg=ffffff7f arg=0000000001000000 panics="the len is 131072 but the index is 4294967296"
#[kernel]
pub fn chase(next: &[u64], trips: u32, mut at: usize) {
    for _ in 0..trips {
        at = next[at] as usize;
    }
    opaque(at);
}

shared! { static MARKS: [u32; 20]; }
static WEIGHTS: [u32; 20] = [3; 20];

/// Nor does it read the last cell in place of one that is out of bounds: here that is unset, and another thread's.
//> marks block=2 arg=0a00000000000000 arg=0300000000000000 panics="the len is 20 but the index is 21"
#[kernel]
pub fn marks(words: &[u64], count: usize, step: usize) {
    if thread::thread_idx_x() == 1 {
        return MARKS[19].store(1);
    }
    (0..19).for_each(|index| MARKS[index].store(index as u32));
    let weight = |index: usize| WEIGHTS[MARKS[words[index] as usize + index * step].load() as usize];
    opaque((0..count).map(weight).fold(0, u32::wrapping_add));
}

/// The report has the index that failed, and not one from a product that is rounded otherwise.
//> rounded arg=0008803f arg=001080bf arg=000080d5 arg=0700000000000000 panics="the len is 131072 but the index is 200000"
#[kernel]
pub fn rounded(words: &[DeviceCell<u64>], side: f32, less: f32, scale: f32, k: usize) {
    let area = (side + thread::thread_idx_x() as f32) * side;
    words[0].store(area.to_bits().into());
    let x = ((area + less) * scale + 200_000.0) as usize;
    let at = |index: usize| words[index].load();
    words[0].store(at(k) ^ at(x) ^ at(x * 3) ^ at(x * 5) ^ at(x * 7) ^ at(x * k) ^ at(x ^ k) ^ at(x * 11));
}
