//! How much is inlined, by LLVM and then by libnvvm.
//!
//! Calls are far dearer on a GPU than on a CPU, so a kernel of ordinary size is inlined whole. libnvvm would do the
//! same to any kernel, and takes minutes over a large one; so past a size, only small functions are.

use rustc_hash::FxHashMap;

use crate::analysis::reachable;
use crate::llvm::{Module, Value, ValueKind};

/// The instructions that a kernel may reach, before optimisation, and still be inlined whole.
const LARGEST_WHOLE: usize = 12_000;
/// The instructions that a function may grow to when libnvvm inlines what LLVM has left.
const LARGEST_EXPANSION: usize = 20_000;

/// Whether some kernel is too large to be inlined whole.
pub(crate) fn is_large(module: &Module) -> bool {
    module.definitions().into_iter().filter(|function| function.is_external()).any(|root| {
        let functions = reachable([root])
            .into_iter()
            .filter(|it| it.kind() == ValueKind::Function && !it.has_flag("optsize"));
        functions.flat_map(Value::instructions).nth(LARGEST_WHOLE).is_some()
    })
}

/// The threshold of LLVM's inliner, whose default for a CPU is 225.
pub(crate) fn threshold(is_large: bool) -> i32 {
    if is_large { 225 } else { 2500 }
}

/// Marks the functions that libnvvm must not inline.
pub(crate) fn restrain_libnvvm(module: &Module, is_large: bool) {
    let mut sizes = FxHashMap::default();
    for function in module.definitions() {
        let callees =
            function.instructions().filter_map(Value::called_function).filter(|it| !it.is_declaration());
        if is_large || function.has_flag("optsize") || expanded_size(function, &mut sizes) > LARGEST_EXPANSION
        {
            callees
                .filter(|callee| !callee.has_flag("alwaysinline"))
                .for_each(|callee| _ = callee.add_flags(&["noinline"]));
        }
    }
}

fn expanded_size(function: Value, sizes: &mut FxHashMap<Value, usize>) -> usize {
    if let Some(&size) = sizes.get(&function) {
        return size;
    }
    sizes.insert(function, 0);
    let size = function.instructions().fold(0usize, |size, instruction| {
        let callee = instruction.called_function().filter(|callee| !callee.has_flag("noinline"));
        size.saturating_add(
            1 + callee.map_or(0, |callee| expanded_size(callee, sizes)).min(LARGEST_EXPANSION),
        )
    });
    sizes.insert(function, size);
    size
}
