//! Trait objects, recursion, closures, futures, the heap, atomics and formatting.

//@ program

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box as opaque;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{
    self, AtomicBool, AtomicI8, AtomicI16, AtomicI32, AtomicPtr, AtomicU8, AtomicU16, AtomicU64,
};
use std::task::{Context, Poll, Waker};

trait Shape: Debug {
    fn area(&self) -> u32;
}

#[derive(Debug)]
struct Square(u32);

impl Shape for Square {
    fn area(&self) -> u32 {
        self.0 * self.0
    }
}

impl Drop for Square {
    fn drop(&mut self) {
        println!("dropping {}", self.0);
    }
}

fn ackermann(m: u32, n: u32) -> u32 {
    match (m, n) {
        (0, _) => n + 1,
        (_, 0) => ackermann(m - 1, 1),
        _ => ackermann(m - 1, ackermann(m, n - 1)),
    }
}

async fn after_waiting(mut polls: u32) -> u32 {
    let waited = polls;
    std::future::poll_fn(|_| {
        polls.checked_sub(1).map_or(Poll::Ready(()), |left| (polls = left, Poll::Pending).1)
    })
    .await;
    waited
}

macro_rules! exercise {
    ($($atomic:ident)*) => {$({
        static STATIC: [$atomic; 3] = [const { $atomic::new(9) }; 3];
        let (stack, heap) = ([const { $atomic::new(9) }; 3], Box::new([const { $atomic::new(9) }; 3]));
        for cells in opaque([&STATIC, &stack, &*heap]) {
            let cell = &cells[1];
            let old = [
                cell.fetch_add(120, Relaxed), cell.fetch_sub(3, Acquire), cell.fetch_nand(0x35, Release),
                cell.fetch_max(5, AcqRel), cell.fetch_min(!0, SeqCst), cell.fetch_xor(6, Relaxed), cell.swap(4, SeqCst),
            ];
            let swaps = [cell.compare_exchange(4, 8, Relaxed, Acquire), cell.compare_exchange(4, 1, SeqCst, Relaxed)];
            cell.store(cell.load(Acquire) | 1, Release);
            atomic::fence(SeqCst);
            println!("{old:?} {swaps:?} {cells:?}");
        }
    })*};
}

fn main() -> Result<(), std::num::ParseIntError> {
    let shapes: Vec<Box<dyn Shape>> = vec![Box::new(Square(2)), Box::new(Square(opaque(3)))];
    println!("{} {:#?}", shapes.iter().map(|shape| shape.area()).sum::<u32>(), &*shapes[1] as &dyn Debug);
    println!("{}", ackermann(opaque(2), 3));

    let mut calls = 0;
    let mut counting: Box<dyn FnMut(u32) -> u32> = Box::new(|x| (calls += x, calls).1);
    println!("{} {}", counting(2), counting(5));

    let mut future = pin!(async { after_waiting(2).await + after_waiting(opaque(3)).await });
    let polls = std::iter::repeat_with(|| future.as_mut().poll(&mut Context::from_waker(Waker::noop())));
    println!("{:?}", polls.enumerate().find(|poll| poll.1.is_ready()));

    let mut words: Vec<_> = opaque("the quick brown fox é").split(' ').map(Rc::<str>::from).collect();
    words.sort_unstable();
    let lengths: BTreeMap<_, _> =
        words.iter().map(|word| (word.to_uppercase(), Arc::new(word.len()))).collect();
    println!("{lengths:?} {:?}", (0..opaque(9)).rev().step_by(2).collect::<VecDeque<_>>());

    exercise!(AtomicU8 AtomicI8 AtomicU16 AtomicI16 AtomicI32 AtomicU64);
    let (flag, mut target) = (AtomicBool::new(false), 5);
    let pointer = AtomicPtr::new(std::ptr::null_mut());
    println!(
        "{} {}",
        opaque(&flag).fetch_not(SeqCst),
        opaque(&pointer).swap(&raw mut target, AcqRel).is_null()
    );

    println!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(opaque((42u32, "text"))));
    println!("100% %d %s \0 {:>8.2}|{:<+5}|{:#010b}|{:?}", opaque(1.005f32), 3, 5, '\u{301}');
    print!("{}", dbg!(opaque("12").parse::<u8>()?));
    opaque("x").parse::<u8>().map(drop)
}
