//! Random programs, whose output on the device must be the host's.

use std::process::Command;

use nvvm_conformance::{Expected, Plan, Test};
use nvvm_setup::{Stamp, write};

use super::batch::{self, READ_SLOT};
use super::{Context, generator};
use crate::support::{Result, capture, parallel, read, scratch};

const BATCH: usize = 20;

pub(super) fn compile(context: &Context<'_>) -> Result<Vec<Test>> {
    let count = context.options.programs.unwrap_or(if context.options.sample { 40 } else { 2000 });
    let seeds: Vec<u64> = (0..count).filter(|seed| context.wants(&name(*seed))).collect();
    let batches: Vec<&[u64]> = seeds.chunks(BATCH).collect();
    let tests = parallel(&batches, |seeds| batch(context, seeds)).into_iter().collect::<Result<Vec<_>>>()?;
    Ok(tests.concat())
}

fn name(seed: u64) -> String {
    format!("random/{seed:04}")
}

fn batch(context: &Context<'_>, seeds: &[u64]) -> Result<Vec<Test>> {
    let programs: String = seeds
        .iter()
        .map(|seed| format!("mod p{seed} {{\nuse super::*;\n{}}}\n", generator::program(*seed)))
        .collect();
    let programs = format!("{}\n{programs}", generator::PRELUDE);
    let calls = |format: fn(usize, u64) -> String| -> String {
        seeds.iter().enumerate().map(|(slot, seed)| format(slot, *seed)).collect()
    };

    let native = format!(
        "{programs}fn main() {{\n{}}}\n",
        calls(|_, seed| format!("p{seed}::main(); print!(\"\\0\");\n"))
    );
    let arms = calls(|slot, seed| format!("{slot} => p{seed}::main(),\n"));
    let device = format!(
        "#![feature(asm_experimental_arch)]\n{programs}fn main() {{\n{READ_SLOT}\nmatch slot {{\n{arms}_ => {{}} }} }}\n"
    );

    let outputs = native_output(&native)?;
    match batch::from_text(context, &device, context.rustc()) {
        Ok(module) => {
            let run = |(slot, (seed, stdout)): (u32, (&u64, &str))| {
                let expected = Expected { panics: false, stdout: Some(stdout.to_owned()) };
                context.test(&name(*seed), Plan::Run { module: module.clone(), slot, expected })
            };
            Ok((0..).zip(seeds.iter().zip(outputs.split('\0'))).map(run).collect())
        }
        Err(error) if seeds.len() == 1 => {
            Ok(vec![context.test(&name(seeds[0]), Plan::NotBuilt(error.to_string()))])
        }
        Err(_) => Ok(seeds
            .chunks(seeds.len().div_ceil(4))
            .map(|part| batch(context, part))
            .collect::<Result<Vec<_>>>()?
            .concat()),
    }
}

fn native_output(text: &str) -> Result<String> {
    let program =
        scratch("conformance/native")?.join(format!("program_{}", Stamp::default().value(text).finish()));
    let (source, output) = (program.with_extension("rs"), program.with_extension("stdout"));
    batch::cached(&output, |draft| {
        write(&source, text)?;
        let mut rustc = Command::new(nvvm_setup::toolchain()?.rustc());
        capture(rustc.args(["--edition=2024", "--cap-lints=allow"]).arg(&source).arg("-o").arg(&program))?;
        write(draft, &capture(&mut Command::new(&program))?)?;
        Ok(std::fs::remove_file(&program)?)
    })?;
    read(&output)
}
