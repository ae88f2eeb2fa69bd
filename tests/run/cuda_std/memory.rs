//! Shared, constant and heap memory, address spaces, vectors, and loads and stores with cache hints.
//@ arch: sm_75 sm_90
//@ options: --panics brief

#![allow(clippy::unnecessary_cast, reason = "macros write the same code for every type")]

#[path = "../auxiliary/check.rs"]
mod check;

use core::alloc::{GlobalAlloc, Layout};

use check::*;
use cuda_std::cache::{self, Load, Plain, Store};
use cuda_std::prelude::*;
use cuda_std::ptr::{self, AddressSpace};
use cuda_std::vector::*;
use cuda_std::{Shared, address_space, mem};

shared! {
    static EVEN: [u32; 4];
    static ODD: [u32; 4];
    static TILE: [[u16; 8]; 8];
}

#[address_space(shared)]
static SINGLE: Shared<u64> = Shared::uninit();

#[address_space(constant)]
static PRIMES: [u32; 4] = [2, 3, 5, 7];

#[address_space(global)]
static SQUARES: [u32; 4] = [0, 1, 4, 9];

static THIRD_PRIME: &u32 = &PRIMES[2];

// Shared addresses must stay right in data-dependent branches, when chosen at run time, and through `usize`.
//> shared_statics grid=2 block=128
#[kernel]
pub unsafe fn shared_statics(out: *mut [u64]) {
    let (me, block) = (thread::thread_idx_x() as usize, thread::block_idx_x());
    // SAFETY: each element has one writer, before the barrier.
    unsafe {
        if me % 32 == 0 {
            if mix(me as u64) & 1 == opaque(0) {
                EVEN[me / 32].write(me as u32 + block);
                ODD[me / 32].write(0);
            } else {
                ODD[me / 32].write(me as u32 + block);
                EVEN[me / 32].write(0);
            }
        }
        if me < 64 {
            TILE[me / 8][me % 8].write(me as u16);
        }
        let global = word(out, block as usize);
        let chosen = if opaque(me == 1) { SINGLE.as_ptr() } else { global };
        if me < 2 {
            *core::ptr::with_exposed_provenance_mut::<u64>(opaque(chosen.expose_provenance())) =
                40 + me as u64;
        }
        thread::sync_threads();
        check!(EVEN[me % 4].read() + ODD[me % 4].read(), me as u32 % 4 * 32 + block);
        check!(TILE[me % 8][me / 16].read(), (me % 8 * 8 + me / 16) as u16);
        check!((*global, SINGLE.read()), (40, 41));
        check!(TILE[1].read(), [8, 9, 10, 11, 12, 13, 14, 15]);
    }
}

#[derive(Clone, Copy)]
#[repr(align(256))]
struct Line(u8);

//> dynamic_shared block=64 shared=1000
//> dynamic_shared block=64 shared=60000
#[kernel]
pub unsafe fn dynamic_shared(_: *mut [u64]) {
    let (me, bytes, words) =
        (thread::thread_idx_x() as usize, mem::dynamic_smem_size(), shared::dynamic::<u32>());
    check!(bytes == 1000 || bytes == 60000);
    check!(mem::total_smem_size() >= bytes);
    check!(words.len(), bytes as usize / 4);
    check!(words[0].as_ptr() == shared::dynamic_shared_mem::<u32>());
    let lines = shared::dynamic::<Line>();
    check!(lines[0].as_ptr().addr() % 256, 0);
    check!(lines.as_ptr_range().end.addr() <= words.as_ptr_range().end.addr());
    // SAFETY: each word has one writer, before the barrier.
    unsafe {
        (me..words.len()).step_by(64).for_each(|index| words[index].write(index as u32 * 3));
        thread::sync_threads();
        check!(words[words.len() - 1 - me].read(), (words.len() - 1 - me) as u32 * 3);
        check!(lines[0].read().0 % 4, 0);
    }
}

//> shared_index panics="the len is 4 but the index is 4"
#[kernel]
pub unsafe fn shared_index(_: *mut [u64]) {
    // SAFETY: one thread runs.
    unsafe { EVEN[opaque(4)].write(1) };
}

//> address_spaces
#[kernel]
pub unsafe fn address_spaces(out: *mut [u64]) {
    use AddressSpace::*;
    let local = opaque([11u32, 12]);
    check!([PRIMES[opaque(3)], *opaque(THIRD_PRIME), SQUARES[opaque(3)]], [7, 5, 9]);
    // SAFETY: each pointer is converted by its own space, and one thread runs.
    unsafe {
        EVEN[1].write(21);
        *word(out, 0) = 31;
        let places = [
            (Global, word(out, 0).cast_const().cast(), 31),
            (Global, &raw const SQUARES[2], 4),
            (Shared, EVEN[1].as_ptr().cast_const(), 21),
            (Constant, &raw const PRIMES[1], 3),
            (Local, &raw const local[1], 12),
        ];
        for (space, pointer, value) in opaque(places) {
            // Constant memory may lie inside the global window.
            for other in [Global, Shared, Constant, Local]
                .into_iter()
                .filter(|&other| (space, other) != (Constant, Global))
            {
                check!(ptr::is_in_address_space(pointer, other), other == space);
            }
            let offset = ptr::convert_generic_to_specific_address_space(pointer, space);
            check!(*ptr::convert_specific_address_space_to_generic(opaque(offset), space), value);
        }
        let address = ptr::shared_address(EVEN[0].as_ptr());
        check!(ptr::shared_address(EVEN[3].as_ptr()) - address, 12);
        check!(*ptr::from_shared_address::<u32>(opaque(address + 4)), 21);
    }
}

//> vectors
#[kernel]
pub unsafe fn vectors(out: *mut [u64]) {
    family! {
        (N, LANES, VALUES, TYPES) in [
            (2, [x, y], [1, 2], [(U8, u8), (I8, i8), (U16, u16), (I16, i16), (U32, u32), (I32, i32), (F32, f32),
                (U64, u64), (I64, i64), (F64, f64)]),
            (4, [x, y, z, w], [1, 2, 3, 4], [(U8, u8), (I8, i8), (U16, u16), (I16, i16), (U32, u32), (I32, i32), (F32, f32)]),
        ],
        (NAME, T) in TYPES =>
        let (vector, array) = ([<NAME x N>]::new(each!(V in VALUES => V as T,)), [each!(V in VALUES => V as T,)]);
        check!([size_of_val(&vector), align_of_val(&vector)], [N * size_of::<T>(); 2]);
        check!(([each!(LANE in LANES => vector.LANE,)], vector.to_array()), (array, array));
        check!(vector == array.into());
        // SAFETY: the buffer is large and aligned, and one thread runs.
        let scalars = unsafe {
            opaque(out.cast::<[<NAME x N>]>()).add(1).write(vector);
            core::slice::from_raw_parts(out.cast::<T>(), 2 * N + 1)
        };
        check!(scalars[2 * N - 1], N as T);
        check!([<NAME x N>]::cast_slice(scalars).is_some_and(|(all, rest)| all[1] == vector && rest.len() == 1));
        check!([<NAME x N>]::cast_slice(&scalars[1..]).is_none());
    }
}

/// Stores and loads `value` with each hint, between zeros.
#[inline(never)]
unsafe fn hinted<T: Plain + PartialEq>(out: *mut [u64], value: T) {
    // SAFETY: the buffer is large and aligned, and one thread runs.
    unsafe {
        let (cell, zero) = (out.cast::<T>().add(1), core::mem::zeroed::<T>());
        for store in opaque([Store::WriteBack, Store::Global, Store::Streaming, Store::WriteThrough]) {
            for load in opaque([Load::All, Load::Global, Load::Streaming, Load::LastUse, Load::Uncached]) {
                out.cast::<[T; 3]>().write([zero; 3]);
                cache::store(cell, value, store);
                cache::prefetch_l2(cell);
                check!(out.cast::<[T; 3]>().read() == [zero, value, zero]);
                check!(cache::load(cell, load) == value);
            }
        }
    }
}

//> cache_hints
#[kernel]
pub unsafe fn cache_hints(out: *mut [u64]) {
    // SAFETY: as in `hinted`.
    unsafe {
        hinted(out, 0x81u8);
        hinted(out, [-2i16, 3, -4]);
        hinted(out, 1.5f32);
        hinted(out, mix(1));
        hinted(out, [F32x4::new(1.0, 2.0, 3.0, 4.0), F32x4::new(5.0, 6.0, 7.0, 8.0)]);
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Padded(u8, u64, [u16; 3]);

#[address_space(global)]
static RECORDS: [(Padded, U32x4, [u8; 3], f64); 2] = [
    (Padded(0, 0, [0; 3]), U32x4::new(0, 0, 0, 0), [0; 3], 0.0),
    (Padded(1, 2 << 40, [3, 4, 5]), U32x4::new(6, 7, 8, 9), [10, 11, 12], 0.5),
];

//> read_only_loads
#[kernel]
pub unsafe fn read_only_loads(_: *mut [u64]) {
    let record = &RECORDS[opaque(1)];
    // SAFETY: the static is in global memory, and never written.
    unsafe {
        check!(mem::ldg(&record.0) == Padded(1, 2 << 40, [3, 4, 5]));
        check!(mem::ldg(&record.1).to_array(), [6, 7, 8, 9]);
        check!((mem::ldg(&record.2), mem::ldg(&record.3)), ([10, 11, 12], 0.5));
    }
}

//> heap block=40
#[kernel]
pub unsafe fn heap(_: *mut [u64]) {
    let me = u64::from(thread::index());
    // SAFETY: each block is used within its size, and freed once.
    unsafe {
        let (block, layout) = (mem::malloc(24).cast::<u64>(), Layout::new::<Line>());
        let line = mem::GLOBAL_ALLOCATOR.alloc(layout);
        check!((block.addr() % 16, line.addr() % 256), (0, 0));
        (*block.add(2), *line.add(255)) = (me, me as u8);
        thread::sync_threads();
        check!((*block.add(2), *line.add(255)), (me, me as u8));
        mem::free(block.cast());
        mem::CUDAAllocator.dealloc(line, layout);
        check!(opaque(mem::malloc(1 << 40)).is_null());
    }
    check!(opaque(vec![me; 5]).iter().sum::<u64>(), 5 * me);
}
