//! Keeps ptxas from unrolling the loops whose trips it may miscount.
//!
//! ptxas 13.0 unrolls a loop with a constant step by the difference between its counter and its bound. If the loop ends
//! on `<` or another ordering, it assumes that the counter moves towards the bound, starts on the near side of it, is
//! less than half its range away, and never wraps. If it ends on `!=`, it assumes only that 16 steps do not overflow.
//! This is done to the PTX because libnvvm has by then unrolled most counted loops itself, and given them a `!=`.

use std::collections::{BTreeSet, HashSet};

use ptx_syntax::{Instruction, Token};

use super::flow::{Block, Endings, Loop, blocks, loops};

/// The least step that is not trusted.
pub const LARGE_STEP: u64 = 1 << 24;

/// Puts `.pragma "nounroll"` on each loop but those that take small steps until two values are equal.
pub fn keep_loops_rolled(ptx: &str) -> String {
    let bodies = ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone());
    let endings = Endings::of(ptx);
    let places = bodies.flat_map(|body| doubtful_headers(&blocks(body, &endings)));
    ptx_syntax::replace(ptx, places.map(|place| (place..place, ".pragma \"nounroll\";\n\t")))
}

/// Where the first instructions of the loops that must stay rolled are.
fn doubtful_headers(blocks: &[Block<'_>]) -> BTreeSet<usize> {
    let is_doubtful =
        |it: &Loop| !ends_on_equality(&blocks[it.latch]) || it.instructions(blocks).any(takes_large_step);
    let unmarked = loops(blocks).filter(|it| !blocks[it.header].is_marked);
    let first = |header| blocks[header..].iter().find_map(|block: &Block<'_>| block.instructions.first());
    unmarked.filter(is_doubtful).filter_map(|it| Some(first(it.header)?.span.start)).collect()
}

/// Whether each conditional branch of a block, and it has one, follows a test for equality in the block.
fn ends_on_equality(block: &Block<'_>) -> bool {
    let is_equality =
        |test: &Instruction<'_>| test.opcode.starts_with("setp.eq.") || test.opcode.starts_with("setp.ne.");
    let (mut equalities, mut has_branch) = (HashSet::new(), false);
    for instruction in &block.instructions {
        match (instruction.guard, instruction.operands.next) {
            (Some(guard), _) if instruction.operation() == "bra" && !equalities.contains(guard) => {
                return false;
            }
            (Some(_), _) if instruction.operation() == "bra" => has_branch = true,
            (None, Token::Word(result)) if is_equality(instruction) => _ = equalities.insert(result),
            _ => {}
        }
    }
    has_branch
}

fn takes_large_step(instruction: &Instruction<'_>) -> bool {
    let is_large = |(_, token)| matches!(token, Token::Number(digits) if digits.parse().is_ok_and(|step: u64| step >= LARGE_STEP));
    matches!(instruction.operation(), "add" | "sub") && instruction.operands.clone().tokens().any(is_large)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that the pragma goes where the body has a `*`, and only there.
    fn check(body: &str) {
        let function = |mark| format!(".func f() {{ {} }}", body.replace('*', mark));
        assert_eq!(keep_loops_rolled(&function("")), function(".pragma \"nounroll\";\n\t"));
    }

    #[test]
    fn only_small_steps_towards_an_equality_are_left_to_ptxas() {
        check("$L__BB0_1: add.s32 %r1, %r1, -4; setp.ne.s32 %p1, %r1, %r2; @%p1 bra $L__BB0_1; ret;");
        check("$L__BB0_1: *add.s32 %r1, %r1, -4; setp.le.u32 %p1, %r1, %r2; @%p1 bra $L__BB0_1; ret;");
        check("$L__BB0_1: *add.s32 %r1, %r1, -858993460; setp.ne.s32 %p1, %r1, -1; @%p1 bra $L__BB0_1; ret;");
        check("$L__BB0_1: .pragma \"nounroll\"; setp.le.u32 %p1, %r1, %r2; @%p1 bra $L__BB0_1; ret;");
    }

    #[test]
    fn a_header_is_found_wherever_it_lies() {
        check(
            "bra.uni $L__BB0_2; $L__BB0_1: add.s32 %r1, %r1, 1;
             $L__BB0_2: *setp.lt.s32 %p1, %r1, %r2; @%p1 bra $L__BB0_1; ret;",
        );
        check("bra.uni $L__BB0_2; $L__BB0_1: ret; $L__BB0_2: bra.uni $L__BB0_1;");
    }
}
