//! Every integer operation at every width, on the values at which carries, signs and counts change.

//@ program

#[path = "../auxiliary/digest.rs"]
mod digest;

use digest::*;

macro_rules! operations {
    ($($int:ident)*) => {$({
        let half = <$int>::BITS / 2;
        let values: [$int; 12] = opaque([
            0, 1, 2, 7, <$int>::MAX, <$int>::MIN, <$int>::MAX - 1, !0, 1 << half, (1 << half) - 1, !0 << (half - 1),
            0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835u128 as $int,
        ]);
        let unary = |name: &str, f: fn($int) -> u128| {
            show(&format!("{} {name}", stringify!($int)), &|digest| values.iter().for_each(|&a| digest.add(f(a))));
        };
        let binary = |name: &str, f: fn($int, $int) -> ($int, bool)| {
            show(&format!("{} {name}", stringify!($int)), &|digest| {
                for (value, flag) in values.iter().flat_map(|&a| values.iter().map(move |&b| f(a, b))) {
                    digest.add(value as u128);
                    digest.add(flag.into());
                }
            });
        };
        let shift = |name: &str, f: fn($int, u32) -> $int| {
            show(&format!("{} {name}", stringify!($int)), &|digest| {
                for count in opaque([0, 1, 7, 8, 31, 32, 33, 63, 64, 65, 127, 128, 200]) {
                    values.iter().for_each(|&a| digest.add(f(a, count) as u128));
                }
            });
        };
        unary("bit counts", |a| (a.count_ones() | a.leading_zeros() << 8 | a.trailing_zeros() << 16).into());
        unary("swap_bytes", |a| a.swap_bytes() as u128);
        unary("reverse_bits", |a| a.reverse_bits() as u128);
        unary("constant divisors", |a| ((a / 10) ^ (a % 7) ^ (a / 8)) as u128);
        unary("constant rotations", |a| (a.rotate_left(5) ^ a.rotate_right(<$int>::BITS / 2 + 1)) as u128);
        unary("to floats", |a| u128::from((a as f32).to_bits()) << 64 | u128::from((a as f64).to_bits()));
        binary("add", <$int>::overflowing_add);
        binary("sub", <$int>::overflowing_sub);
        binary("mul", <$int>::overflowing_mul);
        binary("div", |a, b| a.checked_div(b).map_or((0, false), |q| (q, true)));
        binary("rem", |a, b| a.checked_rem(b).map_or((0, false), |r| (r, true)));
        binary("saturating_add", |a, b| (a.saturating_add(b), a < b));
        binary("saturating_sub", |a, b| (a.saturating_sub(b), a >= b));
        binary("saturating_mul", |a, b| (a.saturating_mul(b), a == b));
        binary("order", |a, b| (a.min(b) ^ a.max(b).wrapping_mul(3) ^ a.cmp(&b) as $int, a.abs_diff(b) > 9));
        shift("shl", <$int>::wrapping_shl);
        shift("shr", <$int>::wrapping_shr);
        shift("rotate_left", <$int>::rotate_left);
        shift("rotate_right", <$int>::rotate_right);
        shift("rotation by hand", |a, count| a.wrapping_shl(count) | a.wrapping_shr(count.wrapping_neg()));
    })*};
}

fn main() {
    operations!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);
    println!("{} {}", opaque(u64::MAX).count_ones(), opaque(0u8).leading_zeros());
    println!("{:?} {:x}", opaque(1u32).overflowing_sub(2), opaque(u128::from(u64::MAX)).pow(2));
}
