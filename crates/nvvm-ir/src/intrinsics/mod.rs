//! The functions without a body that device code may call.
//!
//! NVVM's intrinsics are declared as `nvvm.NAME`, without `llvm.`, which the printer adds. LLVM 22 thus treats
//! them as ordinary functions with our attributes, and cannot turn them into forms that libnvvm lacks.

pub mod libdevice;
mod nvvm;

use crate::llvm::{Attr, Builder, Memory, Module, Slot, Type, Value};

/// `void (i32 count)` in a loop's body: unroll that loop `count` times, or fully for 0.
pub const UNROLL: &str = "rust.unroll";

/// `void ()` in the head of a loop that looks for an iterator's next item: it may become one with the loop around it.
pub const SEARCH: &str = "rust.search";

/// `i32 (i64)`: a parameter that a precondition has found small. LLVM would undo a `trunc`, and forget that.
pub(crate) const SMALL_PARAMETER: &str = "rust.small.parameter";

/// `i64 (ptr)`: a parameter's address, which LLVM would take for a sign that the pointer escapes.
pub(crate) const ADDRESS: &str = "rust.address";

/// `i1 (i1)`: its argument, which is a kernel's precondition.
pub(crate) const PRECONDITION: &str = "rust.precondition";

/// The functions that the CUDA driver supplies, with their signatures.
pub const SYSTEM_CALLS: &[(&str, &str)] = &[
    ("vprintf", "i32(ptr,ptr)"),
    ("malloc", "ptr(i64)"),
    ("free", "void(ptr)"),
    ("__assertfail", "void(ptr,ptr,i32,ptr,i64)"),
];

/// Whether a function of this name is an instruction or a short routine, and not code of the user's.
pub(crate) fn is_built_in(name: &str) -> bool {
    ["llvm.", "nvvm.", "rust.", libdevice::PREFIX].iter().any(|prefix| name.starts_with(prefix))
}

/// What the optimiser must assume of an intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its result depends only on its arguments and the thread.
    Pure,
    /// The same, and the result lies in `start..end`.
    Ranged(u32, u32),
    /// It talks to other lanes or reads changing state, but touches no memory.
    Ordered,
    /// It may read and write any memory.
    Memory,
    /// It does not return.
    Exit,
}

/// A group of intrinsics that differ only in name.
#[derive(Debug)]
pub struct Intrinsic {
    /// The start of each name, after `llvm.nvvm.`.
    prefix: &'static str,
    /// The endings, separated by spaces.
    endings: &'static str,
    /// As `RESULT(PARAM,..)`, in LLVM's spelling without spaces.
    pub signature: &'static str,
    pub effect: Effect,
    /// The least compute capability.
    pub capability: u32,
}

/// The intrinsic `llvm.nvvm.{name}`, if every libnvvm that we support compiles it.
pub fn find(name: &str) -> Option<&'static Intrinsic> {
    nvvm::TABLE.iter().find(|row| {
        name.strip_prefix(row.prefix)
            .is_some_and(|ending| row.endings.split(' ').any(|known| known == ending))
    })
}

/// The names, after `llvm.nvvm.`, of all intrinsics.
pub fn names() -> impl Iterator<Item = String> {
    nvvm::TABLE.iter().flat_map(|row| row.endings.split(' ').map(|ending| format!("{}{ending}", row.prefix)))
}

/// The function type that a signature such as `i32(ptr,ptr)` spells.
pub fn function_type(signature: &str) -> Type {
    let parse = |name: &str| match name {
        "void" => Type::void(),
        "ptr" => Type::ptr(),
        "float" => Type::f32(),
        "double" => Type::f64(),
        "{i32,i1}" => Type::structure(&[Type::int(32), Type::bool()], false),
        _ => Type::int(name[1..].parse().expect("signatures are ours")),
    };
    let (result, params) = signature.trim_end_matches(')').split_once('(').expect("signatures are ours");
    Type::function(parse(result), &params.split_terminator(',').map(parse).collect::<Vec<_>>())
}

/// Declares `llvm.nvvm.{name}`, which must be in the table.
pub fn declare(module: &Module, name: &str) -> Value {
    let full = format!("nvvm.{name}");
    module.function(&full).unwrap_or_else(|| {
        let row = find(name).unwrap_or_else(|| panic!("`{name}` is not in the table"));
        let function = module.add_function(&full, function_type(row.signature)).add_flags(&["nounwind"]);
        match row.effect {
            Effect::Pure | Effect::Ranged(..) => mark_pure(function),
            Effect::Ordered => {
                function.add_flags(&["convergent", "willreturn", "nocallback", "nofree"]);
                function.add_attr(Slot::Function, Attr::memory(Memory::Hidden));
            }
            Effect::Memory => _ = function.add_flags(&["convergent", "nofree"]),
            Effect::Exit => _ = function.add_flags(&["convergent", "noreturn"]),
        }
        if let Effect::Ranged(start, end) = row.effect {
            function.add_attr(Slot::Result, Attr::range(32, start.into(), end.into()));
            function.add_attr(Slot::Result, Attr::flag("noundef"));
        }
        function
    })
}

/// Calls `llvm.nvvm.{name}`, which must be in the table.
pub fn call(module: &Module, builder: &Builder, name: &str, args: &[Value]) -> Value {
    builder.call(declare(module, name), args)
}

/// Says that a function only computes a value, so that calls can be moved, merged and removed.
pub fn mark_pure(function: Value) {
    function.add_flags(&["nounwind", "willreturn", "speculatable", "nosync", "nocallback", "nofree"]);
    function.add_attr(Slot::Function, Attr::memory(Memory::None));
}
