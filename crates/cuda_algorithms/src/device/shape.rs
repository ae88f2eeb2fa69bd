//! The sizes on which the kernels and their host agree. Each function takes the bytes of an element.

/// The largest element, in bytes.
pub const MOST_BYTES: usize = 64;

/// The threads of a block, in all kernels but the scan and the sort. Each kernel's `launch_bounds` repeats it.
pub const THREADS: usize = 512;
pub const SCAN_THREADS: usize = 256;
pub const SORT_THREADS: usize = 384;

/// A pass of the sort orders by this many bits.
pub const DIGIT_BITS: usize = 8;
pub const DIGITS: usize = 1 << DIGIT_BITS;
/// The words at the start of a sort's state: a count for each digit of each pass. A word for each digit of each tile follows.
pub const SORT_COUNTS: usize = 64 / DIGIT_BITS * DIGITS;
/// In place of a pass's number, it asks for those counts.
pub const COUNTING: u64 = u64::MAX;

/// The words at the start of any other state. They hold a counter, in a cache line of its own.
pub const HEADER: usize = 16;

/// The packets that a thread loads at once, in a kernel that loops over its input.
pub const IN_FLIGHT: usize = 4;

const fn clamp(count: usize, most: usize) -> usize {
    if count == 0 {
        1
    } else if count > most {
        most
    } else {
        count
    }
}

/// The elements of a packet: the fewest that fill whole 16-byte vectors, or one if those would be too many bytes.
pub const fn packet(bytes: usize) -> usize {
    assert!(bytes > 0 && bytes <= MOST_BYTES, "an element must have from 1 to 64 bytes");
    let count = clamp(16 >> bytes.trailing_zeros(), 16);
    if count * bytes <= MOST_BYTES { count } else { 1 }
}

/// The elements of each thread in a tile of a scan, which are whole packets.
pub const fn scan_items(bytes: usize) -> usize {
    // A large element leaves fewer registers, since the scan holds several of its own.
    let count = clamp(if bytes <= 4 { 128 / bytes } else { 96 / bytes }, 32);
    clamp(count / packet(bytes), 32) * packet(bytes)
}

pub const fn select_items(bytes: usize) -> usize {
    clamp(MOST_BYTES / bytes, 16)
}

/// The shared memory of a sort, for each thread.
pub const SORT_BYTES: usize = 120;

pub const fn sort_items(key_bytes: usize, value_bytes: usize) -> usize {
    clamp(SORT_BYTES / if key_bytes > value_bytes { key_bytes } else { value_bytes }, 20)
}

/// The words of a tile's status, each of which carries four bytes.
pub const fn status_words(bytes: usize) -> usize {
    bytes.div_ceil(4)
}
