//! Widens 16-bit negations, which ptxas 13.0 computes in 32 bits and does not narrow again: `-i16::MIN` is 32768.
//!
//! That holds for `neg`, for `abs`, and for a `sub` whose first operand it finds to be zero. This is done to the PTX
//! because libnvvm narrows wider forms, and makes these out of others. A GPU has no 16-bit registers in any case.

/// Replaces each such instruction with one of 32 bits between conversions.
pub(super) fn widen(ptx: &str) -> String {
    let mut text = String::with_capacity(ptx.len());
    for line in ptx.split_inclusive('\n') {
        text += widened(line).as_deref().unwrap_or(line);
    }
    text
}

fn widened(line: &str) -> Option<String> {
    let (operation, operands) = line.strip_prefix('\t')?.split_once(".s16 \t")?;
    let operands: Vec<_> = operands.trim_end().strip_suffix(';')?.split(", ").collect();
    let (operation, result, inputs) = match (operation, &operands[..]) {
        ("sub", [result, "0", _]) => ("neg", result, &operands[2..]),
        ("neg" | "abs", [result, _]) | ("sub", [result, _, _]) => (operation, result, &operands[1..]),
        _ => return None,
    };
    // Anything else is a constant, or a user's assembly.
    let is_register =
        |name: &&str| name.strip_prefix("%rs").is_some_and(|number| number.parse::<u32>().is_ok());
    if !is_register(result) || !inputs.iter().all(is_register) {
        return None;
    }
    let wide = &["%wide0", "%wide1"][..inputs.len()];
    let conversions: String =
        wide.iter().zip(inputs).map(|(wide, input)| format!("\tcvt.s32.s16 \t{wide}, {input};\n")).collect();
    Some(format!(
        "\t{{\n\t.reg .b32 \t%wide<2>;\n{conversions}\t{operation}.s32 \t%wide0, {};\n\tcvt.u16.u32 \t{result}, %wide0;\n\t}}\n",
        wide.join(", ")
    ))
}
