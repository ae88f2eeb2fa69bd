//! Running libnvvm, and explaining its failures.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use nvvm_ir::{Config, DebugLevel};
use nvvm_options::Options;
use nvvm_sys::ptx::{keep_callees, sort_variables, widen_negations};
use nvvm_sys::{Failure, NvvmOption, Worker};

use crate::culprit;
use crate::pipeline::write;

pub(crate) struct Libnvvm<'a> {
    pub(crate) config: &'a Config,
    pub(crate) options: &'a Options,
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Starts children ahead of time, so that they load libnvvm while rustc checks the crate. A second one serves a module
/// that is split, and costs an idle core little otherwise.
pub(crate) fn start_workers(options: &Options) -> Vec<Worker> {
    (0..cores().min(2)).filter_map(|_| Worker::start(options.libnvvm.as_deref()?).ok()).collect()
}

impl Libnvvm<'_> {
    fn flags(&self) -> Vec<NvvmOption> {
        let Self { config, options } = self;
        let flags = [
            (true, NvvmOption::Arch(config.arch)),
            (!options.libnvvm_opts.unwrap_or(config.optimize), NvvmOption::NoOpts),
            (config.debug == DebugLevel::Full, NvvmOption::GenDebugInfo),
            (config.debug == DebugLevel::Lines, NvvmOption::GenLineInfo),
            (options.ftz, NvvmOption::Ftz),
            (options.fast_sqrt, NvvmOption::FastSqrt),
            (options.fast_div, NvvmOption::FastDiv),
            (!options.fma, NvvmOption::NoFmaContraction),
        ];
        flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect()
    }

    fn run(&self, ir: &str, worker: Option<Worker>) -> Result<String, Failure> {
        let library =
            self.options.libnvvm.as_deref().ok_or(Failure::Load("`--nvvm-libnvvm` is missing".to_owned()))?;
        let worker = worker.map_or_else(|| Worker::start(library), Ok)?;
        // Reading libdevice takes as long as compiling a small kernel.
        let libdevice = self.options.libdevice.as_deref().filter(|_| ir.contains("@__nv_"));
        let compiled =
            worker.compile(libdevice, ir, &self.flags(), Duration::from_secs(self.options.timeout))?;
        Ok(widen_negations(&sort_variables(&compiled.ptx)))
    }

    /// Compiles the module `ir`, through its `parts` if it has any.
    pub(crate) fn compile(
        &self,
        ir: &str,
        parts: &[String],
        mut workers: Vec<Worker>,
    ) -> Result<String, Failure> {
        if let Some(path) = &self.options.keep_ir {
            write(path, self.with_header(ir)).map_err(Failure::Load)?;
        }
        let ptx =
            if parts.is_empty() { self.run(ir, workers.pop()) } else { self.run_parts(parts, workers) }?;
        let ptxas_may_crash = !self.config.optimize && self.config.debug != DebugLevel::Full;
        Ok(if ptxas_may_crash { keep_callees(ptx) } else { ptx })
    }

    fn run_parts(&self, parts: &[String], workers: Vec<Worker>) -> Result<String, Failure> {
        let results: Vec<_> = parts.iter().map(|_| OnceLock::new()).collect();
        let (next, workers) = (AtomicUsize::new(0), Mutex::new(workers));
        let work = || {
            while let Some((part, result)) =
                parts.iter().zip(&results).nth(next.fetch_add(1, Ordering::Relaxed))
            {
                let worker = workers.lock().ok().and_then(|mut workers| workers.pop());
                result.get_or_init(|| self.run(part, worker));
            }
        };
        let threads = cores().min(parts.len());
        std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
        let compiled: Result<Vec<_>, _> = results.into_iter().filter_map(OnceLock::into_inner).collect();
        Ok(nvvm_ir::join_ptx(&compiled?))
    }

    fn with_header(&self, ir: &str) -> String {
        let flags: Vec<_> = self.flags().iter().map(NvvmOption::to_string).collect();
        format!("; options: {}\n{ir}", flags.join(" "))
    }

    /// Keeps the module at `kept`, and returns the function that makes libnvvm fail and notes for the user.
    pub(crate) fn explain(
        &self,
        failure: &Failure,
        ir: &str,
        kept: PathBuf,
    ) -> (Option<String>, Vec<String>) {
        let symbol = match failure {
            Failure::Load(_) => return (None, Vec::new()),
            Failure::TimedOut(_) => None,
            _ => culprit::find(ir, |part| self.run(part, None).is_err()),
        };
        let mut notes: Vec<_> =
            symbol.iter().map(|it| format!("it fails on the function `{}`", it.replace('$', "::"))).collect();
        notes.push(match write(&kept, self.with_header(ir)) {
            Ok(()) => format!(
                "the module is kept in {}; `cargo nvvm reduce` shrinks it for a bug report",
                kept.display()
            ),
            Err(error) => error,
        });
        (symbol, notes)
    }
}
