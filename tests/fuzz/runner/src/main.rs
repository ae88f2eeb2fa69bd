//! Runs the batches that `cargo xtask fuzz --pack` made on a GPU. It needs no compiler.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Parser;
use cuda_launch::Device;
use nvvm_fuzz::Loaded;
use nvvm_fuzz_oracle::Expectation;

/// How long one kernel's launches, or loading a batch, may take.
const PATIENCE: Duration = Duration::from_secs(30);

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Compares the fuzzer's kernels on a GPU with their native runs
#[derive(Parser)]
struct Options {
    /// The batches, as PTX or cubins. What each must do is in the `.json` file beside it
    images: Vec<PathBuf>,
    /// How many kernels failed before a fault made this process start again
    #[arg(long, hide = true, default_value_t = 0)]
    failed: u64,
}

/// One kernel's result.
struct Verdict {
    batch: usize,
    name: String,
    result: std::result::Result<nvvm_fuzz::Agreement, String>,
}

fn main() -> Result<ExitCode> {
    let Options { images, mut failed } = Options::parse();
    let (sender, verdicts) = mpsc::channel();
    let batches = images.clone();
    let worker = std::thread::spawn(move || run(&batches, &sender));
    let (mut passed, mut skipped, mut launches, mut panics) = (0, 0, 0, 0);
    let mut last = (0, "the start".to_owned());
    let is_cut_short = loop {
        match verdicts.recv_timeout(PATIENCE) {
            Ok(Verdict { batch, name, result }) => {
                match result {
                    Ok(agreement) if agreement.launches == 0 => skipped += 1,
                    Ok(agreement) => {
                        (passed, launches, panics) =
                            (passed + 1, launches + agreement.launches, panics + agreement.panics);
                    }
                    Err(difference) => {
                        failed += 1;
                        println!("FAILED {name} of {}: {difference}", images[batch].display());
                    }
                }
                last = (batch, name);
            }
            Err(RecvTimeoutError::Timeout) => {
                failed += 1;
                println!("FAILED: a hang after {} of {}", last.1, images[last.0].display());
                break true;
            }
            Err(RecvTimeoutError::Disconnected) => {
                break worker.join().expect("the worker does not panic")?;
            }
        }
    };
    println!("{launches} launches were alike, {panics} of them in a panic");
    println!("{passed} passed, {failed} failed, {skipped} skipped");
    if is_cut_short && last.0 + 1 < images.len() {
        println!("the GPU needs a new context; the rest of that batch is left out");
        let mut again = Command::new(std::env::current_exe()?);
        return Err(again.arg(format!("--failed={failed}")).args(&images[last.0 + 1..]).exec().into());
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns whether a fault has ruined the context.
fn run(images: &[PathBuf], verdicts: &mpsc::Sender<Verdict>) -> Result<bool> {
    let device = Device::gpu(0)?;
    println!("running {} batches on {}", images.len(), device.name()?);
    for (batch, image) in images.iter().enumerate() {
        let kernels: Vec<Expectation> = serde_json::from_slice(&fs::read(image.with_extension("json"))?)?;
        let mut loaded = Loaded::new(&device, &fs::read(image)?)?;
        for kernel in kernels {
            let result = loaded.check(&kernel);
            verdicts.send(Verdict { batch, name: kernel.name, result })?;
            if device.synchronize().is_err() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
