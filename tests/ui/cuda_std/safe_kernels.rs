//! A kernel needs no `unsafe`, whatever the shape of its signature.
#![forbid(unsafe_code)]
#![deny(warnings)]

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
pub struct Pair(pub u32, pub u32);

/// Patterns, lifetimes, an ABI and inner attributes are kept.
#[kernel]
pub extern "C" fn patterns<'a>(
    Pair(a, b): Pair,
    _: (),
    table: &'a [Option<u32>],
    mut out: OutSlice<'a, u32>,
) {
    #![allow(unused_variables)]
    let unused = 0;
    out.iter_mut().for_each(|(index, slot)| *slot = table[index].unwrap_or(a ^ b));
}

macro_rules! fill {
    ($vis:vis $name:ident, $ty:ty, $threads:literal) => {
        #[kernel(launch_bounds($threads))]
        $vis fn $name(mut out: OutSlice<$ty, 4>, value: $ty) {
            out.chunks_mut().for_each(|(_, chunk)| chunk.fill(value));
        }
    };
}
fill!(pub from_a_macro, Option<u8>, 128);

#[kernel(instances(nested = <Result<u8, u16>, { 2 + 1 }>))]
pub fn copy<T, const N: usize>(mut out: OutSlice<[T; N]>, values: [T; N])
where
    T: Copy + Send,
{
    if let Some((_, slot)) = out.get_mut() {
        *slot = values;
    }
}
