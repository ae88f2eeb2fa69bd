//! Gives each jump to a panic its own copy of the call.
//!
//! The compiler has done so for each check, so that ptxas has no warp meet there. libnvvm then copies checks as it
//! unrolls loops, and leaves them one block.

use std::collections::BTreeMap;
use std::fmt::Write;

use ptx_syntax::{Span, Token};

use super::flow::{Block, Endings, blocks};

/// The most instructions in a block that is copied.
const LONGEST: usize = 40;

/// The same code, in which no two jumps lead to one short block that only calls a function which never returns.
pub fn separate_panics(ptx: &str) -> String {
    let (bodies, endings) =
        (ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone()), Endings::of(ptx));
    ptx_syntax::replace(ptx, bodies.flat_map(|body| edits(ptx, &blocks(body, &endings), &endings)))
}

fn edits(ptx: &str, blocks: &[Block<'_>], endings: &Endings<'_>) -> Vec<(Span, String)> {
    // Each block's text, its copies, and whether something leads to it already.
    let panic = |block: &Block<'_>| Some((text(ptx, block, endings)?, String::new(), block.is_run_into));
    let mut panics: BTreeMap<_, _> =
        blocks.iter().filter_map(|block| block.label.zip(panic(block))).collect();
    let mut edits = Vec::new();
    for jump in blocks.iter().flat_map(|block| &block.instructions).filter(|it| it.operation() == "bra") {
        let Some((span, Token::Word(label))) = jump.operands.clone().tokens().next() else { continue };
        let Some((code, copies, is_taken)) = panics.get_mut(label) else { continue };
        if std::mem::replace(is_taken, true) {
            let own = format!("{label}_{}", edits.len());
            // The braces keep any labels in it apart.
            _ = write!(copies, "\n{own}:\n\t{{{}\n\t}}", &ptx[code.clone()]);
            edits.push((span, own));
        }
    }
    edits.extend(panics.into_values().map(|(code, copies, _)| (code.end..code.end, copies)));
    edits.sort_by_key(|edit| edit.0.start);
    edits
}

/// What follows a block's label, if it leads nowhere but into a call that never returns.
fn text(ptx: &str, block: &Block<'_>, endings: &Endings<'_>) -> Option<Span> {
    let (label, call) = block.label.zip(block.instructions.last().filter(|it| endings.has(it)))?;
    // A call stands in braces of its own.
    let after = ptx[call.span.end..].trim_start().strip_prefix('}')?;
    let span = label.as_ptr().addr() - ptx.as_ptr().addr() + label.len() + 1..ptx.len() - after.len();
    let count = |mark| ptx[span.clone()].matches(mark).count();
    let waits =
        block.instructions.iter().any(|it| it.opcode.starts_with("bar") || it.opcode.contains(".sync"));
    // The compiler's own copies start with a sleep of no length. It has joined the others on purpose.
    (ptx[span.clone()].contains("nanosleep.u32 0;")
        && !waits
        && block.successors.is_empty()
        && block.instructions.len() <= LONGEST
        && count('{') == count('}'))
    .then_some(span)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(ending: &str) -> String {
        let jumps = "@%p1 bra $L__BB0_1;\n@%p2 bra $L__BB0_1;\nret;";
        format!(
            ".func f() .noreturn;\n.func g();\n.entry k()\n{{\n{jumps}\n$L__BB0_1:\nnanosleep.u32 0;\n{ending}\n}}"
        )
    }

    #[test]
    fn the_second_jump_gets_a_copy() {
        let wanted = kernel("{ call f; }\n$L__BB0_1_0:\n\t{\nnanosleep.u32 0;\n{ call f; }\n\t}");
        let wanted = wanted.replace("%p2 bra $L__BB0_1", "%p2 bra $L__BB0_1_0");
        assert_eq!(separate_panics(&kernel("{ call f; }")), wanted);
    }

    #[test]
    fn a_block_that_may_go_on_is_left() {
        for ending in
            ["{ call g; }", "{ @%p3 call f; }", "@%p3 bra $L__BB0_1;\n{ call f; }", "call f;", "trap;"]
        {
            assert_eq!(separate_panics(&kernel(ending)), kernel(ending));
        }
    }
}
