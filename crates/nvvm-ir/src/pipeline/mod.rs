//! Runs the passes of [`STAGES`], leaving out and dumping those that the options name.

mod culprit;
mod libnvvm;
mod pieces;
mod table;
mod unit;

use std::path::Path;

pub use libnvvm::Workers;
use nvvm_options::Options;
pub use table::{Pass, STAGES, Stage};
use tracing::{debug_span, info_span};
pub use unit::{Input, Job, Output};

use self::unit::Unit;
use crate::Problem;

/// Stands for every pass, among those to dump.
const ALL: &str = "all";

impl Pass {
    /// Whether there is PTX without it.
    pub fn can_be_skipped(&self) -> bool {
        !self.is_required
    }
}

/// Compiles what `lower` gives. It stops after the first pass that finds problems.
pub fn compile<'a>(
    job: Job<'a>,
    lower: &'a mut dyn FnMut() -> Result<Input, String>,
) -> Result<Output, Vec<Problem>> {
    check_names(job.options).map_err(|message| vec![Problem::general(message)])?;
    run(Unit::new(job, lower), 0)
}

/// Compiles a piece of a module, which has been through the stages up to the one that made it.
fn compile_piece<'a>(
    job: Job<'a>,
    parse: &'a mut dyn FnMut() -> Result<Input, String>,
    label: &'a str,
) -> Result<Output, Vec<Problem>> {
    let mut unit = Unit::new(job, parse);
    unit.label = Some(label);
    unit.lower();
    if !unit.problems.is_empty() {
        return Err(unit.problems);
    }
    run(unit, STAGES.iter().position(|stage| stage.name == "optimize").expect("it is a stage"))
}

fn run(mut unit: Unit<'_>, first_stage: usize) -> Result<Output, Vec<Problem>> {
    let (config, options) = (unit.config, unit.options);
    let mut number: usize = STAGES[..first_stage].iter().map(|stage| stage.passes.len()).sum();
    for stage in &STAGES[first_stage..] {
        if unit.is_done {
            break;
        }
        let _span = info_span!("stage", name = stage.name).entered();
        if options.dump_before.iter().any(|name| name == stage.name) {
            unit.dump(&format!("{:03}-{}.before", number + 1, stage.name));
        }
        for pass in stage.passes {
            number += 1;
            if !(pass.applies)(config) || !is_chosen(options, stage, pass) {
                continue;
            }
            let dump = |unit: &mut Unit<'_>, names: &[String], moment: &str| {
                if names.iter().any(|name| name == ALL || name == pass.name) {
                    unit.dump(&format!("{number:03}-{}.{moment}", pass.name));
                }
            };
            dump(&mut unit, &options.dump_before, "before");
            debug_span!("pass", name = pass.name).in_scope(|| (pass.run)(&mut unit));
            dump(&mut unit, &options.dump_after, "after");
            if !unit.problems.is_empty() {
                return Err(unit.problems);
            }
        }
        if options.dump_after.iter().any(|name| name == stage.name) {
            unit.dump(&format!("{number:03}-{}.after", stage.name));
        }
        if stage.name == "optimize" {
            unit.keep_bitcode();
        }
    }
    unit.finish()
}

/// A stage's name stands for its passes.
fn is_chosen(options: &Options, stage: &Stage, pass: &Pass) -> bool {
    let is_in = |names: &[String]| names.iter().any(|name| name == pass.name || name == stage.name);
    match &options.only_passes[..] {
        [] => !is_in(&options.skip_passes),
        only => is_in(only) || ["lower", "verify-input", "verify"].contains(&pass.name),
    }
}

/// The pass of this name, or the passes of this stage.
fn named(name: &str) -> Result<&'static [Pass], String> {
    let stage = STAGES.iter().find(|stage| stage.name == name).map(|stage| stage.passes);
    let pass = STAGES.iter().flat_map(|stage| stage.passes).find(|pass| pass.name == name);
    let passes = stage.or(pass.map(std::slice::from_ref));
    passes.ok_or_else(|| format!("there is no pass `{name}`; `cargo nvvm passes` lists them"))
}

fn check_names(options: &Options) -> Result<(), String> {
    for name in &options.skip_passes {
        if let Some(pass) = named(name)?.iter().find(|pass| !pass.can_be_skipped()) {
            return Err(format!(
                "`{name}` cannot be skipped: without the pass `{}` there is no PTX",
                pass.name
            ));
        }
    }
    let dumped = options.dump_before.iter().chain(&options.dump_after).filter(|name| *name != ALL);
    dumped.chain(&options.only_passes).try_for_each(|name| named(name).map(drop))
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    std::fs::write(path, contents).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
