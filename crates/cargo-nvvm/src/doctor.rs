//! `cargo nvvm doctor`: what a build would use. It installs nothing.

use std::fmt::Display;
use std::process::ExitCode;

use cudarc::driver::{CudaContext, sys};
use nvvm_setup::Wheels;
use nvvm_sys::{CudaVersion, Libnvvm, NvvmArch, Origin, Search, Toolkit};

use crate::{Result, ToolkitOptions, say};

const SETUP: &str = "not installed; `cargo nvvm setup` or the first build installs it";

#[derive(Default)]
struct Report {
    problems: u32,
}

impl Report {
    fn line(&self, name: &str, text: impl Display) {
        say(format!("{name:<18} {text}"));
    }

    fn problem(&mut self, name: &str, text: impl Display) {
        self.problems += 1;
        self.line(name, format!("PROBLEM: {text}"));
    }

    fn result(&mut self, name: &str, result: std::result::Result<impl Display, impl Display>) {
        match result {
            Ok(text) => self.line(name, text),
            Err(why) => self.problem(name, why),
        }
    }
}

pub(crate) fn run(options: &ToolkitOptions) -> Result<ExitCode> {
    let (mut report, arch) = (Report::default(), options.arch.unwrap_or_default());
    report.line("cache", nvvm_setup::home()?.display());
    report.line("Rust", format!("{} for device code", nvvm_setup::RUST_VERSION));
    for (name, place) in nvvm_setup::installed()? {
        report.line(name, place.map_or(SETUP.to_owned(), |place| place.display().to_string()));
    }
    report.line("architecture", arch.sm_name());
    let version = toolkit(&mut report, &Search::new(options.cuda_path.as_deref()), arch)?;
    gpus(&mut report, version, arch);
    Ok(if report.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn toolkit(report: &mut Report, search: &Search, arch: NvvmArch) -> Result<Option<CudaVersion>> {
    if search.named.is_none() {
        let unsuitable = search.installed().filter_map(|toolkit| toolkit.check(arch).err());
        unsuitable.for_each(|why| report.line("passed over", why));
    }
    let found = match search.find(arch) {
        Ok(None) => Wheels::DEFAULT.installed()?.map(|root| Toolkit::at(&root, Origin::Cache)).transpose(),
        found => found,
    };
    let toolkit = match found {
        Ok(Some(toolkit)) => toolkit,
        Ok(None) => {
            report.line("toolkit", format!("CUDA {} is {SETUP}, or set CUDA_PATH", Wheels::DEFAULT.version));
            return Ok(None);
        }
        Err(why) => {
            report.problem("toolkit", why);
            return Ok(None);
        }
    };
    report.result("toolkit", toolkit.check(arch).map(|()| &toolkit));
    let describe = |(major, minor)| format!("{} (NVVM IR {major}.{minor})", toolkit.libnvvm.display());
    let loaded = Libnvvm::load(&toolkit.libnvvm)
        .map_err(|why| format!("{} does not load: {why}", toolkit.libnvvm.display()));
    report.result("libnvvm", loaded.map(|library| describe(library.ir_version())));
    report.result(
        "libdevice",
        toolkit.libdevice(arch.capability_value()).map(|path| path.display().to_string()),
    );
    let missing = |why| format!("{why}; only cubins, fatbins and reports need it");
    report.line("ptxas", toolkit.tool("ptxas").map_or_else(missing, |path| path.display().to_string()));
    Ok(toolkit.version)
}

fn gpus(report: &mut Report, toolkit: Option<CudaVersion>, arch: NvvmArch) {
    let mut version = 0;
    // SAFETY: the first call only tries to load the driver's library, and the second only writes the integer.
    if unsafe { !sys::is_culib_present() || sys::cuDriverGetVersion(&mut version).result().is_err() } {
        return report
            .line("GPU", "there is no NVIDIA driver; kernels build all the same, and run on the simulator");
    }
    let driver = CudaVersion(version.unsigned_abs() / 1000, version.unsigned_abs() % 1000 / 10);
    match toolkit.filter(|toolkit| *toolkit > driver) {
        Some(toolkit) => report.problem(
            "driver",
            format!(
                "the driver (CUDA {driver}) is older than the toolkit (CUDA {toolkit}), and cannot load its PTX. \
                 Update the driver, or name a toolkit up to {driver} with CUDA_PATH"
            ),
        ),
        None => report.line("driver", format!("CUDA {driver}")),
    }
    let count = CudaContext::device_count().unwrap_or(0).unsigned_abs() as usize;
    if count == 0 {
        report.line("GPU", "none; kernels build all the same, and run on the simulator");
    }
    for ordinal in 0..count {
        let describe = || -> Result<String> {
            let context = CudaContext::new(ordinal)?;
            let ((major, minor), name) = (context.compute_capability()?, context.name()?);
            let variants = NvvmArch::variants_for_capability((major * 10 + minor).unsigned_abs());
            if variants.last().is_some_and(|gpu| !gpu.includes(arch)) {
                return Err(format!(
                    "{name} is sm_{major}{minor}, and cannot run code for {}",
                    arch.sm_name()
                )
                .into());
            }
            Ok(format!("{name} (sm_{major}{minor})"))
        };
        report.result(&format!("GPU {ordinal}"), describe());
    }
}
