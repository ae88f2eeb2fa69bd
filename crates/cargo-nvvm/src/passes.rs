//! `cargo nvvm passes` and `cargo nvvm bisect`.

use std::ffi::OsString;
use std::process::{Command, ExitCode, Stdio};

use clap::Args;
use cuda_builder::internal::SKIP_PASSES_VAR;

use crate::{Result, say};

/// The stage whose passes are bisected, and the pass that turns libnvvm's optimiser on.
const OPTIMIZE: &str = "optimize";
const LIBNVVM: &str = "libnvvm-optimize";

const LAST_PROBE: &str = "Last, to see whether it fails too if libnvvm does not optimise:";

#[derive(Args)]
pub(crate) struct Options {
    /// A command that builds kernels, and fails if they are wrong
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// Each pass's stage, name and purpose.
fn table() -> Result<Vec<[String; 3]>> {
    let listing = Command::new(nvvm_setup::driver()?).arg("--nvvm-list-passes").output()?;
    let row = |line: &str| line.split('\t').map(str::to_owned).collect::<Vec<_>>().try_into().ok();
    Ok(String::from_utf8(listing.stdout)?.lines().filter_map(row).collect())
}

pub(crate) fn list() -> Result<ExitCode> {
    table()?.iter().for_each(|[stage, name, about]| say(format!("{stage:<9} {name:<25} {about}")));
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn bisect(options: &Options) -> Result<ExitCode> {
    let table = table()?;
    let passes: Vec<&str> =
        table.iter().filter(|[stage, ..]| stage == OPTIMIZE).map(|[_, name, _]| &**name).collect();
    let succeeds = |skipped: &[&str]| -> Result<bool> {
        let (program, mut command) = (&options.command[0], Command::new(&options.command[0]));
        command.args(&options.command[1..]).env(SKIP_PASSES_VAR, skipped.join(","));
        let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        let is_ok = status.map_err(|error| format!("cannot run {}: {error}", program.display()))?.success();
        eprintln!("{} with {SKIP_PASSES_VAR}={}", if is_ok { "passes" } else { "FAILS " }, skipped.join(","));
        Ok(is_ok)
    };
    if succeeds(&[])? {
        return Err("the command succeeds, so there is nothing to bisect".into());
    }
    if !succeeds(&passes)? {
        eprintln!("{LAST_PROBE}");
        say(match succeeds(&[OPTIMIZE, LIBNVVM])? {
            true => {
                "It fails without any of our optimising passes, but only if libnvvm optimises: suspect libnvvm."
            }
            false => {
                "It fails without any optimisation: suspect the program, or the stages `prepare` and `legalize`."
            }
        });
        return Ok(ExitCode::SUCCESS);
    }
    // It succeeds if the first `good` passes run, and fails if the first `bad` do.
    let (mut good, mut bad) = (0, passes.len());
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *if succeeds(&passes[middle..])? { &mut good } else { &mut bad } = middle;
    }
    eprintln!("{LAST_PROBE}");
    let (pass, needs_libnvvm) = (passes[good], succeeds(&[&passes[bad..], &[LIBNVVM]].concat())?);
    say(format!("It first fails with the pass `{pass}`."));
    if needs_libnvvm {
        say("That shows only if libnvvm optimises, so libnvvm may instead be wrong on what the pass made.");
    }
    say(format!("See what it does with `--dump-before {pass} --dump-after {pass}`."));
    Ok(ExitCode::SUCCESS)
}
