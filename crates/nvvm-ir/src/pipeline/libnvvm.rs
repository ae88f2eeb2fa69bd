//! Running libnvvm, and explaining its failures.

use std::path::Path;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use nvvm_options::Options;
use nvvm_sys::{Failure, NvvmOption, Worker};
use tracing::{Span, info_span};

use super::{culprit, write};
use crate::threads::{cores, on_threads};
use crate::{Config, DebugLevel, Problem};

pub(super) struct Libnvvm<'a> {
    options: &'a Options,
    workers: &'a Workers,
    flags: Vec<NvvmOption>,
}

/// The children that have loaded libnvvm and are idle.
#[derive(Default)]
pub struct Workers(Mutex<Vec<Worker>>);

impl Workers {
    /// Starts children ahead of time, so that they load libnvvm while rustc checks the crate. A second one serves a module
    /// with several kernels, and costs an idle core little otherwise.
    pub fn start(options: &Options) -> Self {
        let started = (0..cores().min(2)).filter_map(|_| Worker::start(options.libnvvm.as_deref()?).ok());
        Self(Mutex::new(started.collect()))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.0.lock().expect("no thread panics with it")
    }
}

impl<'a> Libnvvm<'a> {
    pub(super) fn new(config: &Config, options: &'a Options, workers: &'a Workers, optimizes: bool) -> Self {
        let mut flags = vec![NvvmOption::Arch(config.arch)];
        flags.extend((!optimizes).then_some(NvvmOption::NoOpts));
        flags.extend(match config.debug {
            DebugLevel::None => None,
            DebugLevel::Lines => Some(NvvmOption::GenLineInfo),
            DebugLevel::Full => Some(NvvmOption::GenDebugInfo),
        });
        flags.extend(&options.libnvvm_flags);
        Self { options, workers, flags }
    }

    fn run(&self, ir: &str) -> Result<String, Failure> {
        let _span = info_span!("libnvvm", bytes = ir.len()).entered();
        let library =
            self.options.libnvvm.as_deref().ok_or(Failure::Load("`--nvvm-libnvvm` is missing".to_owned()))?;
        let idle = self.workers.idle().pop();
        let mut worker = idle.map_or_else(|| Worker::start(library), Ok)?;
        // Reading libdevice takes as long as compiling a small kernel.
        let libdevice = self.options.libdevice.as_deref().filter(|_| ir.contains("@__nv_"));
        let compiled =
            worker.compile(libdevice, ir, &self.flags, Duration::from_secs(self.options.timeout))?;
        self.workers.idle().push(worker);
        Ok(compiled.ptx)
    }

    /// The PTX of each part, made on all cores.
    pub(super) fn compile(&self, parts: &[String]) -> Result<Vec<String>, Failure> {
        let span = Span::current();
        on_threads(parts, |part| span.in_scope(|| self.run(part))).into_iter().collect()
    }

    /// The module as `cargo nvvm reduce` reads it.
    pub(super) fn with_header(&self, ir: &str) -> String {
        let flags: Vec<_> = self.flags.iter().map(NvvmOption::to_string).collect();
        format!("; options: {}\n{ir}", flags.join(" "))
    }

    /// Keeps the module at `kept`, and looks for the function that makes libnvvm fail.
    pub(super) fn explain(&self, failure: &Failure, ir: &str, kept: &Path) -> Problem {
        let symbol = match failure {
            Failure::Load(why) => return Problem::general(why.clone()),
            Failure::TimedOut(_) => None,
            _ => culprit::find(ir, |part| self.run(part).is_err()),
        };
        let mut notes: Vec<_> =
            symbol.iter().map(|it| format!("it fails on the function `{}`", it.replace('$', "::"))).collect();
        notes.push(match write(kept, self.with_header(ir)) {
            Ok(()) => format!(
                "the module is kept in {}; `cargo nvvm reduce` shrinks it for a bug report",
                kept.display()
            ),
            Err(error) => error,
        });
        Problem { symbol: symbol.unwrap_or_default(), message: failure.to_string(), notes }
    }
}
