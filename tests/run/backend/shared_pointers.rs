//! A pointer to shared memory stays one through branches, choices and integers.

use core::hint::black_box as opaque;
use core::mem::MaybeUninit;

use cuda_std::prelude::*;
use cuda_std::{address_space, shared};

#[address_space(shared)]
static mut EVEN: MaybeUninit<[u64; 4]> = MaybeUninit::uninit();
#[address_space(shared)]
static mut ODD: MaybeUninit<[u64; 4]> = MaybeUninit::uninit();

//> chosen block=4 expect=100,201,102,203,7
#[kernel]
pub unsafe fn chosen(out: *mut [u64]) {
    let (t, out) = (thread::thread_idx_x() as usize, out.cast::<u64>());
    let (even, odd) = ((&raw mut EVEN).cast::<u64>(), (&raw mut ODD).cast::<u64>());
    unsafe {
        let zero = *out.add(9) as usize;
        if (t + zero).is_multiple_of(2) {
            *even.add(t) = 100 + t as u64
        } else {
            *odd.add(t) = 200 + t as u64
        }
        *(if t == zero {
            out.add(4)
        } else if t == 1 {
            even.add(1)
        } else {
            out.add(10 + t)
        }) = 7;
        thread::sync_threads();
        let address = if t % 2 == 0 { even } else { odd }.add(t) as usize;
        *out.add(t) = *((address ^ zero) as *const u64);
    }
}

//> dynamic grid=2 block=1 shared=24 arg=0300000000000000 expect=1,2,3,1,2,3,0
#[kernel]
pub unsafe fn dynamic(out: *mut [u64], count: usize) {
    let tile = shared::dynamic_shared_mem::<u64>();
    unsafe {
        (0..count).for_each(|index| *tile.add(index) = index as u64 + 1);
        thread::sync_threads();
        (0..count)
            .for_each(|index| (*out)[thread::block_idx_x() as usize * count + index] = *tile.add(index));
    }
}

/// An address in shared memory has 32 bits, but a pointer that wraps keeps all 64.
//> far arg=0000000001000000 expect=4294967296,1,0,5,4294967296,0
#[kernel]
pub unsafe fn far(out: *mut [u64], distance: usize) {
    let start = (&raw mut EVEN).cast::<u8>();
    let (moved, fixed) = (start.wrapping_add(distance), start.wrapping_add(1 << 32));
    unsafe {
        start.write_volatile(5);
        let back = opaque(moved).wrapping_sub(distance);
        (&mut *out)[..6].copy_from_slice(&[
            (moved.addr() - start.addr()) as u64,
            (moved > start).into(),
            (start..start.add(32)).contains(&moved).into(),
            (*back).into(),
            (opaque(fixed).addr() - opaque(start).addr()) as u64,
            (fixed == opaque(start)).into(),
        ]);
    }
}

//> far_end arg=0000000001000000 expect=3
#[kernel]
pub unsafe fn far_end(out: *mut [u64], limit: usize) {
    let start = (&raw mut ODD).cast::<u64>();
    let (mut at, end) = (start, start.wrapping_add(limit));
    unsafe {
        (0..4).for_each(|index| start.add(index).write_volatile(3 - index as u64));
        while at < end && *at != 0 {
            at = at.add(1);
            (*out)[0] += 1;
        }
    }
}
