//! Whatever changes a grid constant has a copy of its own.

use cuda_std::prelude::*;

#[inline(never)]
fn bump(mut table: [u8; 24], at: usize, index: usize) -> u64 {
    table[at] += 1;
    table[index].into()
}

fn bump_inlined(mut table: [u8; 24], at: usize, index: usize) -> u64 {
    table[at] += 1;
    table[index].into()
}

//> changed block=4 arg=0a0a0a0a0000000000000000000000000000000000000000 arg=02 expect=10,10,11,10
#[kernel]
pub fn changed(mut out: OutSlice<u64>, #[grid_constant] mut table: [u8; 24], at: u8) {
    table[usize::from(at)] += 1;
    let (index, out) = out.get_mut().unwrap();
    *out = table[index].into();
}

//> moved block=4 arg=0a0a0a0a0000000000000000000000000000000000000000 arg=02 expect=10,10,11,10
#[kernel]
pub fn moved(mut out: OutSlice<u64>, #[grid_constant] table: [u8; 24], at: u8) {
    let (index, out) = out.get_mut().unwrap();
    *out = bump(table, at.into(), index);
}

//> inlined block=4 arg=0a0a0a0a0000000000000000000000000000000000000000 arg=02 expect=10,10,11,10
#[kernel]
pub fn inlined(mut out: OutSlice<u64>, #[grid_constant] table: [u8; 24], at: u8) {
    let (index, out) = out.get_mut().unwrap();
    *out = bump_inlined(table, at.into(), index);
}

//> lent block=4 arg=0a0a0a0a0000000000000000000000000000000000000000 arg=02 expect=10,10,11,10
#[kernel]
pub fn lent(mut out: OutSlice<u64>, #[grid_constant] table: &[u8; 24], at: u8) {
    let (index, out) = out.get_mut().unwrap();
    *out = bump(*table, at.into(), index);
}

//> generic_24 block=4 arg=0a0a0a0a0000000000000000000000000000000000000000 arg=02 expect=10,10,11,10
#[kernel(instances(generic_24 = <[u8; 24]>))]
pub fn generic<T: Copy + Into<[u8; 24]>>(mut out: OutSlice<u64>, #[grid_constant] table: &T, at: u8) {
    let (index, out) = out.get_mut().unwrap();
    *out = bump((*table).into(), at.into(), index);
}
