//! Writes a validated module as LLVM 7 text, the one dialect that every libnvvm reads for every architecture.
//!
//! Every pointer is printed as `i8*` and cast where it is used. Attributes, flags and metadata are printed
//! only if they are named here.

mod consts;
mod debug;
mod function;
mod globals;
mod instr;
mod names;
mod types;

use std::fmt::Write;

pub use names::is_ptx_name;
use rustc_hash::FxHashMap;

use crate::debug_info::DebugTables;
use crate::llvm::{Metadata, Module, Value};
use crate::split::Part;
use crate::{Config, DebugLevel};

/// libnvvm 13.5 refuses every shorter form of this. Addresses in shared memory have 32 bits, as they do for nvcc.
const DATA_LAYOUT: &str = "e-p:64:64:64-p3:32:32:32-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-\
    f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64";

/// Appends a formatted line to a `String`.
macro_rules! put_line {
    ($out:expr, $($format:tt)*) => {{
        std::fmt::Write::write_fmt(&mut $out, format_args!($($format)*)).expect("a string takes any text");
        $out.push('\n');
    }};
}
use put_line;

struct Printer<'a> {
    module: &'a Module,
    config: &'a Config,
    tables: &'a DebugTables,
    part: Option<&'a Part>,
    out: String,
    /// The printed names of functions and variables, with their `@`.
    symbols: FxHashMap<Value, String>,
    /// The printed type of each variable's contents.
    contents: FxHashMap<Value, String>,
    /// The numbers of the current function's values and blocks.
    locals: FxHashMap<Value, usize>,
    blocks: FxHashMap<crate::llvm::Block, usize>,
    temporaries: usize,
    /// The text of each metadata node, by its number.
    nodes: Vec<String>,
    node_numbers: FxHashMap<Metadata, usize>,
    debug: debug::Numbers,
    annotations: Vec<usize>,
}

/// The NVVM IR for a module in which [`validate`](crate::validate) found nothing, or for one part of it.
pub(crate) fn print(module: &Module, config: &Config, tables: &DebugTables, part: Option<&Part>) -> String {
    let mut printer = Printer {
        module,
        config,
        tables,
        part,
        out: format!("target datalayout = \"{DATA_LAYOUT}\"\ntarget triple = \"nvptx64-nvidia-cuda\"\n\n"),
        symbols: names::assign(module),
        contents: <_>::default(),
        locals: <_>::default(),
        blocks: <_>::default(),
        temporaries: 0,
        nodes: Vec::new(),
        node_numbers: <_>::default(),
        debug: <_>::default(),
        annotations: Vec::new(),
    };
    printer.globals();
    for function in printer.own(module.functions()) {
        printer.function(function);
    }
    printer.metadata();
    printer.out
}

impl Printer<'_> {
    /// Those of `symbols` that are to be printed.
    fn own(&self, mut symbols: Vec<Value>) -> Vec<Value> {
        symbols.retain(|symbol| self.part.is_none_or(|part| part.members.contains(symbol)));
        symbols
    }

    fn add_node(&mut self, text: String) -> usize {
        self.nodes.push(text);
        self.nodes.len() - 1
    }

    fn metadata(&mut self) {
        let version = self.add_node("!{i32 2, i32 0, i32 3, i32 1}".to_owned());
        put_line!(self.out, "\n!nvvmir.version = !{{!{version}}}");
        put_line!(self.out, "!nvvm.annotations = {}", node_list(&self.annotations));
        if let Some(unit) = self.debug.unit.filter(|_| self.config.debug != DebugLevel::None) {
            // The behaviour is 1, "error", as nvcc's is. Modules that differ in it cannot be linked.
            let flag = self.add_node("!{i32 1, !\"Debug Info Version\", i32 3}".to_owned());
            put_line!(self.out, "!llvm.dbg.cu = !{{!{unit}}}\n!llvm.module.flags = !{{!{flag}}}");
        }
        for (number, text) in self.nodes.iter().enumerate() {
            put_line!(self.out, "!{number} = {text}");
        }
    }
}

fn node_list(numbers: &[usize]) -> String {
    format!("!{{{}}}", join(numbers.iter().map(|number| format!("!{number}"))))
}

fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// Bytes as a quoted LLVM string.
fn quote(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from("\"");
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => write!(text, "\\{byte:02X}").expect("a string takes any text"),
        }
    }
    text + "\""
}
