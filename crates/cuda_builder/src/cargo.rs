//! Compiling a kernel crate with cargo.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use nvvm_setup::{Context, Stamp};
use serde_json::Value;

use crate::error::Result;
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
    // Cargo does not know that the PTX depends on these files, but it notices a new flag.
    let tools = [Some(&session.driver), session.options.libnvvm.as_ref(), session.options.libdevice.as_ref()];
    let tools = tools.into_iter().flatten().fold(Stamp::default(), |stamp, file| stamp.files(file));
    cargo.args(args).arg("--").args(session.options.to_args());
    cargo
        .arg(format!("--cfg=nvvm_tools=\"{}\"", tools.finish()))
        .arg("--check-cfg=cfg(nvvm_tools,values(any()))");

    let started = SystemTime::now();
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
        let files = message["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let files: Vec<&Path> = files.map(Path::new).collect();
        if message["package_id"].as_str().is_some_and(|id| id.starts_with("path+")) {
            message["manifest_path"].as_str().into_iter().for_each(|manifest| host::watch(manifest.as_ref()));
            files.iter().for_each(|file| watch_variables(file));
        }
        ptx = files
            .iter()
            .find(|file| file.extension().is_some_and(|extension| extension == "ptx"))
            .map(PathBuf::from)
            .or(ptx);
    }
    let succeeded = child.wait().cannot("run", "cargo".as_ref())?.success();
    let Some(ptx) = ptx.filter(|_| succeeded) else {
        eprint!("{messages}");
        return Err(CudaBuilderError::BuildFailed);
    };
    host::show(&messages);
    host::watch_dep_info(&ptx.with_extension("d"), &[target_dir, &nvvm_setup::home()?]);
    host::watch(&workspace(dir).join("Cargo.toml"));
    watch_lock_file(dir, started);
    Ok(ptx)
}

/// Cargo's summary of a build's inputs leaves out variables, which rustc's own file for each crate has.
fn watch_variables(artifact: &Path) {
    let (Some(dir), Some(stem), Some(_)) = (artifact.parent(), artifact.file_stem(), host::out_dir()) else {
        return;
    };
    let (stem, in_deps) = (stem.to_string_lossy(), dir.ends_with("deps"));
    let file = if in_deps {
        dir.join(stem.strip_prefix("lib").unwrap_or(&stem))
    } else {
        dir.join("deps").join(&*stem)
    };
    host::watch_dep_info_vars(&fs::read_to_string(file.with_extension("d")).unwrap_or_default());
}

fn watch_lock_file(dir: &Path, started: SystemTime) {
    let lock = [dir, workspace(dir)].map(|dir| dir.join("Cargo.lock")).into_iter().find(|lock| lock.exists());
    let (Some(lock), Some(_)) = (lock, host::out_dir()) else { return };
    let modified = |file: &Path| fs::metadata(file).and_then(|metadata| metadata.modified());
    // A lock file that this very build wrote would look like a change to the next one. At worst it runs again.
    if modified(&lock).is_ok_and(|time| time >= started - std::time::Duration::from_millis(20))
        && let (Ok(file), Ok(time)) =
            (fs::File::options().append(true).open(&lock), modified(&dir.join("Cargo.toml")))
    {
        let _ = file.set_modified(time);
    }
    host::watch(&lock);
}
