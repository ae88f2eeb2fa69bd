//! Symbol names that PTX can spell.

use ptx_syntax::is_name_char;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Module, Value};

/// Whether PTX allows this as the name of a function or variable.
pub fn is_ptx_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(is_name_char)
        && !["_", "$", "WARP_SZ"].contains(&name)
}

/// The printed name of each function and variable. External ones keep theirs.
pub(super) fn assign(module: &Module) -> FxHashMap<Value, String> {
    let (external, internal): (Vec<_>, Vec<_>) =
        module.globals().into_iter().chain(module.functions()).partition(|symbol| symbol.is_external());
    let mut taken: FxHashSet<_> = external.iter().map(|symbol| symbol.name()).collect();
    let mut names: FxHashMap<_, _> =
        external.into_iter().map(|it| (it, format!("@{}", external_name(it.name())))).collect();
    let mut repeats = FxHashMap::<String, usize>::default();
    for symbol in internal {
        let mut base: String = symbol.name().chars().map(|c| if is_name_char(c) { c } else { '_' }).collect();
        if !is_ptx_name(&base) {
            base.insert_str(0, "anon$");
        }
        let (mut name, count) = (base.clone(), repeats.entry(base.clone()).or_default());
        while !taken.insert(name.clone()) {
            *count += 1;
            name = format!("{base}_{count}");
        }
        names.insert(symbol, format!("@{name}"));
    }
    names
}

/// Gives intrinsics their LLVM 7 names, in which a pointer type says what it points to.
fn external_name(name: String) -> String {
    let intrinsic = match name.split_once('.') {
        Some(("llvm", rest)) => rest,
        Some(("nvvm", _)) => &name,
        _ if name == crate::debug_info::DECLARE => "dbg.declare",
        _ => return name,
    };
    let is_pointer = |part: &str| part.strip_prefix('p').is_some_and(|space| space.parse::<u32>().is_ok());
    intrinsic
        .split('.')
        .fold("llvm".to_owned(), |name, part| name + "." + part + if is_pointer(part) { "i8" } else { "" })
}
