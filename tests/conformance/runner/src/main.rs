//! Runs a folder of compiled conformance tests.

mod verdict;
mod worker;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, thread};

use clap::Parser;
use nvvm_conformance::{Expected, INDEX, KNOWN_FAILURES, Plan, Test};

use crate::verdict::{Outcome, Report};
use crate::worker::Worker;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs a folder of compiled conformance tests
#[derive(Parser)]
struct Options {
    /// The folder with the index
    dir: PathBuf,
    /// Only the tests whose names contain this
    #[arg(default_value = "")]
    filter: String,
    /// Only this pipeline
    #[arg(long, value_parser = ["release", "debug"])]
    pipeline: Option<String>,
    /// Where to run them
    #[arg(long, value_parser = ["gpu", "sim"], default_value = "gpu")]
    on: String,
    /// How long one test may run, in seconds
    #[arg(long, default_value_t = 10)]
    timeout: u64,
    /// Assemble for this architecture with the ptxas on PATH, on every core, instead of leaving it to the driver
    #[arg(long, value_name = "ARCH")]
    ptxas: Option<String>,
    #[arg(long, hide = true)]
    worker: bool,
}

impl Options {
    fn wants(&self, test: &Test) -> bool {
        test.name.contains(&self.filter) && self.pipeline.as_ref().is_none_or(|only| *only == test.pipeline)
    }
}

/// How many modules lie between two lines of progress.
const PROGRESS_STEP: usize = 25;

/// The tests of one module, each with its slot.
type Batch<'a> = Vec<(&'a Test, u32, &'a Expected)>;

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if options.worker {
        return worker::serve(options.on == "gpu").map(|()| ExitCode::SUCCESS);
    }
    let tests: Vec<Test> = serde_json::from_slice(&fs::read(options.dir.join(INDEX))?)?;
    let list = fs::read_to_string(options.dir.join(KNOWN_FAILURES))?;
    let (mut report, mut modules) = (Report::new(&list, &options.on), BTreeMap::<&str, Batch<'_>>::new());
    for test in tests.iter().filter(|test| options.wants(test)) {
        match &test.plan {
            Plan::Run { module, slot, expected } => {
                modules.entry(module).or_default().push((test, *slot, expected))
            }
            Plan::NotBuilt(why) => report.add(test, &Outcome::Failed(why.clone())),
            Plan::OutOfScope(_) => report.add(test, &Outcome::OutOfScope),
        }
    }
    // ptxas takes minutes for the largest modules, so they start first.
    let mut modules = Vec::from_iter(modules);
    modules.sort_by_cached_key(|(module, _)| {
        Reverse(fs::metadata(options.dir.join(module)).map_or(0, |file| file.len()))
    });

    // Every core prepares modules. They share one GPU worker, whose stacks take much of the GPU's memory.
    let (queue, report, shared) = (Mutex::new(modules.iter()), Mutex::new(report), Mutex::new(None));
    let (next, done) = (|| queue.lock().expect("no thread panics").next(), AtomicUsize::new(0));
    let work = || {
        let own = Mutex::new(None);
        for (module, batch) in std::iter::from_fn(next) {
            let module = prepare(&options.dir.join(module), options.ptxas.as_deref());
            let mut worker =
                if options.on == "gpu" { &shared } else { &own }.lock().expect("no thread panics");
            for (test, outcome) in run(&options, module, batch, &mut worker) {
                report.lock().expect("no thread panics").add(test, &outcome);
            }
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(PROGRESS_STEP) {
                eprintln!("{:>12} {done} of {} modules", "Ran", modules.len());
            }
        }
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(work))));

    let as_expected = report.into_inner().expect("no thread panics").finish();
    Ok(if as_expected { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn prepare(ptx: &Path, arch: Option<&str>) -> std::result::Result<PathBuf, String> {
    let Some(arch) = arch else { return Ok(ptx.to_owned()) };
    let cubin = ptx.with_extension("cubin");
    let mut ptxas = Command::new("ptxas");
    let output = ptxas.args(["--gpu-name", arch]).arg(ptx).arg("-o").arg(&cubin).output();
    let output = output.map_err(|error| format!("cannot run ptxas: {error}"))?;
    if output.status.success() {
        Ok(cubin)
    } else {
        Err(format!("ptxas failed with {}. {}", output.status, String::from_utf8_lossy(&output.stderr)))
    }
}

fn run<'a>(
    options: &Options,
    mut module: std::result::Result<PathBuf, String>,
    batch: &Batch<'a>,
    worker: &mut Option<Worker>,
) -> Vec<(&'a Test, Outcome)> {
    let mut run_one = |slot, expected| {
        let file = module.clone()?;
        let mut child = worker
            .take()
            .map_or_else(|| Worker::start(options.on == "gpu"), Ok)
            .map_err(|error| error.to_string())?;
        // A module that does not load fails all of its tests.
        child.load(&file).inspect_err(|why| module = Err(why.clone()))?;
        let ending = child.run(slot, Duration::from_secs(options.timeout))?;
        *worker = Some(child);
        Ok(verdict::judge(expected, &ending))
    };
    batch
        .iter()
        .map(|&(test, slot, expected)| (test, run_one(slot, expected).unwrap_or_else(Outcome::Failed)))
        .collect()
}
