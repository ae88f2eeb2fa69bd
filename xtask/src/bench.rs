//! `cargo xtask bench`: builds each kernel of `benches/kernels` with each compiler, and times them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use clap::Args;
use cuda_builder::internal::{Kind, Session, assemble};
use cuda_builder::{CudaBuilder, NvvmArch, Resources};
use cuda_launch::{Device, Launch};
use libtest_mimic::Trial;
use nvvm_bench::cases::{self, Abi, Argument, Case, Group};
use nvvm_setup::{Wheels, clear};

use crate::support::{Result, Tally, build_program, capture, execute, parallel, read, root, scratch};
use crate::{build_time, oldest, upstream};

/// The architecture of the GPU that the published figures are from.
pub(crate) const ARCH: NvvmArch = NvvmArch::Compute90;

#[derive(Args)]
pub(crate) struct Options {
    /// The architecture to build the kernels for
    #[arg(long, default_value = ARCH.sm_name())]
    arch: NvvmArch,
    /// Only write our PTX to this folder, as one more variant for the runner, and show its resources
    #[arg(long, value_name = "DIR")]
    variant: Option<PathBuf>,
    /// Only the kernels and groups whose names hold one of these
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Only compare the outputs, on the simulator
    #[arg(long)]
    check: bool,
    /// Only measure build times
    #[arg(long)]
    build_time: bool,
}

pub(crate) fn run(options: &Options) -> Result<Option<Tally>> {
    let (kernels, arch) = (&cases::kernels(&options.only), options.arch);
    if options.check {
        return compare_outputs(kernels).map(Some);
    }
    if let Some(dir) = &options.variant {
        rust(dir, arch, kernels)?;
        return resources(dir, arch, kernels).map(|()| None);
    }
    if !options.build_time {
        let dir = scratch("bench")?;
        let variants = build(&dir, arch, kernels)?;
        resources(&dir.join("rust"), arch, kernels)?;
        let mut runner = Command::new(build_program("nvvm-bench", false)?);
        runner.arg(format!("--only={}", kernels.join(",")));
        runner.arg(format!("--chart={}", dir.join("ratios.svg").display())).args(&variants[..2]);
        execute(runner.arg(format!("--plain={}", variants[1].display())).args(&variants[2..]))?;
    }
    build_time::run(arch).map(|()| None)
}

pub(crate) fn all_kernels() -> Vec<&'static str> {
    cases::kernels(&[] as &[&str])
}

pub(crate) fn source(kernel: &str, extension: &str) -> PathBuf {
    let group = Group::of(kernel).map_or("", |group| group.name);
    root().join("benches/kernels").join(group).join(kernel).with_extension(extension)
}

/// Our compiler, with the toolkit that nvcc comes from.
pub(crate) fn session(arch: NvvmArch) -> Result<Session> {
    Ok(Session::new(&CudaBuilder::new("").arch(arch).cuda_path(Wheels::DEFAULT.install()?))?)
}

pub(crate) fn nvcc(arch: NvvmArch, input: &Path, output: &Path) -> Result<Command> {
    let mut nvcc = Command::new(Wheels::DEFAULT.install()?.join("bin/nvcc"));
    nvcc.args(["-O3", "-ptx", "-arch", arch.sm_name()]).arg(input).arg("-o").arg(output);
    Ok(nvcc)
}

/// Fills a folder of `dir` for each compiler, and returns them with CUDA C++'s first.
pub(crate) fn build(dir: &Path, arch: NvvmArch, kernels: &[&str]) -> Result<Vec<PathBuf>> {
    let variants = ["cuda", "rust", "upstream"].map(|name| dir.join(name));
    each_kernel(&variants[0], kernels, |kernel, ptx| {
        capture(&mut nvcc(arch, &source(kernel, "cu"), ptx)?).map(drop)
    })?;
    upstream::build(&variants[2], arch)?;
    rust(&variants[1], arch, kernels)?;
    Ok(variants.to_vec())
}

fn rust(dir: &Path, arch: NvvmArch, kernels: &[&str]) -> Result<()> {
    let session = session(arch)?;
    each_kernel(dir, kernels, |kernel, ptx| {
        Ok(session.compile_file(&source(kernel, "rs"), Kind::Kernels, ptx).map(drop)?)
    })
}

/// A kernel that does not build is shown and left out, which the runner counts as a failure.
fn each_kernel(
    dir: &Path,
    kernels: &[&str],
    compile: impl Fn(&str, &Path) -> Result<()> + Sync,
) -> Result<()> {
    clear(dir)?;
    let results = parallel(kernels, |kernel| compile(kernel, &dir.join(kernel).with_extension("ptx")));
    for (kernel, result) in kernels.iter().zip(results) {
        result.unwrap_or_else(|error| eprintln!("{kernel} does not build:\n{error}"));
    }
    Ok(())
}

/// Runs both sides of each benchmark on the simulator, on small inputs, and compares their outputs. The launch must get
/// the fast entry, if there is one.
pub(crate) fn compare_outputs(kernels: &[&'static str]) -> Result<Tally> {
    let session = Arc::new(session(ARCH)?);
    let trial = |kernel: &&'static str| {
        let (kernel, session) = (*kernel, Arc::clone(&session));
        let compare = move || -> Result<()> {
            let (case, ptx) =
                (Case::new(kernel, true).ok_or("it has no case")?, scratch("bench-outputs")?.join(kernel));
            capture(&mut nvcc(ARCH, &source(kernel, "cu"), &ptx)?)?;
            let expected = simulate(kernel, &case, &read(&ptx)?, Abi::Cuda)?;
            let ours = session.compile_file(&source(kernel, "rs"), Kind::Kernels, &ptx)?;
            oldest::assemble(&ptx, ARCH, None)?;
            Ok(case.compare(&simulate(kernel, &case, &ours, Abi::Rust)?, &expected)?)
        };
        Trial::test(kernel, move || Ok(compare()?))
    };
    Tally::of_trials(kernels.iter().map(trial).collect(), None)
}

fn simulate(name: &str, case: &Case, ptx: &str, abi: Abi) -> Result<Vec<u32>> {
    let device = Device::simulator();
    let upload = |argument: &Argument| match argument {
        Argument::Input(words, _) => device.upload(words),
        Argument::Output(words, _) => device.upload(&vec![u32::from_le_bytes([case.poison(); 4]); *words]),
        _ => device.upload(&[]),
    };
    let buffers = case.arguments.iter().map(upload).collect::<cuda_launch::Result<Vec<_>>>()?;
    let addresses: Vec<u64> = buffers.iter().map(|buffer| buffer.as_ptr().addr() as u64).collect();
    let kernel = device.load(ptx.as_bytes())?.kernel(name)?;
    let (parameters, launch) = (case.parameters(abi, &addresses), Launch::new(case.grid, case.block));
    let bytes = Vec::from_iter(parameters.iter().map(Vec::as_slice));
    if kernel.own_entry().is_some() && kernel.entry_for(&launch, &bytes) == name {
        return Err("its precondition asks for more than an ordinary launch gives".into());
    }
    let call = parameters.iter().fold(kernel.call(), |call, bytes| call.array(bytes));
    // SAFETY: the simulator checks the parameters' sizes and every access.
    unsafe { call.launch(launch) }?;
    let output = case.arguments.iter().position(|argument| matches!(argument, Argument::Output(..)));
    Ok(buffers[output.ok_or("it has no output")?].to_vec()?)
}

fn resources(dir: &Path, arch: NvvmArch, kernels: &[&str]) -> Result<()> {
    let (toolkit, cubins) = (session(arch)?.toolkit, scratch("cubins")?);
    let log = |kernel: &&str| {
        assemble(&toolkit, arch, &dir.join(kernel).with_extension("ptx"), &cubins.join(kernel))
    };
    for log in parallel(kernels, log) {
        Resources::parse(&log?, arch).iter().for_each(|kernel| println!("{kernel}"));
    }
    Ok(())
}
