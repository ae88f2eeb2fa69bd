//! `cargo xtask fuzz`: generated kernels must do on the device exactly what they do natively.

mod batch;
mod generator;
mod mutants;
mod profile;
mod shrink;
mod tape;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use clap::Args;
use clap::builder::PossibleValuesParser;
use cuda_launch::Device;
use nvvm_setup::{clear, write};

use self::batch::{Rig, Verdict};
use self::generator::Kernel;
use self::profile::{PROFILES, Profile};
use self::tape::Tape;
use crate::bundle::{self, copy_program};
use crate::support::{Result, Tally, build_program, capture, parallel, scratch};

/// The kernels that are compiled together.
const BATCH: u64 = 50;
/// ptxas takes seconds for each kernel of a debug batch.
const DEBUG_BATCH_ON_GPU: u64 = 8;
/// The kernels that CI runs: a batch for each profile, and some more.
const SAMPLE: u64 = 12 * BATCH;

#[derive(Args)]
pub(crate) struct Options {
    /// The seed of the first kernel; each further one has the next
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u64).range(..1 << 48))]
    seed: u64,
    /// How many kernels
    #[arg(long, default_value_t = SAMPLE, value_parser = clap::value_parser!(u64).range(1..1 << 28))]
    kernels: u64,
    /// Compile all of them in this way [default: each batch in another]
    #[arg(long, value_parser = PossibleValuesParser::new(PROFILES.iter().map(|profile| profile.name)))]
    profile: Option<String>,
    /// Where to run them
    #[arg(long, default_value = "sim", value_parser = ["sim", "gpu"])]
    on: String,
    /// Leave out these passes of the compiler
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip_passes: Vec<String>,
    /// How many of the failing kernels to shrink
    #[arg(long, value_name = "N", default_value_t = 1)]
    shrink: usize,
    /// Also pack the kernels as the `fuzz` part of the GPU bundle in this folder
    #[arg(long, value_name = "BUNDLE")]
    pack: Option<PathBuf>,
    /// Instead, check that the fuzzer notices a cure that is off, and broken conditions in our passes
    #[arg(long, exclusive = true)]
    mutants: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (on, skip_passes) = ("sim".to_owned(), Vec::new());
        Self {
            seed: 0,
            kernels: SAMPLE,
            profile: None,
            on,
            skip_passes,
            shrink: 1,
            pack: None,
            mutants: false,
        }
    }
}

/// The sample, and the proof that it could fail.
pub(crate) fn sample() -> Result<Tally> {
    let mut tally = run(&Options::default())?;
    tally += mutants::run()?;
    Ok(tally)
}

pub(crate) fn run(options: &Options) -> Result<Tally> {
    if options.mutants {
        return mutants::run();
    }
    let part = options.pack.as_deref().map(bundle::start).transpose()?.map(|bundle| bundle.join("fuzz"));
    fuzz(options, part.as_deref())
}

/// Fills a part of the GPU bundle with the sample.
pub(crate) fn pack(dir: &Path) -> Result<()> {
    match fuzz(&Options::default(), Some(dir))?.failed {
        0 => Ok(()),
        failed => Err(format!("{failed} kernels fail on the simulator").into()),
    }
}

fn kernels(seeds: Range<u64>) -> Vec<Kernel> {
    seeds.map(|seed| Kernel::new(seed, Tape::random(seed))).collect()
}

/// What has been seen so far.
#[derive(Default)]
struct Progress {
    tally: Tally,
    launches: u64,
    panics: u64,
    failures: Vec<(u64, &'static Profile, String)>,
}

impl Progress {
    fn record(&mut self, seed: u64, profile: &'static Profile, verdict: Verdict) {
        match verdict {
            // No input let it end.
            Ok(agreement) if agreement.launches == 0 => self.tally.skipped += 1,
            Ok(agreement) => {
                self.tally.passed += 1;
                self.launches += agreement.launches;
                self.panics += agreement.panics;
            }
            Err(difference) => {
                self.tally.failed += 1;
                println!("FAILED --seed {seed} --kernels 1 --profile {}", profile.name);
                self.failures.push((seed, profile, difference));
            }
        }
    }
}

fn fuzz(options: &Options, part: Option<&Path>) -> Result<Tally> {
    let mut rig = Rig::new()?;
    rig.skip_passes.clone_from(&options.skip_passes);
    rig.gpu = (options.on == "gpu").then(|| Device::gpu(0)).transpose()?;
    let is_for_gpu = rig.gpu.is_some() || part.is_some();
    let mut rotation = profile::rotation(is_for_gpu);
    rotation.retain(|profile| options.profile.as_ref().is_none_or(|only| only == profile.name));
    if rotation.is_empty() {
        return Err("that profile runs only on the simulator".into());
    }
    let staged = if part.is_some() { Some(tempfile::tempdir_in(scratch("fuzz")?)?) } else { None };

    let (end, progress) = (options.seed + options.kernels, Mutex::new(Progress::default()));
    let firsts: Vec<u64> = (options.seed..end).step_by(BATCH as usize).collect();
    let run_batch = |&first: &u64| -> Result<()> {
        let profile = rotation[(first / BATCH) as usize % rotation.len()];
        let count = if is_for_gpu && profile.is_debug() { DEBUG_BATCH_ON_GPU } else { BATCH };
        let kernels = kernels(first..end.min(first + count));
        let verdicts = match &staged {
            Some(dir) => {
                stage(&rig, profile, &kernels, &dir.path().join(format!("{}-{first}", profile.name)))
            }
            None => rig.check(profile, &kernels),
        };
        let verdicts = verdicts.map_err(|error| format!("the batch from seed {first}: {error}"))?;
        let mut progress = progress.lock().expect("nothing panics with the lock");
        (first..).zip(verdicts).for_each(|(seed, verdict)| progress.record(seed, profile, verdict));
        if (first - options.seed) % (20 * BATCH) == 19 * BATCH {
            println!("{}", progress.tally);
        }
        Ok(())
    };
    let results =
        parallel(&firsts, |first| run_batch(first).inspect_err(|error| eprintln!("error: {error}")));

    let Progress { mut tally, launches, panics, mut failures } = progress.into_inner().expect("as above");
    tally.failed += results.iter().filter(|result| result.is_err()).count() as u64;
    println!("{launches} launches were alike, {panics} of them in a panic");
    failures.sort_by_key(|failure| failure.0);
    for (number, (seed, profile, difference)) in failures.into_iter().enumerate() {
        let failure = (Kernel::new(seed, Tape::random(seed)), difference);
        let failure = if number < options.shrink { shrink::shrink(&rig, profile, failure)? } else { failure };
        report(profile, failure, number < options.shrink)?;
    }
    if let Some((part, staged)) = part.zip(staged) {
        clear(part)?;
        let mut tar = Command::new("tar");
        tar.arg("-cf").arg(part.join("batches.tar.xz")).args(["-I", "xz -T0 -2", "--sort=name", "."]);
        capture(tar.current_dir(staged.path()))?;
        copy_program(&build_program("nvvm-fuzz", false)?, &part.join("nvvm-fuzz"))?;
    }
    Ok(tally)
}

/// Runs a batch, and keeps what a GPU machine needs to do so too.
fn stage(rig: &Rig, profile: &Profile, kernels: &[Kernel], stem: &Path) -> Result<Vec<Verdict>> {
    let Ok(compiled) = rig.compile(profile, kernels)? else { return rig.check(profile, kernels) };
    write(&stem.with_extension("ptx"), &nvvm_fuzz::survive_panics(&compiled.ptx))?;
    write(&stem.with_extension("json"), &compiled.expectations)?;
    rig.run(&compiled)
}

/// Keeps a failing kernel in a file of its own.
fn report(profile: &Profile, (kernel, difference): (Kernel, String), is_shown: bool) -> Result<()> {
    let file = scratch("fuzz")?.join(format!("seed_{}.rs", kernel.seed));
    let comment: String = difference.lines().map(|line| format!("// {line}\n")).collect();
    println!("\n{} fails in the profile {}", file.display(), profile.name);
    if is_shown {
        println!("{}{difference}", kernel.body);
    }
    Ok(write(&file, &format!("{}\n{comment}", batch::device_source(&[kernel])))?)
}
