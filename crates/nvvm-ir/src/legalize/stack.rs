//! Estimates each kernel's stack, which the host must reserve where ptxas cannot work it out.
//!
//! ptxas adds up the frames of a call graph only if it has no cycle. The driver otherwise gives each thread 1 KiB, or
//! the kernel's own frame, unless the host raises that limit.
//!
//! Any call through a pointer may close a cycle for ptxas. PTX has no pointer type, so it cannot tell the `write_str`
//! of a vtable from the `write_fmt` that calls it.

use std::fmt::Write;

use nvvm_options::{KERNEL_NEEDS, LARGE_STACK, PROGRAM_ENTRY, STACK_BYTES};
use rustc_hash::FxHashMap;

use crate::llvm::{Module, Opcode, Type, Value, ValueKind};
use crate::{Problem, space};

/// For the frames that do repeat, as in nested formatting.
const SLACK: u64 = 2048;
/// No GPU gives a thread more.
const MOST_STACK: u64 = 512 * 1024;
/// A function saves at most this much of its caller's registers, or spills about as much of its own.
const MOST_REGISTER_BYTES: u64 = 512;
/// A frame grows by this many times its alignment: libnvvm rounds its size up, and ptxas pads it at both ends.
const PADDINGS: u64 = 3;

/// Exports [`STACK_BYTES`] and [`KERNEL_NEEDS`], and returns a warning for each kernel with a large stack.
pub(crate) fn export_estimate(module: &Module) -> Vec<Problem> {
    let (frames, mut most, mut rows, mut warnings) = (frames(module), 0, String::new(), Vec::new());
    for kernel in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let mut walk = Walk { frames: &frames, depths: FxHashMap::default(), may_have_cycle: false };
        let (depth, name) = (walk.depth(kernel), kernel.name());
        let stack =
            if walk.may_have_cycle { (depth + SLACK).next_multiple_of(1024).min(MOST_STACK) } else { 0 };
        most = most.max(stack);
        let [block, cluster] = ["reqntid", "cluster_dim_"].map(|prefix| shape(kernel, prefix));
        if stack > 0 || block.is_some() || cluster.is_some() {
            let [block, cluster] = [block, cluster].map(|shape| shape.unwrap_or("0 0 0".to_owned()));
            let _ = writeln!(rows, "{name} {stack} {block} {cluster}");
        }
        if depth > LARGE_STACK as u64 && name != PROGRAM_ENTRY {
            warnings.push(large_stack(name, depth));
        }
    }
    // They are there even if empty, since compute-sanitizer counts a failed look-up as an error.
    module.add_global(STACK_BYTES, Type::int(32), space::GLOBAL).set_initializer(Value::u32(most as u32));
    let text = Value::bytes(format!("1\n{rows}").as_bytes());
    module.add_global(KERNEL_NEEDS, text.ty(), space::GLOBAL).set_initializer(text);
    warnings
}

/// The three sides of the block or cluster that a kernel must be launched with.
fn shape(kernel: Value, prefix: &str) -> Option<String> {
    let sides = ["x", "y", "z"].map(|axis| kernel.string_attr(&format!("{prefix}{axis}")));
    sides.iter().any(Option::is_some).then(|| sides.map(|side| side.unwrap_or("1".to_owned())).join(" "))
}

fn large_stack(kernel: String, bytes: u64) -> Problem {
    let message = format!("the kernel `{kernel}` needs about {} KiB of stack in each thread", bytes / 1024);
    let notes = [
        "the driver reserves that much for every thread that the GPU can hold, so a launch may run out of memory",
        "keep large arrays in a buffer that the host passes",
    ];
    Problem { symbol: kernel, message, notes: notes.map(str::to_owned).into() }
}

#[derive(Default)]
struct Frame {
    bytes: u64,
    callees: Vec<Value>,
    calls_a_pointer: bool,
}

fn frames(module: &Module) -> FxHashMap<Value, Frame> {
    let functions = module.definitions();
    let mut by_pointer = FxHashMap::<_, Vec<_>>::default();
    for &function in functions.iter().filter(|it| it.is_address_taken()) {
        by_pointer.entry(function.value_type()).or_default().push(function);
    }
    let frame = |function: Value| {
        let (mut frame, mut align, mut values, mut signatures) = (Frame::default(), 0, 0, Vec::new());
        for instruction in function.instructions() {
            values += 1;
            if instruction.is(Opcode::Alloca) {
                frame.bytes += module.size_of(instruction.allocated_type()) + u64::from(instruction.align());
                align = align.max(u64::from(instruction.align()));
            } else if let Some(callee) = instruction.called_function() {
                frame.callees.push(callee);
            } else if instruction.is(Opcode::Call)
                && instruction.callee().kind() != ValueKind::Asm
                && !signatures.contains(&instruction.call_type())
            {
                signatures.push(instruction.call_type());
                frame.callees.extend(by_pointer.get(&instruction.call_type()).into_iter().flatten());
                frame.calls_a_pointer = true;
            }
        }
        frame.bytes += PADDINGS * align + (2 * values).min(MOST_REGISTER_BYTES);
        (function, frame)
    };
    functions.iter().copied().map(frame).collect()
}

/// Finds the longest chain of calls from one kernel in which no function stands twice.
struct Walk<'a> {
    frames: &'a FxHashMap<Value, Frame>,
    /// `None` for the functions on the current path.
    depths: FxHashMap<Value, Option<u64>>,
    may_have_cycle: bool,
}

impl Walk<'_> {
    fn depth(&mut self, function: Value) -> u64 {
        if let Some(&known) = self.depths.get(&function) {
            self.may_have_cycle |= known.is_none();
            return known.unwrap_or(0);
        }
        let Some(frame) = self.frames.get(&function) else { return 0 };
        self.depths.insert(function, None);
        self.may_have_cycle |= frame.calls_a_pointer;
        let depth = frame.bytes + frame.callees.iter().map(|&callee| self.depth(callee)).max().unwrap_or(0);
        self.depths.insert(function, Some(depth));
        depth
    }
}
