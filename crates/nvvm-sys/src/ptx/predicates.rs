//! Chooses between two predicates in one instruction, where libnvvm makes a number of each and tests the choice again.

use ptx_syntax::{Instruction, Statement, Token};

/// Replaces each choice between two such numbers with one of the predicates. ptxas then drops the numbers.
pub fn choose_predicates(ptx: &str) -> String {
    let mut edits = Vec::new();
    for body in ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone()) {
        // The last three instructions, if they are choices with no label between them.
        let mut run = Vec::new();
        for statement in ptx_syntax::statements(body) {
            match statement {
                Statement::Instruction(it) if it.operation() == "selp" && it.guard.is_none() => {
                    run.push(it);
                    edits.extend(
                        run.last_chunk().and_then(chosen).map(|text| (run[run.len() - 1].span.clone(), text)),
                    );
                }
                Statement::Location(_) => {}
                _ => run.clear(),
            }
        }
    }
    ptx_syntax::replace(ptx, edits)
}

fn operands<'a>(instruction: &Instruction<'a>) -> Vec<Token<'a>> {
    instruction.operands.clone().tokens().map(|it| it.1).filter(|it| *it != Token::Mark(b',')).collect()
}

/// The register that an instruction fills with ones if a predicate holds, and that predicate.
fn mask<'a>(instruction: &Instruction<'a>) -> Option<(&'a str, &'a str)> {
    match operands(instruction)[..] {
        [
            Token::Word(result),
            Token::Mark(b'-'),
            Token::Number("1"),
            Token::Number("0"),
            Token::Word(holds),
        ] => Some((result, holds)),
        _ => None,
    }
}

fn chosen([first, second, choice]: &[Instruction<'_>; 3]) -> Option<String> {
    let masks = [mask(second)?, mask(first)?];
    let [Token::Word(result), Token::Word(then), Token::Word(otherwise), Token::Word(test)] =
        operands(choice)[..]
    else {
        return None;
    };
    let predicate = |number: &str| masks.iter().find(|it| it.0 == number).map(|it| it.1);
    let (then, otherwise, opcode) = (predicate(then)?, predicate(otherwise)?, choice.opcode);
    Some(format!(
        "{{\n\t.reg .pred \t%chosen;\n\txor.pred \t%chosen, {then}, {otherwise};\n\tand.pred \t%chosen, %chosen, {test};\n\t\
         xor.pred \t%chosen, %chosen, {otherwise};\n\t{opcode} \t{result}, -1, 0, %chosen;\n\t}}"
    ))
    .filter(|_| opcode == "selp.b32")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(code: &str) -> String {
        let ptx = choose_predicates(&format!(".func f() {{ selp.u32 %r1, -1, 0, %p1; {code} }}"));
        Vec::from_iter(ptx.split_whitespace()).join(" ")
    }

    #[test]
    fn a_choice_of_two_masks_is_one_of_their_predicates() {
        assert!(edited("selp.u32 %r2, -1, 0, %p2; selp.b32 %r3, %r2, %r1, %p3;").contains(
            "xor.pred %chosen, %p2, %p1; and.pred %chosen, %chosen, %p3; xor.pred %chosen, %chosen, %p1; \
             selp.b32 %r3, -1, 0, %chosen;"
        ));
    }

    #[test]
    fn any_other_choice_stays() {
        for code in [
            "selp.u32 %r2, 1, 0, %p2; selp.b32 %r3, %r2, %r1, %p3;",
            "selp.u32 %r2, -1, 0, %p2; selp.b32 %r3, %r2, %r4, %p3;",
            "selp.u32 %r2, -1, 0, %p2; L: selp.b32 %r3, %r2, %r1, %p3;",
            "@%p4 selp.u32 %r2, -1, 0, %p2; selp.b32 %r3, %r2, %r1, %p3;",
            "selp.u32 %r2, -1, 0, %p2; not.pred %p1, %p1; selp.b32 %r3, %r2, %r1, %p3;",
        ] {
            assert!(!edited(code).contains("chosen"), "{code}");
        }
    }
}
