//! Stores under predicates where a row of stores may end after each, as an unrolled loop of varying length does.
//!
//! ptxas keeps each of those branches, and then each store waits for the one before to let go of its register.

use std::cell::LazyCell;
use std::collections::HashMap;

use ptx_syntax::{Instruction, Span, Token};

use super::operands::{has_brace_between, is_numbered, mentions, results, straight_code};

/// The branches of a ladder. ptxas sees to a shorter one, and a longer one is too much to go through for nothing.
const FEWEST: usize = 4;
const MOST: usize = 16;
/// The most instructions between two of them.
const LONGEST_RUNG: usize = 6;

/// Operations that cost little, and only write their first operand.
const LIGHT: [&str; 15] = [
    "add", "and", "bfe", "cvt", "fma", "mad", "mov", "mul", "or", "prmt", "selp", "setp", "shl", "shr", "sub",
];

/// Leaves each such row only its last branch.
pub fn flatten_ladders(ptx: &str) -> String {
    let mut edits = Vec::new();
    for body in ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone()) {
        let mentions = LazyCell::new(|| mentions(body.clone()));
        let code = straight_code(body.clone());
        let mut rest = &code[..];
        while !rest.is_empty() {
            let ladder = ladder(ptx, rest);
            edits.extend(ladder.iter().filter_map(|it| flattened(ptx, it, &mentions)).flatten());
            rest = &rest[ladder.map_or(1, |it| it.len())..];
        }
    }
    ptx_syntax::replace(ptx, edits)
}

/// The predicate with which an instruction jumps, and where to.
fn branch<'a>(ptx: &str, instruction: &Instruction<'a>) -> Option<(&'a str, &'a str)> {
    let is_plain = instruction.opcode == "bra" && ptx[instruction.span.clone()].starts_with("@%");
    let Token::Word(label) = instruction.operands.next else { return None };
    Some((instruction.guard.filter(|_| is_plain)?, label))
}

/// The instructions up to the last branch of the ladder that some code starts with.
fn ladder<'a, 'b>(ptx: &str, code: &'b [Option<Instruction<'a>>]) -> Option<Vec<&'b Instruction<'a>>> {
    let mut code = code.iter().map_while(Option::as_ref);
    let first = code.next()?;
    let (label, mut ladder, mut rung, mut branches) = (branch(ptx, first)?.1, vec![first], Vec::new(), 1);
    let is_store = |it: &&Instruction<'_>| it.operation() == "st" && !it.opcode.contains(".param");
    for instruction in code {
        let is_light = LIGHT.contains(&instruction.operation()) && !instruction.opcode.contains(".cc");
        if branch(ptx, instruction).is_some_and(|it| it.1 == label) && rung.iter().any(is_store) {
            ladder.extend(rung.drain(..).chain([instruction]));
            branches += 1;
        } else if (is_light || is_store(&instruction))
            && instruction.guard.is_none()
            && rung.len() < LONGEST_RUNG
        {
            rung.push(instruction);
        } else {
            break;
        }
    }
    (branches >= FEWEST).then_some(ladder)
}

fn flattened(
    ptx: &str,
    ladder: &[&Instruction<'_>],
    mentions: &HashMap<&str, usize>,
) -> Option<Vec<(Span, String)>> {
    // For each name, how often the ladder has it, and whether it writes it before it reads it.
    let mut uses = HashMap::new();
    for instruction in ladder {
        let written = if instruction.operation() == "st" { 0 } else { results(instruction).count() };
        let words = Vec::from_iter(instruction.operands.clone().words());
        let (results, sources) = words.split_at(written);
        let sources = instruction.guard.iter().chain(sources).map(|it| (it, false));
        for (&name, is_written) in sources.chain(results.iter().map(|it| (it, true))) {
            uses.entry(name).or_insert((0, is_written)).0 += 1;
        }
    }
    // What only the ladder reads may be computed in lanes that have left it.
    let is_own = |name: &str| is_numbered(name) && uses[name] == (mentions[name], true);
    let tests = Vec::from_iter(ladder.iter().filter_map(|it| it.guard));
    let is_written = |name| ladder.iter().any(|it| results(it).any(|it| it == name));
    let has_scope = ladder.windows(2).any(|it| has_brace_between(ptx, it[0], it[1]));
    if tests.len() > MOST
        || has_scope
        || is_written(tests[0])
        || !tests[1..].iter().all(|it| is_own(it) && uses[it].0 == 2)
    {
        return None;
    }

    let (mut has_left, mut edits) = (tests[0], vec![(ladder[0].span.clone(), String::new())]);
    for instruction in &ladder[1..] {
        let (span, text) = (instruction.span.clone(), &ptx[instruction.span.clone()]);
        if let Some(test) = instruction.guard {
            let jump = if tests.last() == Some(&test) { format!("\n\t{text}") } else { String::new() };
            edits.push((span, format!("or.pred \t{test}, {test}, {has_left};{jump}")));
            has_left = test;
        } else if instruction.operation() == "st" || !results(instruction).all(is_own) {
            edits.push((span, format!("@!{has_left} {text}")));
        }
    }
    Some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A ladder of four branches with something more in its first rung, and something behind it.
    fn flat(more: &str, behind: &str) -> Option<String> {
        let rung = |k| {
            format!(
                "shr.u32 %r{k}, %r9, {k}; st.u8 [%rd1+{k}], %r{k}; setp.eq.s32 %p{k}, %r8, {k}; @%p{k} bra L;"
            )
        };
        let ptx =
            format!(".func f() {{ @%p0 bra L; {more} {} {} {} L: {behind} }}", rung(1), rung(2), rung(3));
        let flat = Some(flatten_ladders(&ptx)).filter(|it| *it != ptx)?;
        Some(Vec::from_iter(flat.split_whitespace()).join(" "))
    }

    #[test]
    fn each_store_runs_if_no_branch_before_it_is_taken() {
        let text = flat("", "").unwrap();
        assert!(text.contains("{ shr.u32 %r1, %r9, 1; @!%p0 st.u8 [%rd1+1], %r1; setp"), "{text}");
        assert!(text.contains("or.pred %p1, %p1, %p0; shr.u32 %r2, %r9, 2; @!%p1 st.u8"), "{text}");
        assert!(text.contains("or.pred %p3, %p3, %p2; @%p3 bra L; L:"), "{text}");
        assert_eq!(text.matches("bra").count(), 1);
    }

    #[test]
    fn so_does_what_is_read_elsewhere_or_on_a_later_trip() {
        assert!(flat("", "st.u32 [%rd1], %r2;").unwrap().contains("@!%p1 shr.u32 %r2"));
        assert!(flat("add.s32 %r7, %r7, 1;", "").unwrap().contains("@!%p0 add.s32 %r7"));
    }

    #[test]
    fn any_other_row_is_left() {
        for more in [
            "ld.u32 %r7, [%rd1];",
            "M:",
            "@%p7 st.u8 [%rd1], %r9;",
            "setp.eq.s32 %p0, %r8, 9;",
            "{ mov.b32 %r7, 0; }",
            "add.cc.s32 %r7, %r8, 1;",
        ] {
            assert_eq!(flat(more, ""), None, "{more}");
        }
        assert_eq!(flat("", "selp.b32 %r7, 1, 0, %p2;"), None);
    }
}
