//! Drops what the safe collectives do for absent lanes, where a warp has all 32.
//!
//! It has them if the block's side along x is a multiple of 32, and no lane can have left without the others. If no thread
//! of the block can have, its warps need not tell each other who takes part.

use super::checks::Check;
use super::{llvm_passes, warp_numbers};
use crate::analysis::{
    Flow, bound_on_threads, has_mark, is_lane_or_warp, is_multiple_of_32, is_never_written, reachable,
    register_name, uniform_blocks, whole_warp_blocks,
};
use crate::intrinsics::{SYSTEM_CALLS, is_built_in};
use crate::llvm::{Block, Opcode, Value, ValueKind};

/// These stand in the text of `cuda_std`'s questions: which lanes remain, and whether the whole block does.
const MARK: &str = "%rust_present";
const BLOCK_MARK: &str = "rust_whole_block";
const SHUFFLE: &str = "nvvm.shfl.sync.";

/// The instructions that a reduction spends on absent lanes.
const QUESTION_COST: usize = 20;

/// The most instructions between a lane and an address that are looked through.
const DEEPEST: u32 = 3;

/// For a kernel that declares its block.
pub(crate) fn simplify(kernel: Value) {
    if ["x", "y", "z"].into_iter().filter_map(|axis| declared_side(kernel, axis)).fold(1, u64::wrapping_mul)
        % 32
        == 0
    {
        let plan = Plan::of(kernel, &Vec::from_iter(kernel.blocks()), Vec::new());
        if !plan.is_empty() {
            plan.apply();
            llvm_passes::after_unrolling(kernel);
        }
    }
}

/// Answers the questions about the block that are still open, once no pass is left to learn more.
pub(crate) fn give_up(function: Value) {
    let open: Vec<_> = function.instructions().filter(|&it| is_block_question(it)).collect();
    if !open.is_empty() {
        open.into_iter().for_each(|it| it.replace_with(Value::u32(0)));
        llvm_passes::remove_dead_paths(function);
    }
}

fn declared_side(kernel: Value, axis: &str) -> Option<u64> {
    kernel.string_attr(&format!("reqntid{axis}"))?.parse().ok()
}

/// Whether a kernel declares a block whose rows are whole warps.
pub(super) fn declares_whole_rows(kernel: Value) -> bool {
    declared_side(kernel, "x").is_some_and(|side| side % 32 == 0)
}

fn may_have_wide_rows(kernel: Value) -> bool {
    declared_side(kernel, "x").is_none_or(|side| side % 32 == 0)
}

/// What is constant if the block's side is a multiple of 32.
#[derive(Default)]
pub(super) struct Plan {
    questions: Vec<Value>,
    block_questions: Vec<Value>,
    /// The remainders of the block's size by 32.
    remainders: Vec<Value>,
    /// The blocks that gain once ptxas knows the number of a warp to be the same in its lanes.
    by_warp: Vec<Block>,
    /// The parameters that must be multiples of 32 too.
    pub(super) multiples: Vec<Value>,
}

impl Plan {
    /// For a fast body. It is empty unless a launch is likely to have such a side.
    pub(super) fn if_likely(kernel: Value, blocks: &[Block]) -> Self {
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        if !may_have_wide_rows(kernel) {
            return Self::default();
        }
        let mut plan = Self::of(kernel, blocks, Vec::new());
        if instructions().any(takes_row) {
            // Where rows part but their threads stay together, a row is meant to be whole warps.
            let parts_by_row = || {
                let uniform = uniform_blocks(kernel);
                plan.questions.iter().any(|it| !uniform.contains(&it.block()))
            };
            return if !plan.is_empty() && parts_by_row() { plan } else { Self::default() };
        }
        if instructions().any(|it| it.is(Opcode::LShr) && is_lane_or_warp(it)) {
            plan.by_warp = warp_numbers::gaining_blocks(&Flow::of(kernel), blocks);
        }
        // A kernel that reads by lane or by warp has an item for each warp, and so 32 threads for each item.
        let tests =
            blocks.iter().filter(|&&it| Check::at(it).is_none()).filter_map(|it| it.terminator().condition());
        let bounds = Vec::from_iter(tests.filter_map(bound_on_threads));
        if bounds.is_empty() || !instructions().any(|it| is_lane_or_warp(it) && picks_input(it, DEEPEST)) {
            return plan;
        }
        let bolder = Self::of(kernel, blocks, bounds);
        if bolder.questions.len() > plan.questions.len() {
            Self { by_warp: plan.by_warp, ..bolder }
        } else {
            plan
        }
    }

    fn of(kernel: Value, blocks: &[Block], multiples: Vec<Value>) -> Self {
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let mut plan = Self { multiples, ..Self::default() };
        let questions: Vec<_> = instructions().filter(|&it| is_question(it)).collect();
        if questions.is_empty() && !instructions().any(|it| shuffle_kind(it).is_some()) {
            return plan;
        }
        // In a narrower block a warp spans rows, and only what all threads do is known.
        let has_wide_rows = may_have_wide_rows(kernel);
        if !questions.is_empty() && !may_leave(kernel) {
            let uniform = uniform_blocks(kernel);
            plan.block_questions =
                instructions().filter(|&it| is_block_question(it) && uniform.contains(&it.block())).collect();
            let whole = if has_wide_rows { whole_warp_blocks(kernel, &plan.multiples) } else { uniform };
            plan.questions = questions.into_iter().filter(|it| whole.contains(&it.block())).collect();
        }
        let is_remainder = |it: &Value| {
            it.is(Opcode::And) && it.operand(1) == Value::u32(31) && is_multiple_of_32(it.operand(0))
        };
        plan.remainders = instructions().filter(|it| has_wide_rows && is_remainder(it)).collect();
        plan
    }

    pub(super) fn is_empty(&self) -> bool {
        self.questions.is_empty() && self.remainders.is_empty() && self.by_warp.is_empty()
    }

    /// About how many instructions it saves, with each block's counted by its weight.
    pub(super) fn saving(&self, weight: impl Fn(Block) -> usize) -> usize {
        let questions = self.questions.iter().chain(&self.block_questions);
        let questions = questions.map(|it| QUESTION_COST * weight(it.block()));
        let remainders = self.remainders.iter().map(|it| QUESTION_COST / 2 * weight(it.block()));
        questions.chain(remainders).chain(self.by_warp.iter().map(|&it| weight(it))).sum()
    }

    pub(super) fn apply(self) {
        self.questions.into_iter().for_each(|it| it.replace_with(Value::u32(u32::MAX)));
        self.block_questions.into_iter().for_each(|it| it.replace_with(Value::u32(1)));
        self.remainders.into_iter().for_each(|it| it.replace_with(it.ty().zero()));
    }
}

/// Whether an instruction uses a thread's y, other than for its number in the block.
fn takes_row(instruction: Value) -> bool {
    let takes = |user: Value, name: &str| {
        user.operands().any(|it| it.is_instruction() && register_name(it).is_some_and(|it| it == name))
    };
    let is_plane = |it: Value| it.is_instruction() && it.is(Opcode::Mul) && takes(it, "tid.z");
    takes(instruction, "tid.y") && !(instruction.is(Opcode::Add) && instruction.operands().any(is_plane))
}

/// Whether a value is an index into a kernel's input, or a few steps from being one.
fn picks_input(value: Value, depth: u32) -> bool {
    value.users().any(|user| match user.opcode() {
        Some(Opcode::Gep) => is_never_written(user),
        Some(Opcode::ZExt | Opcode::Add | Opcode::Mul | Opcode::Shl) => {
            depth > 0 && picks_input(user, depth - 1)
        }
        _ => false,
    })
}

fn shuffle_kind(call: Value) -> Option<String> {
    Some(call.called_function()?.name().strip_prefix(SHUFFLE)?.to_owned())
}

/// Whether a thread may end other than by the kernel's return or with the whole launch.
fn may_leave(kernel: Value) -> bool {
    let mut functions = reachable([kernel]).into_iter().filter(|it| it.kind() == ValueKind::Function);
    let is_foreign = |it: Value| it.is_declaration() && it.is_address_taken();
    functions.any(|function| is_foreign(function) || function.instructions().any(may_exit))
}

pub(super) fn is_question(instruction: Value) -> bool {
    has_mark(instruction, MARK)
}

/// Whether an instruction asks if all threads of the block are known to get there together, in whole warps.
fn is_block_question(instruction: Value) -> bool {
    has_mark(instruction, BLOCK_MARK)
}

/// Whether an instruction itself may end its thread, other than with the whole launch.
fn may_exit(instruction: Value) -> bool {
    let text = if instruction.calls_asm() { instruction.callee().asm_text() } else { String::new() };
    let is_known = |name: String| {
        (is_built_in(&name) && name != "nvvm.exit") || SYSTEM_CALLS.iter().any(|call| call.0 == name)
    };
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| ["exit", "ret", "call"].contains(&word))
        || instruction
            .called_function()
            .is_some_and(|callee| callee.is_declaration() && !is_known(callee.name()))
}
