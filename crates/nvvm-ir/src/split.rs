//! Divides a module's kernels into parts that libnvvm compiles at the same time.
//!
//! libnvvm uses one core, and its time grows faster than the module. The division depends only on the module, so
//! that every machine makes the same PTX.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::analysis::reachable;
use crate::llvm::{Module, Value, ValueKind};
use crate::{Config, DebugLevel, space};

/// The instructions in a part. Starting another libnvvm costs about as much as compiling a fifth of this.
const PART_SIZE: usize = 4000;

/// Some of a module's functions and variables.
pub(crate) struct Part {
    pub(crate) members: FxHashSet<Value>,
    /// The internal variables that other parts have too. libnvvm must not assume that it sees all their uses.
    pub(crate) common: FxHashSet<Value>,
}

/// The parts of a module, or none if it is best compiled whole.
pub(crate) fn split(module: &Module, config: &Config) -> Vec<Part> {
    let size = |members: &FxHashSet<Value>| -> usize {
        members.iter().filter(|it| it.kind() == ValueKind::Function).map(|it| it.instructions().count()).sum()
    };
    let roots: Vec<_> = module.definitions().into_iter().filter(|function| function.is_external()).collect();
    let whole = size(&module.definitions().into_iter().collect());
    // An even number keeps two cores busy to the end.
    let count = whole.div_ceil(PART_SIZE).min(roots.len()) & !1;
    // Debug info numbers its files across the module, and assembly may name anything that is exported.
    let is_pinned =
        |global: &Value| global.is_external() && global.name().contains('$') && !global.is_declaration();
    // Each part has its own copy of a shared array, and a pointer could lead to a function that uses another part's.
    let by_pointer = module.definitions().into_iter().filter(|function| function.is_address_taken());
    let can_split = config.optimize
        && reachable(by_pointer).iter().all(|it| it.ty().address_space() != space::SHARED)
        && config.debug == DebugLevel::None
        && roots.iter().all(|root| root.is_kernel())
        && !module.globals().iter().any(is_pinned);
    if count < 2 || !can_split {
        return Vec::new();
    }

    let mut kernels: Vec<_> = roots.iter().map(|&root| FxHashSet::from_iter(reachable([root]))).collect();
    kernels.sort_by_cached_key(|members| Reverse(size(members)));
    let exported =
        FxHashSet::from_iter(reachable(module.globals().into_iter().filter(|global| global.is_external())));
    let mut parts = vec![(0, exported); count];
    for members in kernels {
        let lightest = parts.iter_mut().min_by_key(|part| part.0).expect("there are several parts");
        lightest.0 += size(&members);
        lightest.1.extend(members);
    }
    // Functions that several parts call are compiled in each.
    if parts.iter().map(|part| size(&part.1)).sum::<usize>() > whole + whole / 3 {
        return Vec::new();
    }
    let is_common = |global: &Value| {
        !global.is_external()
            && global.ty().address_space() != space::SHARED
            && parts.iter().filter(|part| part.1.contains(global)).count() > 1
    };
    let common: FxHashSet<_> = module.globals().into_iter().filter(is_common).collect();
    parts.into_iter().map(|(_, members)| Part { members, common: common.clone() }).collect()
}
