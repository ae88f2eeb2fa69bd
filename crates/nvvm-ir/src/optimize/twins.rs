//! Makes one of two variables that always hold the same value.
//!
//! While the length beside an array was in memory, LLVM kept a copy of it for some of its uses. Only that copy is checked,
//! so no bound is known of the length itself.

use rustc_hash::FxHashSet;

use super::checks::copy::incoming_from;
use crate::analysis::Flow;
use crate::llvm::{Opcode, Value};

/// The most variables of a loop that are compared, and the most pairs of phis on the way round it.
const MOST_VARIABLES: usize = 16;
const MOST_PAIRS: usize = 64;

pub(super) fn join(function: Value) {
    for target in &Flow::of(function).loops {
        let mut kept = Vec::<Value>::new();
        for phi in target.header.phis().filter(|it| it.ty().is_int()).take(MOST_VARIABLES).collect::<Vec<_>>()
        {
            match kept.iter().find(|&&other| are_equal(phi, other)) {
                Some(&other) => phi.replace_with(other),
                None => kept.push(phi),
            }
        }
    }
}

/// Two phis of one block are equal if what each edge brings them is, given that they have been so far.
fn are_equal(one: Value, other: Value) -> bool {
    let (mut pending, mut assumed) = (vec![(one, other)], FxHashSet::default());
    while let Some((one, other)) = pending.pop() {
        if one == other || !assumed.insert((one, other)) {
            continue;
        }
        let are_phis = one.is(Opcode::Phi) && other.is(Opcode::Phi) && one.block() == other.block();
        if !are_phis || assumed.len() > MOST_PAIRS {
            return false;
        }
        pending.extend(one.incoming().into_iter().map(|(value, from)| (value, incoming_from(other, from))));
    }
    true
}
