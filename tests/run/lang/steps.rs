//! The iterators that the backend defines anew do all that `core`'s own do: `step_by`, `reduce`, the folds of `a..=b`, and
//! the `next` of filters.

//@ program

#[path = "../auxiliary/digest.rs"]
mod digest;

use digest::{Digest, opaque, show};

macro_rules! cases {
    ($int:ty, $to:tt, |$steps:ident| $body:block) => {
        let ends = [<$int>::MIN, <$int>::MIN + 1, 0, 9, <$int>::MAX - 7, <$int>::MAX];
        for (start, end) in ends.into_iter().flat_map(|start| ends.map(|end| (start, end))) {
            for step in [1, 3, 7, 200, <$int>::MAX as usize / 2 + 1, usize::MAX] {
                let $steps = || (opaque(start) $to opaque(end)).step_by(opaque(step));
                $body
            }
        }
    };
}

fn add<T: TryInto<i128>>(digest: &mut Digest, value: Option<T>) {
    digest.add(value.and_then(|it| it.try_into().ok()).map_or(1 << 100, |it| it as u128));
}

macro_rules! forwards {
    ($to:tt $($int:ty)*) => {$(
        show(concat!("forwards ", stringify!($to $int)), &|digest| {
            cases!($int, $to, |steps| {
                let mut items = steps();
                for skipped in [0, 2, 0, 40, 0] {
                    add(digest, items.next());
                    add(digest, items.size_hint().1);
                    add(digest, items.nth(opaque(skipped)));
                }
                add(digest, steps().take(4).last());
                if steps().size_hint().0 < 10 {
                    steps().for_each(|item| add(digest, Some(item)));
                }
            });
        });
    )*};
}

macro_rules! backwards {
    ($($int:ty)*) => {$(
        show(concat!("backwards ", stringify!($int)), &|digest| {
            cases!($int, .., |steps| {
                let mut items = steps();
                for skipped in [0, 1, 40, 0] {
                    add(digest, items.next_back());
                    add(digest, items.next());
                    add(digest, Some(items.len()));
                    add(digest, items.nth_back(opaque(skipped)));
                }
                add(digest, steps().rev().take(3).last());
                if steps().len() < 10 {
                    steps().rev().for_each(|item| add(digest, Some(item)));
                }
            });
        });
    )*};
}

/// Takes from both ends, and then folds what is left, with an early end and without.
fn drain(digest: &mut Digest, make: &dyn Fn() -> Box<dyn Ends>) {
    for skipped in [0, 1, 3, usize::MAX] {
        let mut items = make();
        add(digest, items.nth(opaque(skipped)));
        add(digest, Some(items.len()));
        add(digest, items.next_back());
        add(digest, items.nth_back(opaque(skipped)));
        add(digest, items.next());
        add(digest, Some(items.len()));
    }
}

trait Ends: DoubleEndedIterator<Item = u32> + ExactSizeIterator {}
impl<I: DoubleEndedIterator<Item = u32> + ExactSizeIterator> Ends for I {}

macro_rules! folds {
    ($digest:ident, $items:expr) => {
        let weigh = |all: u32, it: u32| all.wrapping_mul(31) ^ it;
        let mut items = $items;
        add($digest, items.find(|it| it % 5 == 0));
        add($digest, items.rfind(|it| it % 3 == 0));
        add($digest, Some(items.fold(1, weigh)));
        add($digest, Some($items.rfold(1, weigh)));
        add($digest, $items.reduce(weigh));
        add($digest, $items.filter(|it| it % 3 != 1).reduce(weigh));
        add($digest, $items.filter(|it| it % 2 == 0).max_by_key(|it| it % 4));
        add($digest, $items.filter_map(|it| it.checked_sub(7)).min_by_key(|it| it % 4));
        for it in $items.filter(|it| it % 3 == 0).filter_map(|it| it.checked_sub(4)) {
            add($digest, Some(it));
        }
    };
}

static WORDS: [u32; 11] = [9, 4, 15, 22, 7, 30, 1, 12, 6, 25, 18];

macro_rules! indexed {
    ($($name:literal: |$words:ident| $items:expr, $word:expr;)*) => {$(
        show($name, &|digest| {
            for (length, skipped) in [(0, 0), (1, 0), (11, 0), (11, 3), (10, 9), (6, 6), (6, usize::MAX)] {
                for step in [1, 2, 4, 11, usize::MAX] {
                    let $words = &WORDS[..opaque(length)];
                    let steps = move || $items.skip(opaque(skipped)).step_by(opaque(step)).map($word);
                    drain(digest, &move || Box::new(steps()));
                    folds!(digest, steps());
                }
            }
        });
    )*};
}

/// More than half the steps that rustc allows a constant.
const COUNTED: u32 = {
    let mut count = 0;
    while count < 1_010_000 {
        count += 1;
    }
    count
};

fn main() {
    show("a long constant", &|digest| add(digest, Some(COUNTED)));
    indexed! {
        "slice": |words| words.iter(), |it| *it;
        "zip": |words| words.iter().zip(&WORDS[2..]).enumerate(), |(i, (p, q))| i as u32 + p * q;
        "windows": |words| words.windows(2), |it| it[0] * 64 + it[1];
    }
    show("effects of items that are passed by", &|digest| {
        let mut calls = 0;
        add(digest, WORDS.iter().map(|it| (calls += it, *it).1).skip(opaque(2)).step_by(opaque(3)).last());
        add(digest, Some(calls));
        let mut words = WORDS;
        words.iter_mut().skip(opaque(1)).step_by(opaque(4)).for_each(|it| *it += 100);
        words.into_iter().for_each(|it| add(digest, Some(it)));
    });
    show("inclusive", &|digest| {
        for (start, end) in [(0, 0), (1, 0), (3, 20), (u32::MAX - 9, u32::MAX), (5, 5), (4, 5)] {
            folds!(digest, opaque(start)..=opaque(end));
            let mut items = opaque(start)..=opaque(end);
            add(digest, Some(items.any(|it| it == end)));
            add(digest, Some(items.is_empty()));
        }
    });
    show("differences", &|digest| {
        let ends = [0, 1, 0x7fff, 0x8000, u16::MAX].map(opaque);
        ends.iter().for_each(|left| ends.iter().for_each(|&right| add(digest, Some(left.abs_diff(right)))));
    });
    forwards!(.. u8 i8 u16 i32 u32 i64 usize);
    forwards!(..= u8 i32 u32 i64 usize);
    backwards!(u8 i8 i32 u32 isize usize);
}
