//! `core`, with the loops that a GPU wants in some of its iterators, comparisons and sorts.

use super::Change::{After, Append, Before, Replace};
use super::Edit;

pub(super) const EDITS: &[Edit] = &[
    Edit {
        file: "core/src/iter/adapters/step_by.rs",
        changes: &[
            ("#[derive(Clone, Debug)]", Replace("#[derive(Clone)]")),
            ("fn new(iter: I, step: usize) -> StepBy<I>", After(" where I: Iterator")),
            ("first_take: bool,", After(" places: Range<usize>, ends_on_step: bool,")),
            (
                "StepBy { iter, step_minus_one: step - 1, first_take: true }",
                Replace("StepBy::start(iter, step)"),
            ),
            ("spec_int_ranges!(u8 u16 u32 u64 usize);", Replace("spec_int_ranges!();")),
            ("spec_int_ranges_r!(u8 u16 u32 usize);", Replace("spec_int_ranges_r!();")),
            ("default fn spec_next(&mut self) -> Option<I::Item> {", After("by_place!(self.next());")),
            (
                "default fn spec_nth(&mut self, mut n: usize) -> Option<I::Item> {",
                After("by_place!(self.nth(n));"),
            ),
            (
                "default fn spec_next_back(&mut self) -> Option<Self::Item> {",
                After("by_place!(self.next_back());"),
            ),
            (
                "default fn spec_nth_back(&mut self, n: usize) -> Option<I::Item> {",
                After("by_place!(self.nth_back(n));"),
            ),
            (
                "default fn spec_size_hint(&self) -> (usize, Option<usize>) {",
                After("if I::is_indexed() { return self.places().size_hint() }"),
            ),
            (
                "if self.first_take {\n            self.first_take = false;\n            match self.iter.next() {\n                None => return try",
                Before("if I::is_indexed() { return from_fn(|| self.next()).try_fold(acc, f) }"),
            ),
            (
                "if self.first_take {\n            self.first_take = false;\n            match self.iter.next() {\n                None => return acc",
                Before("if I::is_indexed() { return from_fn(|| self.next()).fold(acc, f) }"),
            ),
            (
                "match self.next_back() {\n            None => try",
                Before("if I::is_indexed() { return from_fn(|| self.next_back()).try_fold(init, f) }"),
            ),
            (
                "match self.next_back() {\n            None => init",
                Before("if I::is_indexed() { return from_fn(|| self.next_back()).fold(init, f) }"),
            ),
            ("use crate::intrinsics;", Before(BY_PLACE)),
            ("trait StepByImpl", Append(include_str!("step_by.rs.in"))),
        ],
    },
    Edit {
        file: "core/src/iter/adapters/filter.rs",
        changes: &[
            ("#[inline]\n    fn next(", Replace("#[inline(always)]\n    fn next(")),
            (
                "self.iter.find(&mut self.predicate)",
                Replace("search!(self, item => (self.predicate)(&item).then_some(item))"),
            ),
            ("use core::array;", Before(SEARCH)),
        ],
    },
    Edit {
        file: "core/src/iter/adapters/filter_map.rs",
        changes: &[
            ("#[inline]\n    fn next(", Replace("#[inline(always)]\n    fn next(")),
            ("self.iter.find_map(&mut self.f)", Replace("search!(self, item => (self.f)(item))")),
            ("use crate::iter", Before(SEARCH)),
        ],
    },
    Edit {
        file: "core/src/iter/adapters/flatten.rs",
        changes: &[
            (
                "#[inline]\n    default fn next(&mut self) -> Option<U::Item> {\n        loop {",
                Replace(
                    "#[inline(always)]\n    default fn next(&mut self) -> Option<U::Item> {\n        loop { mark_search();",
                ),
            ),
            (
                "#[inline]\n    fn next(&mut self) -> Option<U::Item> {\n        while let",
                Replace(
                    "#[inline(always)]\n    fn next(&mut self) -> Option<U::Item> { if true { return search!(self, inner => inner.into_iter().next()) }\n        while let",
                ),
            ),
            ("#[inline]\n    fn next(", Replace("#[inline(always)]\n    fn next(")),
            ("#[inline]\n    fn next(", Replace("#[inline(always)]\n    fn next(")),
            ("use crate::num::NonZero;", Before(SEARCH)),
        ],
    },
    // A GPU has no arithmetic of 16 bits, and would extend each of two differences.
    Edit {
        file: "core/src/num/uint_macros.rs",
        changes: &[(
            "if size_of::<Self>() == 1 {\n                // Trick",
            Replace("if size_of::<Self>() <= 2 {\n                // Trick"),
        )],
    },
    // These are one instruction each. They differ in the sign of a zero, which `clamp` leaves open.
    Edit {
        file: "core/src/num/f32.rs",
        changes: &[(
            "if self < min {\n            self = min;",
            Before("if true { return intrinsics::minimumf32(intrinsics::maximumf32(self, min), max) }"),
        )],
    },
    // `memcmp` takes a byte at a time.
    Edit {
        file: "core/src/slice/cmp.rs",
        changes: &[(
            "let size = crate::intrinsics::unchecked_mul(len, Self::SIZE);",
            Before(
                "if align_of::<A>() > 1 { let mut at = 0; while at < len && *lhs.add(at) == *rhs.add(at) { at += 1 } return at == len }",
            ),
        )],
    },
    Edit {
        file: "core/src/slice/sort/shared/smallsort.rs",
        changes: &[
            (
                "// SAFETY: see individual comments.\n    unsafe {\n        // We write this basic loop",
                Before("if is_worth_a_network::<T>(len) { return sort_by_network(v, offset, is_less) }"),
            ),
            ("pub fn insertion_sort_shift_left", Append(include_str!("sort.rs.in"))),
        ],
    },
    // Without the promise LLVM forgets that the item's address is not null, and tests it on each trip.
    Edit {
        file: "core/src/iter/adapters/skip.rs",
        changes: &[("idx + self.n)", Replace("idx.unchecked_add(self.n))"))],
    },
    // The folds of `a..=b` have a second copy of their body, for `b`. Lanes that get there on different trips stay apart.
    Edit {
        file: "core/src/iter/range.rs",
        changes: &[
            (
                "while self.start < self.end {\n            // SAFETY: just checked precondition\n            let n = unsafe { Step::forward",
                Before(
                    "while let Some(n) = self.spec_next() { accum = f(accum, n)? } if true { return try { accum } }",
                ),
            ),
            (
                "while self.start < self.end {\n            // SAFETY: just checked precondition\n            let n = unsafe { Step::backward",
                Before(
                    "while let Some(n) = self.spec_next_back() { accum = f(accum, n)? } if true { return try { accum } }",
                ),
            ),
        ],
    },
    Edit {
        file: "core/src/iter/traits/iterator.rs",
        changes: &[
            (
                "let first = self.next()?;",
                Before("if Self::may_search() { return reduce_in_one_loop(self, f) }"),
            ),
            (
                "self.max_by(Ord::cmp)",
                Before(
                    "if Self::may_search() && let Some((least, _)) = Ends::ends() { return reduce_from(self, least, Ord::max) }",
                ),
            ),
            (
                "self.min_by(Ord::cmp)",
                Before(
                    "if Self::may_search() && let Some((_, most)) = Ends::ends() { return reduce_from(self, most, Ord::min) }",
                ),
            ),
            ("trait Iterator", Append(include_str!("reduce.rs.in"))),
        ],
    },
];

/// Has the places of an indexed iterator do what is asked of it.
const BY_PLACE: &str = "macro_rules! by_place {
    ($steps:ident . $($call:tt)*) => {
        if I::is_indexed() { return $steps.item_at(|places| places.$($call)*) }
    };
}";

/// The loop of a filter's `next`, marked so that the optimiser can make it one with its caller's.
const SEARCH: &str = r#"
unsafe extern "C" {
    #[link_name = "llvm.rust.search"]
    safe fn mark_search();
}
macro_rules! search {
    ($filter:ident, $item:ident => $choice:expr) => {
        loop {
            mark_search();
            let $item = $filter.iter.next()?;
            if let found @ Some(_) = $choice { return found }
        }
    };
}"#;
