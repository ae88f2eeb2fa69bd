//! Drops what the safe collectives do for absent lanes, where a warp has all 32.
//!
//! It has them if the block's side along x is a multiple of 32, and no lane can have left without the others.

use super::llvm_passes;
use super::presence::is_question;
use crate::analysis::{is_multiple_of_32, reachable, register_name, whole_warp_blocks};
use crate::intrinsics::{self, SYSTEM_CALLS, is_built_in};
use crate::llvm::{Block, Builder, Module, Opcode, Value, ValueKind};

/// It stands in the text with which `cuda_std` finds a lane's partner. The operands are the candidates, the lanes that
/// are present, and the bit in which the two differ in a whole warp.
const PARTNER: &str = "rust_partner";
const SHUFFLE: &str = "nvvm.shfl.sync.";

/// The instructions that a reduction spends on absent lanes.
const QUESTION_COST: usize = 20;

/// For a kernel that declares its block.
pub(crate) fn simplify(module: &Module, kernel: Value) {
    if declared_side(kernel).is_some_and(|side| side % 32 == 0) {
        let plan = Plan::of(kernel, &Vec::from_iter(kernel.blocks()));
        if !plan.questions.is_empty() {
            plan.apply(module);
            llvm_passes::after_unrolling(kernel);
        }
    }
}

fn declared_side(kernel: Value) -> Option<u64> {
    kernel.string_attr("reqntidx")?.parse().ok()
}

/// What is constant if the block's side is a multiple of 32.
#[derive(Default)]
pub(super) struct Plan {
    questions: Vec<Value>,
    /// The remainders of the block's size by 32.
    remainders: Vec<Value>,
}

impl Plan {
    /// For a fast body. It is empty unless a launch is likely to have such a side.
    pub(super) fn if_likely(kernel: Value, blocks: &[Block]) -> Self {
        let has_rows = blocks.iter().flat_map(|block| block.instructions()).any(takes_row);
        let is_possible = declared_side(kernel).is_none_or(|side| side % 32 == 0);
        if has_rows || !is_possible { Self::default() } else { Self::of(kernel, blocks) }
    }

    fn of(kernel: Value, blocks: &[Block]) -> Self {
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let mut questions: Vec<_> = instructions().filter(|&it| is_question(it)).collect();
        if questions.is_empty() && !instructions().any(|it| shuffle_kind(it).is_some()) {
            return Self::default();
        }
        if !questions.is_empty() {
            let whole = if may_exit(kernel) { Default::default() } else { whole_warp_blocks(kernel) };
            questions.retain(|question| whole.contains(&question.block()));
        }
        let is_remainder = |it: &Value| {
            it.is(Opcode::And) && it.operand(1) == Value::u32(31) && is_multiple_of_32(it.operand(0))
        };
        Self { questions, remainders: instructions().filter(is_remainder).collect() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.questions.is_empty() && self.remainders.is_empty()
    }

    /// About how many instructions it saves, with each block's counted by its weight.
    pub(super) fn saving(&self, weight: impl Fn(Block) -> usize) -> usize {
        let questions = self.questions.iter().map(|it| QUESTION_COST * weight(it.block()));
        questions.chain(self.remainders.iter().map(|it| QUESTION_COST / 2 * weight(it.block()))).sum()
    }

    pub(super) fn apply(self, module: &Module) {
        for question in self.questions {
            let is_partner = |it: &Value| it.calls_asm() && it.callee().asm_text().contains(PARTNER);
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

fn shuffle_kind(call: Value) -> Option<String> {
    Some(call.called_function()?.name().strip_prefix(SHUFFLE)?.to_owned())
}

/// Whether a thread may end other than by the kernel's return or with the whole launch.
fn may_exit(kernel: Value) -> bool {
    let is_known = |name: String| {
        (is_built_in(&name) && name != "nvvm.exit") || SYSTEM_CALLS.iter().any(|call| call.0 == name)
    };
    let leaves = |it: Value| {
        let text = if it.calls_asm() { it.callee().asm_text() } else { String::new() };
        text.split(|letter: char| !letter.is_alphanumeric())
            .any(|word| ["exit", "ret", "call"].contains(&word))
    };
    reachable([kernel]).into_iter().filter(|it| it.kind() == ValueKind::Function).any(|function| {
        if function.is_declaration() {
            !is_known(function.name())
        } else {
            function.instructions().any(leaves)
        }
    })
}
