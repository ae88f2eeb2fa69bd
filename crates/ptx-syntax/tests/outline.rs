//! The outline of PTX as libnvvm, nvcc and people write it.

use ptx_syntax::{ItemKind, Statement, items, replace, statements};

const MODULE: &str = "\u{feff}// .entry commented() {\r
.version 9.0 .target sm_90a, debug\r
.address_size 64
.extern .func (.param .b32 result[2]) outside
(
\t.param .b64 a
)
;
.visible .global .attribute(.managed) .align 8 .u64 table[2] = {generic(k)+1, /* ; */ 0xff(outside)};
.const .b8 blank[4];
.pragma \"nounroll; }\";
.alias other, outside;
.visible .entry k(.param .u64 .ptr .global p) .maxntid 32, 1, 1 .pragma \"x\"; {
\t.reg .b32 %r<2>; .loc 1 2 3
{
.shared .b8 own[1]; // }
again: @!p ld.global.L2::128B.v2.u32 {a, b}, [table+8]; }
\t.loc 2 7 1, function_name $L__info_string0+4, inlined_at 1 2 3
\tprototype : .callprototype ()_ ();
\tcall.uni
\toutside,
\t(a);
\tsome.future.opcode é;
}
\t.file 1 \"/a\\303\\251\" \"b.func {.rs\", 5, 6
\t.section .debug_str { $L__info_string0: .b8 95, 0 }
.weak .func last() { ret; }\0";

fn outline(ptx: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for item in items(ptx) {
        lines.push(match &item.kind {
            ItemKind::Target(words) => format!("target {words:?}"),
            ItemKind::File(file) => format!("file {} {}", file.number, file.path),
            ItemKind::Function(it) => format!("{:?} function {} {}", item.linkage, it.name, it.is_kernel),
            ItemKind::Variable(it) => {
                format!("variable {} {:?}", it.name, Vec::from_iter(it.value.clone().words()))
            }
            ItemKind::Other(name) => format!("{name}: {}", &ptx[item.span.clone()]),
        });
        let body = item.function().and_then(|function| function.body.clone());
        lines.extend(body.into_iter().flat_map(statements).map(|statement| match statement {
            Statement::Label(name) => format!("  {name}:"),
            Statement::Location(it) => format!("  at {:?} in {:?}", it.position, it.inlined_at),
            Statement::Directive(tokens) => format!("  {}", tokens.next),
            Statement::Instruction(it) => {
                format!("  {} {}: {}", it.guard.is_some(), it.operation(), &ptx[it.span])
            }
        }));
    }
    lines
}

#[test]
fn layout_comments_and_strings_do_not_mislead() {
    let expected = [
        "version: .version 9.0",
        "target [\"sm_90a\", \"debug\"]",
        "address_size: .address_size 64",
        "Some(\"extern\") function outside false",
        "variable table [\"generic\", \"k\", \"outside\"]",
        "variable blank []",
        "pragma: .pragma \"nounroll; }\";",
        "alias: .alias other, outside;",
        "Some(\"visible\") function k true",
        "  `.reg`",
        "  at [1, 2, 3] in None",
        "  `.shared`",
        "  again:",
        "  true ld: @!p ld.global.L2::128B.v2.u32 {a, b}, [table+8];",
        "  at [2, 7, 1] in Some([1, 2, 3])",
        "  prototype:",
        "  `.callprototype`",
        "  false call: call.uni\n\toutside,\n\t(a);",
        "  false some: some.future.opcode é;",
        "file 1 /aé/b.func {.rs",
        "section: .section .debug_str { $L__info_string0: .b8 95, 0 }",
        "Some(\"weak\") function last false",
        "  false ret: ret;",
    ];
    assert_eq!(outline(MODULE), expected);
}

#[test]
fn broken_text_still_has_spans_in_order() {
    for (cut, letter) in MODULE.char_indices() {
        let (before, after) = (&MODULE[..cut], &MODULE[cut + letter.len_utf8()..]);
        for text in [before, after, &format!("{before}{after}")] {
            outline(text);
            assert_eq!(replace(text, items(text).map(|item| (item.span.clone(), &text[item.span]))), text);
        }
    }
}
