//! Facts about a function that LLVM's C API does not give.

mod conditions;
mod constants;
mod counter;
mod divergence;
mod flow;
mod hints;
mod interval;
mod lanes;
mod launch;
mod origin;
mod ranges;
mod reach;
mod slices;
mod slot;
pub(crate) mod symbolic;
mod tables;
mod trips;

pub(crate) use conditions::{Term, comparison, intrinsic_name, terms};
pub(crate) use counter::{Counter, plus_constant};
pub(crate) use divergence::{
    has_mark, is_never_written, joins, returning_blocks, uniform_blocks, whole_warp_blocks,
};
pub(crate) use flow::{Flow, Loop};
pub(crate) use interval::Interval;
pub(crate) use lanes::{bound_on_threads, is_lane_or_warp, is_multiple_of_32, is_row, steps_from_x};
pub(crate) use launch::{register_name, special_register};
pub(crate) use origin::{Origin, origin};
pub(crate) use ranges::{Ranges, is_tracked, unextended};
pub(crate) use reach::{reachable, reachable_up_to};
pub(crate) use slices::{Slice, original_parameter, slices};
pub(crate) use slot::{Access, Slot, is_lifetime_mark};
pub(crate) use tables::table_bytes;
pub(crate) use trips::{Walk, certain_trips, constant_trips, evaluate, on_each_trip, walk};
