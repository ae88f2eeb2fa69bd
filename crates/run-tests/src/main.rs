//! Runs the compiled tests of `tests/run` on a GPU or the simulator. It needs no compiler.
//!
//! `cargo xtask run-tests` fills the folder. Each test `NAME` there is `NAME.ptx` and its source `NAME.rs`. A
//! program also has the native build's `NAME.stdout` and `NAME.code`; kernels may have `NAME.twin`, the PTX of
//! the same kernels in CUDA C++.

mod case;
mod directive;
mod supervisor;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs a folder of compiled tests on the device that NVVM_DEVICE names
#[derive(Parser)]
struct Options {
    /// The folder
    dir: PathBuf,
    /// Only the files whose names contain this
    filter: Option<String>,
    /// How many tests run at once [default: the number of cores, and at most 12]
    #[arg(long, short)]
    jobs: Option<usize>,
    /// Seconds after which a kernel counts as hung
    #[arg(long, default_value_t = 240)]
    timeout: u64,
    /// Run the launches of the one PTX file given, from this one on, and report each to the parent process
    #[arg(long, hide = true)]
    worker_from: Option<usize>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result = match options.worker_from {
        Some(first) => case::work(&options.dir, first).map(|()| true),
        None => supervisor::run(&options),
    };
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |passed| u8::from(!passed).into())
}
