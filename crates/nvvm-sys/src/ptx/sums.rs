//! Adds under a predicate, where libnvvm chooses between a number and zero and then adds that.
//!
//! ptxas spends two instructions on `count += u32::from(holds)`, and one on this.

use std::cell::LazyCell;

use ptx_syntax::Instruction;

use super::operands::{has_brace_between, is_numbered, mentions, results, straight_code};

/// The most instructions from a choice to its use. The predicate is kept until then.
const FURTHEST: usize = 32;

/// A register that holds a number if a predicate is as wanted, and otherwise zero.
struct Choice<'a> {
    result: &'a str,
    number: &'a str,
    predicate: &'a str,
    negation: &'a str,
}

/// Rewrites the only use of each such choice. ptxas then drops the choice.
pub fn predicate_sums(ptx: &str) -> String {
    let mut edits = Vec::new();
    for body in ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone()) {
        let mentions = LazyCell::new(|| mentions(body.clone()));
        let code = straight_code(body.clone());
        for (place, first) in code.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?))) {
            let Some(choice) = Choice::of(ptx, first).filter(|it| mentions[it.result] == 2) else { continue };
            let later = code[place + 1..].iter().take(FURTHEST).map_while(Option::as_ref);
            let user =
                later.take_while(|it| it.operation() != "bra").find(|it| choice.is_used_or_changed_by(it));
            let user = user.filter(|it| !has_brace_between(ptx, first, it));
            edits.extend(user.and_then(|it| Some((it.span.clone(), choice.predicated(ptx, it)?))));
        }
    }
    // Of two choices in one sum, the later is kept.
    edits.reverse();
    edits.sort_by_key(|edit| edit.0.start);
    edits.dedup_by_key(|edit| edit.0.start);
    ptx_syntax::replace(ptx, edits)
}

/// The operands of an instruction that always runs, if they are only plain registers and numbers.
fn operands<'a>(ptx: &'a str, instruction: &Instruction<'a>) -> Option<Vec<&'a str>> {
    let is_plain = |text: &str| is_numbered(text) || text.parse::<i128>().is_ok();
    let text = ptx[instruction.span.clone()].strip_prefix(instruction.opcode)?.strip_suffix(';')?;
    text.split(',').map(|it| Some(it.trim()).filter(|it| is_plain(it))).collect()
}

impl<'a> Choice<'a> {
    fn of(ptx: &'a str, instruction: &Instruction<'a>) -> Option<Self> {
        let all = (instruction.operation() == "selp").then(|| operands(ptx, instruction))??;
        all.last().filter(|it| it.starts_with("%p"))?;
        match all[..] {
            [result, number, "0", predicate] => Some(Self { result, number, predicate, negation: "" }),
            [result, "0", number, predicate] => Some(Self { result, number, predicate, negation: "!" }),
            _ => None,
        }
    }

    fn is_used_or_changed_by(&self, instruction: &Instruction<'_>) -> bool {
        results(instruction).any(|it| it == self.number || it == self.predicate)
            || instruction.operands.clone().words().any(|it| it == self.result)
    }

    fn predicated(&self, ptx: &str, user: &Instruction<'_>) -> Option<String> {
        let (opcode, Self { number, predicate, negation, .. }) = (user.opcode, self);
        let (operation, bits) = [("add.s", true), ("or.b", true), ("xor.b", true), ("sub.s", false)]
            .into_iter()
            .find_map(|it| Some((it, opcode.strip_prefix(it.0).filter(|it| matches!(*it, "32" | "64"))?)))?;
        let (sum, other) = match operands(ptx, user)?[..] {
            [sum, other, chosen] if chosen == self.result => (sum, other),
            [sum, chosen, other] if chosen == self.result && operation.1 => (sum, other),
            _ => return None,
        };
        (sum != *number).then(|| {
            format!(
                "mov.b{bits} \t{sum}, {other};\n\t@{negation}{predicate} {opcode} \t{sum}, {sum}, {number};"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(body: &str) -> Option<String> {
        let ptx = format!(".func f() {{ {body} }}");
        Some(predicate_sums(&ptx))
            .filter(|it| *it != ptx)
            .map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn the_only_use_of_a_choice_runs_under_its_predicate() {
        let has =
            |body, wanted: &str| assert!(rewritten(body).is_some_and(|it| it.contains(wanted)), "{body}");
        has("selp.u32 %r1, 1, 0, %p1; add.s32 %r3, %r1, %r2;", "mov.b32 %r3, %r2; @%p1 add.s32 %r3, %r3, 1;");
        has("selp.b64 %rd1, 0, -8, %p1; sub.s64 %rd3, %rd2, %rd1;", "@!%p1 sub.s64 %rd3, %rd3, -8;");
        has(
            "selp.b32 %r1, 1, 0, %p1; selp.b32 %r2, 2, 0, %p2; or.b32 %r3, %r1, %r2;",
            "mov.b32 %r3, %r1; @%p2 or.b32 %r3, %r3, 2; }",
        );
    }

    #[test]
    fn a_use_that_would_change_is_left() {
        for rest in [
            "sub.s32 %r3, %r1, %r2;",
            "add.cc.s32 %r3, %r1, %r2;",
            "@%p2 add.s32 %r3, %r1, %r2;",
            "add.s32 %r4, %r1, %r2;",
            "add.s32 %r3, %r1, %r2; st.u32 [%rd1], %r1;",
            "setp.eq.s32 %p2|%p1, %r2, 0; add.s32 %r3, %r1, %r2;",
            "mov.b32 %r4, 0; add.s32 %r3, %r1, %r2;",
            "ld.v2.u32 {%r5, %r4}, [%rd1]; add.s32 %r3, %r1, %r2;",
            "call (%r5, %r4), g; add.s32 %r3, %r1, %r2;",
            "$L__BB0_1: add.s32 %r3, %r1, %r2;",
            "} { add.s32 %r3, %r1, %r2;",
        ] {
            assert_eq!(rewritten(&format!("{{ selp.b32 %r1, %r4, 0, %p1; {rest} }}")), None, "{rest}");
        }
        assert_eq!(rewritten("selp.b32 %r1, 5, 0, 1; add.s32 %r3, %r1, %r2;"), None);
    }
}
