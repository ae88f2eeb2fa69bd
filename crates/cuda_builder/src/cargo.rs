//! Compiling a kernel crate with cargo.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;
use std::{env, fs};

use nvvm_setup::{Context, Stamp};
use serde_json::Value;

use crate::error::Result;
use crate::freshness::Freshness;
use crate::inputs::Inputs;
use crate::session::{Kind, Session};
use crate::{CudaBuilderError, host};

/// The root of the workspace that the crate in `dir` belongs to, as far as its manifests show it at a glance.
pub(crate) fn workspace(dir: &Path) -> &Path {
    let is_root = |dir: &&Path| {
        let manifest = fs::read_to_string(dir.join("Cargo.toml")).unwrap_or_default();
        manifest
            .lines()
            .any(|line| line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with("[workspace"))
    };
    dir.ancestors().find(is_root).unwrap_or(dir)
}

/// Builds the crate in `dir` and returns cargo's PTX file, which the next build in `target_dir` may replace.
pub(crate) fn compile(
    session: &Session,
    dir: &Path,
    kind: Kind,
    args: &[String],
    target_dir: &Path,
    inputs: &mut Inputs,
) -> Result<PathBuf> {
    let mut cargo =
        session.cargo(target_dir, &[session.cpu_flag(), format!("-Cdebuginfo={}", session.debug_level())]);
    cargo.current_dir(dir).arg("--manifest-path").arg(dir.join("Cargo.toml"));
    if kind == Kind::Kernels {
        cargo.args(["--lib", "--crate-type=cdylib"]);
    }
    cargo.arg(if host::colours() {
        "--message-format=json-diagnostic-rendered-ansi"
    } else {
        "--message-format=json"
    });
    if host::colours() {
        cargo.env("CARGO_TERM_COLOR", "always");
    }
    // No other variable of a profile reaches this cargo.
    for check in ["DEBUG_ASSERTIONS", "OVERFLOW_CHECKS"] {
        let name = format!("CARGO_PROFILE_{}_{check}", session.profile().to_uppercase());
        cargo.envs(env::var_os(&name).map(|value| (&name, value)));
        inputs.variable(&name);
    }
    // Cargo does not know that the PTX depends on these files, but it notices a new flag.
    let tools = [Some(&session.driver), session.options.libnvvm.as_ref(), session.options.libdevice.as_ref()];
    let tools = tools.into_iter().flatten().fold(Stamp::default(), |stamp, file| stamp.files(file));
    // Nor does it know of the dumps, which must be made anew.
    let tools = tools.value(session.is_dumping().then(SystemTime::now));
    cargo.args(args).arg("--").args(session.options.to_args());
    cargo
        .arg(format!("--cfg=nvvm_tools=\"{}\"", tools.finish()))
        .arg("--check-cfg=cfg(nvvm_tools,values(any()))");

    let mut freshness = host::out_dir().map(|_| Freshness::new(inputs, &cargo, dir, target_dir));
    let _span = tracing::info_span!("cargo").entered();
    let mut child =
        cargo.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().cannot("run", "cargo".as_ref())?;
    let lines = BufReader::new(child.stdout.take().expect("the output is piped")).lines();
    let (mut messages, mut ptx) = (String::new(), None);
    for line in lines.map_while(std::result::Result::ok) {
        let Ok(message) = serde_json::from_str::<Value>(&line) else {
            messages += &format!("{line}\n");
            continue;
        };
        messages += message["message"]["rendered"].as_str().unwrap_or_default();
        freshness.iter_mut().for_each(|freshness| freshness.message(&message));
        let mut files = message["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str);
        ptx = files.find(|file| file.ends_with(".ptx")).map(PathBuf::from).or(ptx);
    }
    let succeeded = child.wait().cannot("run", "cargo".as_ref())?.success();
    let Some(ptx) = ptx.filter(|_| succeeded) else {
        eprint!("{messages}");
        return Err(CudaBuilderError::BuildFailed);
    };
    host::show(&messages);
    freshness.into_iter().for_each(Freshness::finish);
    Ok(ptx)
}
