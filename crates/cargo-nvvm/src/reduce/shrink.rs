//! Delta debugging on the lines of LLVM text. An edit that breaks the module simply fails in another way.

use std::collections::HashSet;
use std::ops::Range;

/// Lines to replace, and what to put there.
type Edit = (Range<usize>, Option<String>);

/// The smallest text found that is still `interesting`.
pub(super) fn shrink(text: &str, mut interesting: impl FnMut(&str) -> bool) -> String {
    let code = text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(';'));
    let mut lines: Vec<String> = code.map(str::to_owned).collect();
    let passes = [bodies, attachments, branches, blocks, instructions, list_entries, unused];
    loop {
        let before = lines.clone();
        for pass in passes {
            // Edits are tried from the end, so that those before keep their places.
            let mut size = pass(&lines).len().next_power_of_two();
            while size > 0 {
                for chunk in pass(&lines).chunks(size).rev() {
                    let candidate = apply(&lines, chunk);
                    if candidate != lines && interesting(&join(&candidate)) {
                        lines = candidate;
                    }
                }
                size /= 2;
            }
        }
        if lines == before {
            return join(&lines);
        }
    }
}

fn join(lines: &[String]) -> String {
    lines.join("\n") + "\n"
}

/// Makes the edits, and turns each use of a value that they removed into `undef`.
fn apply(lines: &[String], edits: &[Edit]) -> Vec<String> {
    let (mut result, mut next) = (Vec::new(), 0);
    for (range, replacement) in edits {
        result.extend_from_slice(&lines[next..range.start]);
        result.extend(replacement.clone());
        next = range.end;
    }
    result.extend_from_slice(&lines[next..]);
    let types: HashSet<String> = result
        .iter()
        .filter(|line| line.starts_with('%'))
        .flat_map(|line| names(line).next())
        .map(str::to_owned)
        .collect();
    for function in functions(&result) {
        let body = &mut result[function];
        let results =
            body.iter().filter(|line| line.trim_start().starts_with('%')).flat_map(|line| names(line).next());
        let labels = body.iter().filter_map(|line| Some(format!("%{}", label(line)?)));
        let known: HashSet<String> =
            names(&body[0]).chain(results).map(str::to_owned).chain(labels).collect();
        for line in body.iter_mut().filter(|line| !line.contains(" asm ")) {
            let words = line.split_inclusive(is_separator).map(|piece| {
                let word = piece.trim_end_matches(is_separator);
                let gone = word.starts_with('%') && !known.contains(word) && !types.contains(word);
                if gone { piece.replacen(word, "undef", 1) } else { piece.to_owned() }
            });
            *line = words.collect();
        }
    }
    result
}

fn is_separator(letter: char) -> bool {
    " \t,()[]{}<>*".contains(letter)
}

/// The local, global and metadata names in a line.
fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|word| word.len() > 1 && word.starts_with(['%', '@', '!', '#']))
}

fn label(line: &str) -> Option<&str> {
    line.split_whitespace().next().filter(|_| !line.starts_with([' ', '\t']))?.strip_suffix(':')
}

fn functions(lines: &[String]) -> Vec<Range<usize>> {
    let starts = (0..lines.len()).filter(|i| lines[*i].starts_with("define "));
    starts
        .filter_map(|start| {
            Some(start..(start..lines.len()).find(|i| lines[*i].trim_end().ends_with('}'))? + 1)
        })
        .collect()
}

fn each_instruction(lines: &[String]) -> impl Iterator<Item = (usize, &str)> {
    let inside = functions(lines).into_iter().flat_map(|function| function.start + 1..function.end - 1);
    inside.filter(|i| label(&lines[*i]).is_none()).map(|i| (i, lines[i].trim()))
}

fn is_terminator(line: &str) -> bool {
    ["br ", "ret", "switch ", "unreachable"].iter().any(|start| line.starts_with(start))
}

fn bodies(lines: &[String]) -> Vec<Edit> {
    let long = functions(lines).into_iter().filter(|function| function.len() > 3);
    long.map(|function| (function.start + 1..function.end - 1, Some("  unreachable".into()))).collect()
}

/// Debug locations and other metadata at the end of instructions.
fn attachments(lines: &[String]) -> Vec<Edit> {
    each_instruction(lines)
        .filter_map(|(i, line)| Some((i..i + 1, Some(format!("  {}", line.split_once(", !")?.0)))))
        .collect()
}

fn branches(lines: &[String]) -> Vec<Edit> {
    let jumps =
        each_instruction(lines).filter(|(_, line)| line.starts_with("br ") || line.starts_with("switch "));
    let extent = |i: usize, line: &str| match line.ends_with('[') {
        true => i..(i..lines.len()).find(|end| lines[*end].contains(']')).unwrap_or(i) + 1,
        false => i..i + 1,
    };
    jumps.map(|(i, line)| (extent(i, line), Some("  unreachable".into()))).collect()
}

/// Blocks that nothing jumps to, and the seam between a block and the one that it runs into.
fn blocks(lines: &[String]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for function in functions(lines) {
        let starts: Vec<usize> =
            (function.start + 2..function.end).filter(|i| label(&lines[*i]).is_some()).collect();
        let used: Vec<&str> = lines[function.clone()].iter().flat_map(|line| names(line)).collect();
        for (index, &start) in starts.iter().enumerate() {
            let name = format!("%{}", label(&lines[start]).unwrap_or_default());
            let uses = used.iter().filter(|word| **word == name).count();
            if uses == 0 {
                edits.push((start..starts.get(index + 1).copied().unwrap_or(function.end - 1), None));
            } else if uses == 1
                && lines[start - 1].ends_with(&format!(" {name}"))
                && edits.last().is_none_or(|edit| edit.0.end < start)
            {
                edits.push((start - 1..start + 1, None));
            }
        }
    }
    edits
}

fn instructions(lines: &[String]) -> Vec<Edit> {
    each_instruction(lines).filter(|(_, line)| !is_terminator(line)).map(|(i, _)| (i..i + 1, None)).collect()
}

/// The entries of `!nvvm.annotations`, which keep kernels alive: all but those of kernels that have a body.
fn list_entries(lines: &[String]) -> Vec<Edit> {
    let Some(list) = lines.iter().position(|line| line.starts_with("!nvvm.annotations")) else {
        return Vec::new();
    };
    let emptied = functions(lines).into_iter().filter(|function| function.len() <= 3);
    let emptied: HashSet<&str> = emptied
        .filter_map(|function| names(&lines[function.start]).find(|name| name.starts_with('@')))
        .collect();
    let dead =
        lines.iter().filter(|line| line.starts_with('!') && names(line).any(|name| emptied.contains(name)));
    let dead: HashSet<&str> = dead.filter_map(|line| names(line).next()).collect();
    let kept: Vec<&str> = names(&lines[list]).skip(1).filter(|entry| !dead.contains(entry)).collect();
    vec![(list..list + 1, Some(format!("!nvvm.annotations = !{{{}}}", kept.join(", "))))]
}

/// Functions, globals, types, attributes and metadata that nothing mentions.
fn unused(lines: &[String]) -> Vec<Edit> {
    let mut mentioned = HashSet::new();
    let twice: HashSet<&str> =
        lines.iter().flat_map(|line| names(line)).filter(|name| !mentioned.insert(*name)).collect();
    let (functions, mut edits, mut i) = (functions(lines), Vec::new(), 0);
    while let Some(line) = lines.get(i) {
        let extent = functions.iter().find(|function| function.start == i).cloned().unwrap_or(i..i + 1);
        let is_function = line.starts_with("define ") || line.starts_with("declare ");
        let name = names(line).find(|name| !is_function || name.starts_with('@'));
        if name.is_some_and(|name| !twice.contains(name) && !name.starts_with("!nvvm")) {
            edits.push((extent.clone(), None));
        }
        i = extent.end;
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "\
; A comment.
target triple = \"nvptx64-nvidia-cuda\"
@table = global i32 0
declare float @bad(float)
define void @other(i32 %a) {
entry:
  %x = load i32, i32* @table
  ret void
}
define void @k(float %a) {
entry:
  %x = fadd float %a, %a, !dbg !2
  br label %next
next:
  %y = call float @bad(float %x)
  ret void
}
!nvvm.annotations = !{!0, !1}
!0 = !{void (i32)* @other, !\"kernel\", i32 1}
!1 = !{void (float)* @k, !\"kernel\", i32 1}
!2 = !{}
";

    #[test]
    fn only_the_culprit_and_its_needs_stay() {
        let reached = |ir: &str| !ir.contains("next:") || ir.contains("br label %next");
        let small = shrink(MODULE, |ir| ir.contains("call float @bad") && reached(ir));
        let expected = "\
target triple = \"nvptx64-nvidia-cuda\"
declare float @bad(float)
define void @k(float %a) {
entry:
  %y = call float @bad(float undef)
  ret void
}
!nvvm.annotations = !{!1}
!1 = !{void (float)* @k, !\"kernel\", i32 1}
";
        assert_eq!(small, expected);
    }
}
