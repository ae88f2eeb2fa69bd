//! Drops what the safe collectives do for absent lanes, where a warp has all 32.
//!
//! It has them if the block's side along x is a multiple of 32, and no lane can have left without the others. If no thread
//! of the block can have, its warps need not tell each other who takes part.

use super::checks::can_speculate;
use super::llvm_passes;
use super::presence::{is_block_question, is_question, may_exit};
use crate::analysis::{
    Flow, Leavers, is_multiple_of_32, reachable, register_name, uniform_blocks, whole_warp_blocks,
};
use crate::intrinsics;
use crate::llvm::{Block, Builder, Module, Opcode, Value, ValueKind};

/// It stands in the text with which `cuda_std` finds a lane's partner. The operands are the candidates, the lanes that
/// are present, and the bit in which the two differ in a whole warp.
const PARTNER: &str = "rust_partner";
const SHUFFLE: &str = "nvvm.shfl.sync.";

/// The instructions that a reduction spends on absent lanes.
const QUESTION_COST: usize = 20;

/// For a kernel that declares its block.
pub(crate) fn simplify(module: &Module, kernel: Value) {
    if ["x", "y", "z"].into_iter().filter_map(|axis| declared_side(kernel, axis)).fold(1, u64::wrapping_mul)
        % 32
        == 0
    {
        let plan = Plan::of(kernel, &Vec::from_iter(kernel.blocks()));
        if !plan.is_empty() {
            plan.apply(module);
            llvm_passes::after_unrolling(kernel);
        }
    }
}

fn declared_side(kernel: Value, axis: &str) -> Option<u64> {
    kernel.string_attr(&format!("reqntid{axis}"))?.parse().ok()
}

fn may_have_wide_rows(kernel: Value) -> bool {
    declared_side(kernel, "x").is_none_or(|side| side % 32 == 0)
}

/// What is constant if the block's side is a multiple of 32.
#[derive(Default)]
pub(super) struct Plan {
    questions: Vec<Value>,
    block_questions: Vec<Value>,
    /// Questions in loops that no lane leaves alone, each with the block from which on the answer is the same.
    repeated: Vec<(Value, Block)>,
    /// The remainders of the block's size by 32.
    remainders: Vec<Value>,
}

impl Plan {
    /// For a fast body. It is empty unless a launch is likely to have such a side.
    pub(super) fn if_likely(kernel: Value, blocks: &[Block]) -> Self {
        let has_rows = blocks.iter().flat_map(|block| block.instructions()).any(takes_row);
        if has_rows || !may_have_wide_rows(kernel) { Self::default() } else { Self::of(kernel, blocks) }
    }

    fn of(kernel: Value, blocks: &[Block]) -> Self {
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let mut plan = Self::default();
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
            let whole = if has_wide_rows { whole_warp_blocks(kernel, Leavers::Count) } else { uniform };
            let open;
            (plan.questions, open) = questions.into_iter().partition(|it| whole.contains(&it.block()));
            plan.repeated = if has_wide_rows { repeated(kernel, open) } else { Vec::new() };
        }
        let is_remainder = |it: &Value| {
            it.is(Opcode::And) && it.operand(1) == Value::u32(31) && is_multiple_of_32(it.operand(0))
        };
        plan.remainders = instructions().filter(|it| has_wide_rows && is_remainder(it)).collect();
        plan
    }

    pub(super) fn is_empty(&self) -> bool {
        self.questions.is_empty() && self.repeated.is_empty() && self.remainders.is_empty()
    }

    /// About how many instructions it saves, with each block's counted by its weight.
    pub(super) fn saving(&self, weight: impl Fn(Block) -> usize) -> usize {
        let questions =
            self.questions.iter().chain(&self.block_questions).chain(self.repeated.iter().map(|it| &it.0));
        let questions = questions.map(|it| QUESTION_COST * weight(it.block()));
        questions.chain(self.remainders.iter().map(|it| QUESTION_COST / 2 * weight(it.block()))).sum()
    }

    pub(super) fn apply(self, module: &Module) {
        for question in self.questions {
            for partner in question.users().filter(is_partner).collect::<Vec<_>>() {
                let is_read = |it: &Value| shuffle_kind(*it).is_some_and(|kind| kind == "idx.i32");
                for shuffle in partner.users().filter(is_read).collect::<Vec<_>>() {
                    let mut args = shuffle.args();
                    args[2] = partner.operand(2);
                    let b = Builder::before(shuffle);
                    shuffle.replace_with(intrinsics::call(module, &b, "shfl.sync.bfly.i32", &args));
                }
            }
            question.replace_with(Value::u32(u32::MAX));
        }
        self.block_questions.into_iter().for_each(|it| it.replace_with(Value::u32(1)));
        let mut flow = None;
        for (question, block) in self.repeated {
            let (b, flow) =
                (Builder::before(block.terminator()), flow.get_or_insert_with(|| Flow::of(block.function())));
            b.insert(question.detach());
            // No compiler after us takes assembly out of a loop.
            for partner in question.users().filter(is_partner).collect::<Vec<_>>() {
                if partner.args().into_iter().all(|it| bring(&b, flow, it)) {
                    b.insert(partner.detach());
                }
            }
        }
        self.remainders.into_iter().for_each(|it| it.replace_with(it.ty().zero()));
    }
}

fn is_partner(instruction: &Value) -> bool {
    instruction.calls_asm() && instruction.callee().asm_text().contains(PARTNER)
}

/// Computes a value by the end of the builder's block, if it needs only arithmetic on what is known there.
fn bring(b: &Builder, flow: &Flow, value: Value) -> bool {
    if !value.is_instruction() || flow.dominates(value.block(), b.block()) {
        return true;
    }
    let can_move = can_speculate(value) && value.operands().all(|it| bring(b, flow, it));
    if can_move {
        b.insert(value.detach()).drop_promises();
    }
    can_move
}

/// Those of some questions that can be asked ahead of the outermost loop around them, and where.
fn repeated(kernel: Value, mut questions: Vec<Value>) -> Vec<(Value, Block)> {
    let flow = Flow::of(kernel);
    questions.retain(|it| flow.loop_of(it.block()).is_some());
    if questions.is_empty() || !flow.is_reducible() {
        return Vec::new();
    }
    let together = whole_warp_blocks(kernel, Leavers::AreIgnored);
    let ahead = |question: Value| {
        let around =
            flow.loops.iter().filter(|it| it.contains(question.block())).max_by_key(|it| it.blocks.len())?;
        // Lanes may leave at a branch, so the block has none.
        let before = flow.immediate_dominator(around.header).filter(|it| it.successors().count() == 1)?;
        [before, question.block()].iter().all(|it| together.contains(it)).then_some((question, before))
    };
    questions.into_iter().filter_map(ahead).collect()
}

/// Whether an instruction uses a thread's y, other than for its number in the block.
fn takes_row(instruction: Value) -> bool {
    let takes = |user: Value, name: &str| {
        user.operands().any(|it| it.is_instruction() && register_name(it).is_some_and(|it| it == name))
    };
    let is_plane = |it: Value| it.is_instruction() && it.is(Opcode::Mul) && takes(it, "tid.z");
    takes(instruction, "tid.y") && !(instruction.is(Opcode::Add) && instruction.operands().any(is_plane))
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
