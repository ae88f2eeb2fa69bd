//! Multiplies two extended words in one instruction, where a product of 64 bits takes four.
//!
//! libnvvm does that only if it finds both extensions in the product's own block, and it moves them out of there.

use std::collections::HashMap;

use ptx_syntax::{Instruction, Statement, Token};

use super::operands::{is_numbered, results};

/// The kind of word, `s32` or `u32`, that each register is an extension of wherever it is written.
type Words<'a> = HashMap<&'a str, Option<&'a str>>;

/// Replaces each 64-bit product of two words of one kind with a wide one of their low halves.
pub fn shorten_products(ptx: &str) -> String {
    let mut edits = Vec::new();
    for body in ptx_syntax::items(ptx).filter_map(|item| item.function()?.body.clone()) {
        let instructions =
            Vec::from_iter(ptx_syntax::statements(body).filter_map(|statement| match statement {
                Statement::Instruction(instruction) => Some(instruction),
                _ => None,
            }));
        let is_product =
            |it: &&Instruction<'_>| matches!(it.opcode, "mul.lo.s64" | "mad.lo.s64") && it.guard.is_none();
        let mut products = instructions.iter().filter(is_product).peekable();
        if products.peek().is_some() {
            let words = words(&instructions);
            edits.extend(products.filter_map(|it| Some((it.span.clone(), shortened(it, &words)?))));
        }
    }
    ptx_syntax::replace(ptx, edits)
}

fn words<'a>(instructions: &[Instruction<'a>]) -> Words<'a> {
    let mut words = Words::new();
    for instruction in instructions {
        let kind = match instruction.opcode {
            "cvt.s64.s32" => Some("s32"),
            "cvt.u64.u32" => Some("u32"),
            _ => None,
        };
        for name in results(instruction) {
            words.entry(name).and_modify(|it| *it = kind.filter(|_| *it == kind)).or_insert(kind);
        }
    }
    words
}

fn shortened(product: &Instruction<'_>, words: &Words<'_>) -> Option<String> {
    let tokens =
        product.operands.clone().tokens().map(|(_, token)| token).filter(|it| *it != Token::Mark(b','));
    let (result, left, right, sum) = match Vec::from_iter(tokens)[..] {
        [Token::Word(result), Token::Word(left), right] => (result, left, right, String::new()),
        [Token::Word(result), Token::Word(left), right, Token::Word(sum)] => {
            (result, left, right, format!(", {sum}"))
        }
        _ => return None,
    };
    let kind_of = |name: &str| words.get(name)?.filter(|_| is_numbered(name));
    let kind = kind_of(left)?;
    let second = match right {
        Token::Word(name) if kind_of(name)? == kind => format!("cvt.u32.u64 \t%low1, {name}"),
        Token::Number(text) if text.parse::<i32>().is_ok() => format!("mov.b32 \t%low1, {text}"),
        _ => return None,
    };
    Some(format!(
        "{{\n\t.reg .b32 \t%low<2>;\n\tcvt.u32.u64 \t%low0, {left};\n\t{second};\n\t{}.wide.{kind} \t{result}, %low0, %low1{sum};\n\t}}",
        &product.opcode[..3]
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn products(code: &str) -> Vec<String> {
        let words = "cvt.s64.s32 %rd1, %r1; cvt.s64.s32 %rd2, %r2; cvt.u64.u32 %rd3, %r3;";
        let ptx = shorten_products(&format!(".func f() {{ {words} {code} }}"));
        ptx.split_whitespace()
            .filter(|it| it.starts_with("mul") || it.starts_with("mad"))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn words_of_one_kind_are_multiplied_wide() {
        let code = "mul.lo.s64 %rd4, %rd1, %rd2; mad.lo.s64 %rd5, %rd3, 12, %rd4;";
        assert_eq!(products(code), ["mul.wide.s32", "mad.wide.u32"]);
    }

    #[test]
    fn any_other_product_stays() {
        for code in [
            "mul.lo.s64 %rd4, %rd1, %rd3;",
            "mul.lo.s64 %rd4, %rd1, 2147483648;",
            "mul.lo.s64 %rd4, %rd3, -12;",
            "mul.lo.s64 %rd4, %rd1, %rd2; cvt.u64.u32 %rd2, %r3;",
            "mul.lo.s64 %rd4, %rd1, %rd2; ld.v2.u64 {%rd7, %rd2}, [%rd8]; cvt.s64.s32 %rd2, %r2;",
        ] {
            assert_eq!(products(code), ["mul.lo.s64"], "{code}");
        }
    }
}
