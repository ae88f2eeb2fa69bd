//! Keeps ptxas 12.9 and 13.0 from crashing, from sm_90 on, when they find a call dead late in their work.
//!
//! They crash if that was the last call of its function, and the caller lies below a function that recurses or whose
//! address is taken. They do not if the callee's address is taken too, so a table that nothing reads takes it. This is
//! done to the PTX, which alone shows libdevice's functions and the instructions that ptxas turns into calls.

use std::collections::{BTreeMap, BTreeSet};

use super::{declared_name, is_name_char};

/// ptxas has subroutines of its own for most forms of these, with the number of operands that each reads.
const SUBROUTINES: &[(&str, usize)] = &[("div", 2), ("rem", 2), ("rcp", 1), ("sqrt", 1), ("rsqrt", 1)];

#[derive(Default)]
struct Function<'a> {
    /// Nothing calls a kernel, even if it is named like an instruction or a folder.
    is_kernel: bool,
    callees: Vec<&'a str>,
    /// Its calls, and the places that take its address.
    uses: usize,
    /// Its instructions among [`SUBROUTINES`], such as `div.rn.f64`.
    subroutines: Vec<(&'a str, usize)>,
}

/// Adds the table, which is for an unoptimised module without full debug info.
///
/// In an optimised one LLVM has removed the dead calls, and the table would cost registers, because a function whose
/// address is taken must follow the standard calling convention. With full debug info, ptxas removes nothing.
pub fn keep_callees(ptx: String) -> String {
    let functions = endangered(&ptx);
    let mut names = Vec::from_iter(functions.keys().copied());
    let subroutines: BTreeSet<_> = functions.values().flat_map(|it| &it.subroutines).collect();
    let mut added = String::new();
    if !subroutines.is_empty() {
        names.push("$subroutines");
        added += ".func $subroutines(.param .b64 at)\n{\n\t.reg .b64 %at;\n\tld.param.b64 %at, [at];\n";
        added.extend(subroutines.into_iter().map(|&(opcode, inputs)| live_use(opcode, inputs)));
        added += "\tret;\n}\n";
    }
    if !names.is_empty() {
        added += &format!(".global .align 8 .u64 $callees[{}] = {{{}}};\n", names.len(), names.join(", "));
    }
    ptx + &added
}

/// The instruction, on values that ptxas cannot know and with a result that it must keep.
fn live_use(opcode: &str, inputs: usize) -> String {
    let bits = &opcode[opcode.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    let operands = ["%a", "%b"][..inputs].join(", ");
    format!(
        "\t{{\n\t.reg .b{bits} %a, %b;\n\tld.b{bits} %a, [%at];\n\tld.b{bits} %b, [%at+8];\n\
         \t{opcode} %a, {operands};\n\tst.volatile.b{bits} [%at], %a;\n\t}}\n"
    )
}

/// The functions that recurse or whose address is taken, and all that they call.
fn endangered(ptx: &str) -> BTreeMap<&str, Function<'_>> {
    let mut functions = call_graph(ptx);
    // Any other function loses its last use when its callers go.
    let mut unused: Vec<_> = functions.iter().filter(|(_, it)| it.uses == 0).map(|(&name, _)| name).collect();
    while let Some(gone) = unused.pop().and_then(|name| functions.remove(name)) {
        for name in gone.callees {
            let callee = functions.get_mut(name).expect("it was still in use");
            callee.uses -= 1;
            unused.extend((callee.uses == 0).then_some(name));
        }
    }
    functions
}

fn call_graph(ptx: &str) -> BTreeMap<&str, Function<'_>> {
    let declares = |line: &str, kind| line.split_whitespace().take(2).any(|word| word == kind);
    let is_header = |line: &str| declares(line, ".func") || declares(line, ".entry");
    let lines = || ptx.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let mut functions: BTreeMap<_, _> = lines()
        .filter(|line| is_header(line) && !line.starts_with(".extern"))
        .filter_map(|line| {
            Some((declared_name(line)?, Function { is_kernel: declares(line, ".entry"), ..<_>::default() }))
        })
        .collect();
    let mut current = "";
    for line in lines() {
        if is_header(line) {
            current = declared_name(line).unwrap_or_default();
            continue;
        }
        let opcode = line.split_whitespace().next().unwrap_or_default();
        let takes_address = opcode.starts_with("mov.") || declared_name(line).is_some();
        // A word after `.` or `%` is part of an opcode or a register's name.
        for name in line.split(|c| !is_name_char(c) && c != '.' && c != '%') {
            let Some(callee) = functions.get_mut(name).filter(|it| !it.is_kernel) else { continue };
            callee.uses += 1;
            if let Some(caller) = functions.get_mut(current).filter(|_| !takes_address) {
                caller.callees.push(name);
            }
        }
        let stem = opcode.split_once('.').map(|(stem, _)| stem);
        if let Some(&(_, inputs)) = SUBROUTINES.iter().find(|(name, _)| Some(*name) == stem)
            && let Some(function) = functions.get_mut(current)
        {
            function.subroutines.push((opcode, inputs));
        }
    }
    functions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_lies_below_a_pointer_or_a_cycle_is_endangered() {
        let function =
            |name: &str, body: &str| format!("\t// .globl {name}\n.func {name}()\n{{\n\t{body}\n}}\n");
        let call = |name: &str| format!("call.uni \n\t{name}, \n\t();\n");
        let ptx = [
            ".file 1 \"/ret/a.func.rs\"\n.extern .func outside\n()\n;\n.func plain\n()\n;\n.global .u64 vtable[1] = {method};\n".to_owned(),
            function("method", &(call("below_method") + &call("outside"))),
            function("below_method", "ret;"),
            function("pointed", "ret;"),
            function("even", &call("odd")),
            function("odd", &(call("even") + &call("below_cycle"))),
            function("below_cycle", "ret;"),
            function("plain", &(call("even") + &call("below_plain") + &call("below_plain"))),
            function("below_plain", "mov.u64 %rd1, pointed;"),
            format!(".visible .entry ret()\n{{\n\t{}}}\n", call("plain")),
        ];
        assert_eq!(
            Vec::from_iter(endangered(&ptx.concat()).into_keys()),
            ["below_cycle", "below_method", "even", "method", "odd", "pointed"]
        );
    }
}
