//! Linking many tests into one program, so that they share the cost of compiling `core::fmt` and the rest.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nvvm_conformance::{Expected, Plan, STACK_BYTES, Test};
use nvvm_setup::write;

use super::{Context, modules};
use crate::support::{Result, capture, parallel, stack_estimate};

const BATCH: usize = 48;

/// How a program learns which of its tests to run. A launch can set this without another parameter.
pub(super) const READ_SLOT: &str = r#"let slot: u32;
unsafe { core::arch::asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) slot) };"#;

/// A test that a library exports as `fn() -> ExitCode`.
pub(super) struct Member {
    pub(super) name: String,
    pub(super) library: PathBuf,
    pub(super) symbol: String,
    pub(super) expected: Expected,
}

/// Compiles the members into programs. `search` holds the libraries that theirs depend on.
pub(super) fn link(context: &Context<'_>, members: &[Member], search: &[PathBuf]) -> Vec<Test> {
    let batches: Vec<&[Member]> = members.chunks(BATCH).collect();
    parallel(&batches, |batch| link_or_split(context, batch, search)).into_iter().flatten().collect()
}

/// A program that does not build is split, until the failure belongs to one test. So is one that asks for so much
/// stack that a GPU may refuse to load it.
fn link_or_split(context: &Context<'_>, members: &[Member], search: &[PathBuf]) -> Vec<Test> {
    match (program(context, members, search), members) {
        (Ok(module), _) if members.len() == 1 || stack_bytes(&module).is_some_and(|it| it <= STACK_BYTES) => {
            let run = |(slot, member): (u32, &Member)| {
                context.test(
                    &member.name,
                    Plan::Run { module: module.clone(), slot, expected: member.expected.clone() },
                )
            };
            (0..).zip(members).map(run).collect()
        }
        (Err(error), [member]) => vec![context.test(&member.name, Plan::NotBuilt(error.to_string()))],
        _ => members
            .chunks(members.len().div_ceil(4))
            .flat_map(|part| link_or_split(context, part, search))
            .collect(),
    }
}

/// The module's estimate of its stack.
fn stack_bytes(module: &str) -> Option<usize> {
    stack_estimate(&fs::read_to_string(modules().ok()?.join(module)).ok()?)
}

fn program(context: &Context<'_>, members: &[Member], search: &[PathBuf]) -> Result<String> {
    let mut rustc = context.rustc();
    rustc.args(search.iter().map(|dir| format!("-Ldependency={}", dir.display())));
    let mut libraries: Vec<&PathBuf> = members.iter().map(|member| &member.library).collect();
    libraries.dedup();
    let mut text = "#![feature(asm_experimental_arch)]\n".to_owned();
    for (i, library) in libraries.iter().enumerate() {
        rustc.arg(format!("--extern=library_{i}={}", library.display()));
        text += &format!("extern crate library_{i};\n");
    }
    let mut arms = String::new();
    for (slot, Member { symbol, .. }) in members.iter().enumerate() {
        text += &format!(
            "unsafe extern \"Rust\" {{ #[link_name = {symbol:?}] safe fn test_{slot}() -> std::process::ExitCode; }}\n"
        );
        arms += &format!("{slot} => test_{slot}(),\n");
    }
    text += &format!(
        "fn main() -> std::process::ExitCode {{\n{READ_SLOT}\nmatch slot {{\n{arms}_ => 2.into() }} }}\n"
    );
    from_text(context, &text, rustc)
}

/// Compiles a program of edition 2024, and returns its module's name.
pub(super) fn from_text(context: &Context<'_>, text: &str, mut rustc: Command) -> Result<String> {
    let source = modules()?.join(format!("program_{}.rs", context.compiler.clone().value(text).finish()));
    write(&source, text)?;
    rustc.args(["--edition=2024", "--crate-type=bin", "--crate-name=program"]).arg(&source);
    module(context, rustc)
}

/// Runs the compiler unless its result, PTX or error, is there from an earlier run.
pub(super) fn module(context: &Context<'_>, mut rustc: Command) -> Result<String> {
    let name = format!("{}.ptx", context.compiler.clone().value(format!("{rustc:?}")).finish());
    cached(&modules()?.join(&name), |draft| capture(rustc.arg("-o").arg(draft)).map(drop))?;
    Ok(name)
}

/// Makes `file` through a draft, unless it or the error of an earlier try is there.
pub(super) fn cached(file: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let (failure, draft) = (file.with_extension("error"), file.with_extension("draft"));
    if let Ok(message) = fs::read_to_string(&failure) {
        return Err(message.into());
    }
    if !file.exists() {
        if let Err(error) = make(&draft) {
            write(&failure, &error.to_string())?;
            return Err(error);
        }
        fs::rename(draft, file)?;
    }
    Ok(())
}
