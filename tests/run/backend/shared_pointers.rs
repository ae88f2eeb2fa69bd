//! A pointer to shared memory stays one through branches, choices and integers.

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
