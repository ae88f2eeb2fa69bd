//! Tells the host how much stack a module needs where ptxas cannot.
//!
//! ptxas adds up the frames of a call graph only if it has no cycle. The driver otherwise gives each thread 1 KiB, or
//! the kernel's own frame, unless the host raises that limit.
//!
//! Any call through a pointer may close a cycle for ptxas. PTX has no pointer type, so it cannot tell the `write_str`
//! of a vtable from the `write_fmt` that calls it.

use rustc_hash::FxHashMap;

use crate::llvm::{Module, Opcode, Type, Value, ValueKind};
use crate::space;

/// The exported `u32`: the bytes that the longest chain of calls needs if no function is in it twice.
/// Where ptxas needs no help it is 0 and not absent, since compute-sanitizer counts a failed look-up as an error.
const STACK_BYTES: &str = "RUST_STACK_BYTES";
/// For the frames that do repeat, as in nested formatting.
const SLACK: u64 = 2048;
/// A function saves at most this much of its caller's registers, or spills about as much of its own.
const MOST_REGISTER_BYTES: u64 = 512;
/// A frame grows by this many times its alignment: libnvvm rounds its size up, and ptxas pads it at both ends.
const PADDINGS: u64 = 3;

pub(crate) fn export_estimate(module: &Module) {
    let functions = module.definitions();
    let mut by_pointer = FxHashMap::<_, Vec<_>>::default();
    for &function in functions.iter().filter(|it| it.is_address_taken()) {
        by_pointer.entry(function.value_type()).or_default().push(function);
    }
    let mut graph =
        Graph { module, by_pointer: &by_pointer, depths: FxHashMap::default(), may_have_cycle: false };
    let deepest = functions.iter().filter(|it| it.is_kernel()).map(|&kernel| graph.depth(kernel)).max();
    let needed =
        deepest.filter(|_| graph.may_have_cycle).map_or(0, |bytes| (bytes + SLACK).next_multiple_of(1024));
    let global = module.add_global(STACK_BYTES, Type::int(32), space::GLOBAL);
    global.set_initializer(Value::u32(needed.min(512 * 1024) as u32));
}

struct Graph<'a> {
    module: &'a Module,
    /// The functions whose address is taken, by signature.
    by_pointer: &'a FxHashMap<Type, Vec<Value>>,
    /// `None` for the functions on the current path.
    depths: FxHashMap<Value, Option<u64>>,
    may_have_cycle: bool,
}

impl Graph<'_> {
    fn depth(&mut self, function: Value) -> u64 {
        if let Some(&known) = self.depths.get(&function) {
            self.may_have_cycle |= known.is_none();
            return known.unwrap_or(0);
        }
        self.depths.insert(function, None);
        let (mut slots, mut align, mut values, mut below, by_pointer) = (0, 0, 0, 0, self.by_pointer);
        for instruction in function.instructions() {
            values += 1;
            if instruction.is(Opcode::Alloca) {
                slots += self.module.size_of(instruction.allocated_type()) + u64::from(instruction.align());
                align = align.max(u64::from(instruction.align()));
            } else if let Some(callee) = instruction.called_function() {
                below = below.max(self.depth(callee));
            } else if instruction.is(Opcode::Call) && instruction.callee().kind() != ValueKind::Asm {
                self.may_have_cycle = true;
                let callees = by_pointer.get(&instruction.call_type()).into_iter().flatten();
                below = callees.fold(below, |below, &callee| below.max(self.depth(callee)));
            }
        }
        let depth = slots + PADDINGS * align + (2 * values).min(MOST_REGISTER_BYTES) + below;
        self.depths.insert(function, Some(depth));
        depth
    }
}
