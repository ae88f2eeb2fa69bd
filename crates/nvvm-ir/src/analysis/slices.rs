//! The slices that a kernel is given.

use super::unextended;
use crate::SLICES;
use crate::intrinsics::SMALL_PARAMETER;
use crate::llvm::{Slot, Value};

/// A slice parameter. Its length is at most `isize::MAX`.
pub(crate) struct Slice {
    pub(crate) start: Value,
    pub(crate) length: Value,
    /// The size of an element, if every element may be read at any time, and otherwise 0.
    pub(crate) readable_size: u64,
    /// The alignment of every element.
    pub(crate) align: u64,
}

/// The parameter that a value stands for in a kernel's fast body, or else the value itself.
pub(crate) fn original_parameter(value: Value) -> Value {
    let narrow = unextended(value);
    let is_small = narrow.called_function().is_some_and(|callee| callee.name().starts_with(SMALL_PARAMETER));
    if is_small { narrow.operand(0) } else { value }
}

pub(crate) fn slices(function: Value) -> Vec<Slice> {
    let parse = |item: &str| {
        let (index, size) = item.split_once(':')?;
        let index: usize = index.parse().ok()?;
        Some(Slice {
            start: function.param(index),
            length: function.param(index + 1),
            readable_size: size.parse().ok()?,
            align: function.attr(Slot::Param(index), "align").map_or(1, |it| it.int_value()),
        })
    };
    function.string_attr(SLICES).unwrap_or_default().split(',').filter_map(parse).collect()
}
