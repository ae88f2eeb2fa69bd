//! Each thread has its own thread-local variables, which start anew and are dropped at its end.

#[path = "../auxiliary/check.rs"]
mod check;

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use check::*;
use cuda_std::prelude::*;

#[repr(align(64))]
struct Aligned(u8);

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(7) };
    static RANKS: RefCell<Vec<usize>> = RefCell::new(vec![thread::rank_in_grid()]);
    static ALIGNED: Aligned = const { Aligned(3) };
    static NAME: &'static str = const { "text" };
}

#[inline(never)]
fn count(step: usize) -> usize {
    COUNT.replace(COUNT.get() + step)
}

//> each_has_its_own grid=40 block=9,4,3
// On a GPU, its debug code takes too many registers for a larger block.
//> each_has_its_own grid=2 block=1024 simulator-only
//> each_has_its_own grid=2 block=256
#[kernel]
pub fn each_has_its_own(_: *mut [u64]) {
    let rank = thread::rank_in_grid();
    check!(count(rank), 7);
    thread::sync_threads();
    check!(opaque(count as fn(usize) -> usize)(1), 7 + rank);
    RANKS.with_borrow_mut(|ranks| ranks.push(1));
    check!(RANKS.with_borrow(|ranks| ranks[..] == [rank, 1]));
    ALIGNED.with(|it| check!((opaque(&raw const *it).addr() % 64, it.0), (0, 3)));
    check!(NAME.with(|name| *name == "text"));
}

// That is twice as many as the pool has slots.
//> slots_are_given_back grid=4096 block=256 expect=1048576
#[kernel]
pub unsafe fn slots_are_given_back(out: *mut [u64]) {
    unsafe { AtomicU64::from_ptr(word(out, 0)) }.fetch_add(count(1) as u64 - 6, Relaxed);
}

//> another_thread_can_read_one block=64
#[kernel]
pub unsafe fn another_thread_can_read_one(out: *mut [u64]) {
    let rank = thread::rank_in_grid();
    COUNT.set(rank);
    unsafe { *word(out, rank) = COUNT.with(Cell::as_ptr).expose_provenance() as u64 };
    thread::sync_threads();
    check!(unsafe { *std::ptr::with_exposed_provenance::<usize>(*word(out, rank ^ 33) as usize) }, rank ^ 33);
    thread::sync_threads();
}

//> destructors_run grid=3 block=50 expect=75
#[kernel]
pub unsafe fn destructors_run(out: *mut [u64]) {
    struct Counter(*mut u64);
    impl Drop for Counter {
        fn drop(&mut self) {
            unsafe { AtomicU64::from_ptr(self.0) }.fetch_add(1, Relaxed);
        }
    }
    thread_local!(static COUNTER: Cell<Option<Counter>> = const { Cell::new(None) });
    if thread::rank_in_grid().is_multiple_of(2) {
        COUNTER.set(Some(Counter(word(out, 0))));
    }
}

//> threads_have_their_own_ids block=40
#[kernel]
pub fn threads_have_their_own_ids(_: *mut [u64]) {
    static FIRST: OnceLock<(std::thread::ThreadId, usize)> = OnceLock::new();
    let (id, rank) = (std::thread::current().id(), thread::rank_in_grid());
    let first = FIRST.get_or_init(|| (id, rank));
    check!(first.0 == std::thread::current().id(), first.1 == rank);
}
