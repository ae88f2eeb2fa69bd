//! Widens 16-bit negations, which ptxas 13.0 computes in 32 bits and does not narrow again: `-i16::MIN` is 32768.
//!
//! That holds for `neg`, for `abs`, and for a `sub` whose first operand it finds to be zero. This is done to the PTX
//! because libnvvm narrows wider forms, and makes these out of others. A GPU has no 16-bit registers in any case.

use ptx_syntax::{Instruction, Statement, Token};

/// Replaces each 16-bit negation with one of 32 bits between conversions.
pub fn widen_negations(ptx: &str) -> String {
    let bodies = ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone());
    let edits = bodies.flat_map(ptx_syntax::statements).filter_map(|statement| {
        let Statement::Instruction(instruction) = statement else { return None };
        Some((instruction.span.clone(), widened(instruction)?))
    });
    ptx_syntax::replace(ptx, edits)
}

fn widened(instruction: Instruction<'_>) -> Option<String> {
    use Token::{Mark, Number, Word};

    let operation = instruction.opcode.strip_suffix(".s16").filter(|_| instruction.guard.is_none())?;
    let operands: Vec<_> = instruction.operands.tokens().map(|(_, token)| token).collect();
    let (operation, result, inputs) = match (operation, &operands[..]) {
        ("sub", &[Word(result), _, Number("0"), _, Word(input)]) => ("neg", result, vec![input]),
        ("neg" | "abs", &[Word(result), Mark(b','), Word(input)]) => (operation, result, vec![input]),
        ("sub", &[Word(result), _, Word(left), _, Word(right)]) => (operation, result, vec![left, right]),
        _ => return None,
    };
    // Any other name is one that a user's assembly declared.
    let is_register =
        |name: &&str| name.strip_prefix("%rs").is_some_and(|number| number.parse::<u32>().is_ok());
    if !is_register(&result) || !inputs.iter().all(is_register) {
        return None;
    }
    let wide = &["%wide0", "%wide1"][..inputs.len()];
    let conversions: String =
        wide.iter().zip(inputs).map(|(wide, input)| format!("\tcvt.s32.s16 \t{wide}, {input};\n")).collect();
    Some(format!(
        "{{\n\t.reg .b32 \t%wide<2>;\n{conversions}\t{operation}.s32 \t%wide0, {};\n\tcvt.u16.u32 \t{result}, %wide0;\n\t}}",
        wide.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_instructions_on_the_compilers_registers_are_widened() {
        let kept = "// neg.s16 %rs1, %rs2;\n neg.s16 own, %rs2; sub.s16 %rs1, 5, %rs2; neg.s32 %r1, %r2;";
        let wide = "{\n\t.reg .b32 \t%wide<2>;\n\tcvt.s32.s16 \t%wide0, %rs2;\n\tneg.s32 \t%wide0, %wide0;\n\
                    \tcvt.u16.u32 \t%rs1, %wide0;\n\t}";
        let function = |last: &str| format!(".func f() {{ {kept} {last} }}");
        assert_eq!(widen_negations(&function("sub.s16 %rs1,0,%rs2;")), function(wide));
    }
}
