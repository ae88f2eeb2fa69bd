//! 16-bit floats and their pairs, against the `half` crate's software rounding, on each kind of hardware.
//@ arch: sm_75 sm_80 sm_90
//@ options: --panics brief

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::bf16;
use cuda_std::lowp::*;
use cuda_std::prelude::*;

family! {
    // `BIG` is 2 to the number of significant bits: the first integer whose successor is missing.
    (SCALAR, HALF, BIG, SPECIAL) in [
        (F16, f16, 2048.0, [0, 0x8000, 1, 0x83ff, 0x0400, 0x3c00, 0x3c01, 0x7bff, 0x7c00, 0xfc00, 0x7e00]),
        (Bf16, bf16, 256.0, [0, 0x8000, 1, 0x807f, 0x0080, 0x3f80, 0x3f81, 0x7f7f, 0x7f80, 0xff80, 0x7fc0]),
    ] =>
    #[kernel]
    pub fn [<arithmetic_ HALF>](_: *mut [u64]) {
        type Pair = [<SCALAR x2>];
        #[inline(never)]
        fn same(line: u32, found: SCALAR, wanted: f32) {
            let (found, wanted) = (HALF::from(found), HALF::from_f32(wanted));
            (if found.is_nan() && wanted.is_nan() { wanted } else { found }).compare(wanted, line);
        }
        // Each pair of special values, then random ones.
        let rank = thread::rank_in_grid();
        let pick = |index: usize, salt: u64| if rank < 121 { SPECIAL[index] } else { mix(rank as u64 + salt) as u16 };
        let (a, b) = (SCALAR::from(HALF::from_bits(pick(rank % 11, 0))), SCALAR::from_bits(pick(rank / 11 % 11, 999)));
        let (x, y) = (HALF::from_bits(a.to_bits()).to_f32(), HALF::from_bits(b.to_bits()).to_f32());
        let (ab, ba) = (Pair::new(a, b), Pair::from_bits(u32::from(a.to_bits()) << 16 | u32::from(b.to_bits())));
        check!((ab.x(), ab.y()), (a, b));
        check!(ab.to_bits(), ba.to_bits().rotate_left(16));
        same(line!(), a, a.to_f32());
        same(line!(), b, ab.to_f32().1);
        check!([a == b, a < b, ab == ba], [x == y, x < y, x == y]);

        // An `f32` has over twice the bits, so rounding through it is rounding once.
        each! { (OP, ASSIGN) in [(+, +=), (-, -=), (*, *=), (/, /=)] =>
            let (mut one, mut two) = (a, ab);
            one ASSIGN b;
            two ASSIGN ba;
            for (found, wanted) in [(a OP b, x OP y), (one, x OP y), ((ab OP ba).x(), x OP y), (two.y(), y OP x)] {
                same(line!(), found, wanted);
            }
        }
        if x != y {
            each! { OP in [min, max] =>
                same(line!(), a.OP(b), x.OP(y));
                same(line!(), ab.OP(ba).y(), x.OP(y));
            }
        }
        for (found, wanted) in [(-a, -x), ((-ab).y(), -y), (a.abs(), x.abs()), (ab.abs().y(), y.abs())] {
            same(line!(), found, wanted);
        }
        same(line!(), a.mul_add(SCALAR::ONE, b), x + y);
        same(line!(), ab.mul_add(ba, -Pair::ZERO).y(), x * y);

        // Any `f32`, and one halfway between two neighbours.
        let tie = x / 2.0 + HALF::from_bits(a.to_bits().wrapping_add(1)).to_f32() / 2.0;
        let any = f32::from_bits(mix(rank as u64) as u32);
        same(line!(), SCALAR::from_f32(tie), tie);
        same(line!(), Pair::from_f32(any, tie).x(), any);
        same(line!(), Pair::from_f32(any, tie).y(), tie);

        // 3 * (BIG / 2 - 1) lies halfway between neighbours, so the least addend decides its rounding.
        let (three, odd) = (SCALAR::from_f32(opaque(3.0)), SCALAR::from_f32(BIG / 2.0 - 1.0));
        let least = SCALAR::from_bits(1);
        check!([least, -least].map(|c| three.mul_add(odd, c).to_f32()), [1.5 * BIG - 2.0, 1.5 * BIG - 4.0]);
        check!((SCALAR::ZERO.to_f32(), Pair::ONE.to_f32()), (0.0, (1.0, 1.0)));
    }
}
//> arithmetic_f16 grid=4 block=128
//> arithmetic_bf16 grid=4 block=128
