//! How much is inlined, by LLVM and then by libnvvm.
//!
//! Calls are far dearer on a GPU than on a CPU, so a kernel of ordinary size is inlined whole. libnvvm would do the
//! same to any kernel, and takes minutes over a large one; so past a size, only small functions are.

use rustc_hash::{FxHashMap, FxHashSet};

use super::whole_warps::is_question;
use crate::analysis::reachable;
use crate::llvm::{Attr, Module, Slot, Value, ValueKind};

/// The instructions that a kernel may reach, before optimisation, and still be inlined whole.
const LARGEST_WHOLE: usize = 12_000;
/// The instructions that a function may grow to when libnvvm inlines what LLVM has left.
const LARGEST_EXPANSION: usize = 20_000;

/// The thresholds of LLVM's inliner: its default for a CPU, and ours.
const SPARING: i32 = 225;
const EAGER: i32 = 2500;
/// What each step of a safe collective adds to its function's threshold. Most of it falls away once it stands in a kernel.
const COLLECTIVE: i32 = 2000;
/// A string attribute of a function that only kernels reach which are too large to be inlined whole.
const ONLY_IN_LARGE: &str = "only-in-large";

/// Whether all that `root` calls is to be inlined into it.
pub(crate) fn is_inlined_whole(root: Value) -> bool {
    let functions = reachable([root])
        .into_iter()
        .filter(|it| it.kind() == ValueKind::Function && !it.has_flag("optsize"));
    functions.flat_map(Value::instructions).nth(LARGEST_WHOLE).is_none()
}

/// Keeps LLVM from inlining much into what only large kernels reach, and returns the threshold for the rest.
pub(crate) fn restrain_llvm(module: &Module) -> i32 {
    let roots = module.definitions().into_iter().filter(|function| function.is_external());
    let (small, large): (Vec<_>, Vec<_>) = roots.partition(|&root| is_inlined_whole(root));
    let (has_small, shared) = (small.iter().any(|it| it.is_kernel()), FxHashSet::from_iter(reachable(small)));
    let functions = shared.iter().filter(|it| has_small && it.kind() == ValueKind::Function);
    for question in functions.flat_map(|it| it.instructions()).filter(|&it| is_question(it)) {
        question.add_attr(Slot::Function, Attr::string("call-threshold-bonus", &COLLECTIVE.to_string()));
    }
    if large.is_empty() {
        return EAGER;
    }
    for function in module.definitions().into_iter().filter(|it| !has_small || !shared.contains(it)) {
        function.add_attr(Slot::Function, Attr::string(ONLY_IN_LARGE, ""));
        // Calls of cold functions, and in those that are to be small, have lower thresholds already.
        let is_ordinary = |call: &Value| {
            call.called_function().is_some_and(|it| !it.is_declaration() && !it.has_flag("cold"))
        };
        for call in
            function.instructions().filter(|_| has_small && !function.has_flag("optsize")).filter(is_ordinary)
        {
            call.add_attr(Slot::Function, Attr::string("function-inline-threshold", &SPARING.to_string()));
        }
    }
    if has_small { EAGER } else { SPARING }
}

/// Marks the functions that libnvvm must not inline.
pub(crate) fn restrain_libnvvm(module: &Module) {
    let mut sizes = FxHashMap::default();
    for function in module.definitions() {
        let callees =
            function.instructions().filter_map(Value::called_function).filter(|it| !it.is_declaration());
        let is_large = function.string_attr(ONLY_IN_LARGE).is_some();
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
