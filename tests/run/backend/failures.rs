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
