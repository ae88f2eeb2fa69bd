//! 128-bit shifts by every count, with the constants that make a code generator look for shortcuts.

//@ program
//@ arch: sm_90 sm_100

use std::hint::black_box as opaque;

const SHIFTS: [fn(u128, u32) -> u128; 12] = [
    |x, n| x << n,
    |x, n| x >> n,
    |x, n| (x.cast_signed() >> n).cast_unsigned(),
    |x, n| x & !(1 << n),
    |_, n| u128::from(!((1u128 << n) as u64)),
    |x, n| u128::from(x & (1 << n) != 0),
    |_, n| u128::from((1u128 << n) as u64 == 0),
    |x, n| x & ((1 << n) - 1),
    |x, n| x & (u128::MAX >> n),
    |_, n| !((1 << 127) >> n),
    |_, n| !1u128.rotate_left(n),
    |x, n| x.rotate_right(n),
];

fn main() {
    for shift in opaque(SHIFTS) {
        for count in 0..128 {
            println!("{count} {:x}", shift(0xf123_4567_89ab_cdef_8765_4321_fedc_ba99, count));
        }
    }
}
