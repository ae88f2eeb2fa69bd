//! `core::simd` and the intrinsics behind it.

//@ program

#![feature(core_intrinsics, f16, portable_simd, repr_simd)]
#![allow(internal_features)]

use std::hint::black_box as opaque;
use std::intrinsics::simd::*;
use std::simd::Select;
use std::simd::prelude::*;

#[derive(Clone, Copy)]
#[repr(simd)]
struct Lanes<T, const N: usize>([T; N]);

fn array<T: Copy, const N: usize>(lanes: Lanes<T, N>) -> [T; N] {
    // SAFETY: a vector starts with its lanes.
    unsafe { std::mem::transmute_copy(&lanes) }
}

#[inline(never)]
fn widen(bytes: i8x2) -> f64x2 {
    bytes.cast()
}

fn main() {
    let (a, b) = opaque((i32x4::from_array([1, -2, i32::MAX, 40]), i32x4::from_array([5, 6, -7, 3])));
    println!("{:?} {:?} {:?} {:?} {:?}", a + b, a - b, a * b, a / b, a % b);
    println!("{:?} {:?} {:?} {:?}", a << b, a >> b, (a ^ b) & !a | b, a.saturating_add(b.abs()));
    println!(
        "{:?} {:?} {:?}",
        a.simd_lt(b).select(a, b),
        a.simd_ge(b).to_bitmask(),
        Mask::<i8, 8>::from_bitmask(opaque(0xa5)).to_array()
    );
    println!(
        "{} {} {} {} {}",
        a.reduce_sum(),
        a.reduce_product(),
        a.reduce_min(),
        a.reduce_xor(),
        a.simd_eq(b).any()
    );
    println!(
        "{:?} {:?} {:?}",
        simd_swizzle!(a, b, [7, 0, 2]),
        a.reverse(),
        a.swap_bytes().reverse_bits().leading_zeros()
    );
    println!("{:?} {}", widen(opaque(i8x2::from_array([-3, 5]))), a[opaque(3)]);

    let x = opaque(f32x4::from_array([1.5, -2.5, f32::NAN, 3e10]));
    println!(
        "{:?} {:?} {:?} {:?}",
        x.cast::<i32>(),
        (-x).abs(),
        x.simd_min(f32x4::splat(1.0)),
        x.to_bits() >> 20
    );

    let mut data = opaque([10u16, 11, 12, 13, 14]);
    let places = opaque(usizex4::from_array([4, 9, 0, 2]));
    println!("{:?} {:?}", u16x4::gather_or(&data, places, u16x4::splat(7)), u16x8::load_or_default(&data));
    u16x4::splat(1).scatter(&mut data, places);
    u16x8::splat(2).store_select(&mut data[3..], Mask::from_bitmask(0b0101));
    println!("{data:?}");

    let (halves, odd) = opaque((Lanes([1.5f16, -2.25]), Lanes([2.0f64, 6.25, -0.5])));
    // SAFETY: these are vectors of floats or integers, as each intrinsic needs, and the indices are in range.
    unsafe {
        println!("{:?}", array(simd_fma(halves, halves, simd_neg(halves))).map(f16::to_bits));
        println!(
            "{:?} {:?} {:?}",
            array(simd_fsqrt(simd_fabs(odd))),
            array(simd_round(odd)),
            array(simd_floor(odd))
        );
        println!("{} {}", simd_extract_dyn::<_, f64>(odd, opaque(1)), simd_reduce_add_ordered(odd, 0.5));
        let bits = opaque(Lanes([0x81u8, 3, 0xf0, 0]));
        println!(
            "{:?} {:?}",
            array(simd_funnel_shl(bits, bits, Lanes([1, 0, 7, 2]))),
            array(simd_carryless_mul(bits, bits))
        );
        println!("{:?} {:?}", array(simd_ctpop(bits)), array(simd_insert_dyn(bits, opaque(2), 9u8)));
    }
}
