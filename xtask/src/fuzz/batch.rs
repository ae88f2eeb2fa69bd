//! Compiles kernels together, for the host and for the device, and compares them.

use std::path::{Path, PathBuf};
use std::process::Command;

use cuda_builder::internal::{Kind, Session};
use cuda_launch::Device;
use nvvm_fuzz::{Agreement, Loaded};
use nvvm_fuzz_oracle::Expectation;
use nvvm_setup::write;

use super::generator::Kernel;
use super::profile::Profile;
use crate::support::{Result, build_library, capture, read, scratch};

const PRELUDE: &str = include_str!("prelude.rs.in");

/// A kernel's launches, or how it differs from its native run.
pub(super) type Verdict = std::result::Result<Agreement, String>;

/// The two compilers, and where kernels run.
pub(super) struct Rig {
    /// The folder of the oracle's library.
    oracle: PathBuf,
    /// Otherwise each batch gets a new simulator.
    pub(super) gpu: Option<Device>,
    pub(super) skip_passes: Vec<String>,
    /// A driver to use in place of ours, and the variable that tells it how to go wrong.
    pub(super) mutant: Option<(PathBuf, [&'static str; 2])>,
}

/// A batch that is ready to run.
pub(super) struct Compiled {
    pub(super) ptx: String,
    /// The oracle's output.
    pub(super) expectations: String,
}

impl Rig {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            oracle: build_library("nvvm-fuzz-oracle")?,
            gpu: None,
            skip_passes: Vec::new(),
            mutant: None,
        })
    }

    /// Each kernel's verdict. One that our compiler fails on is a difference too.
    pub(super) fn check(&self, profile: &Profile, kernels: &[Kernel]) -> Result<Vec<Verdict>> {
        match self.compile(profile, kernels)? {
            Ok(compiled) => self.run(&compiled),
            Err(messages) if kernels.len() == 1 => Ok(vec![Err(format!("it does not compile\n{messages}"))]),
            Err(messages) => {
                let (first, second) = kernels.split_at(kernels.len() / 2);
                let mut verdicts = [self.check(profile, first)?, self.check(profile, second)?].concat();
                if verdicts.iter().all(Verdict::is_ok) {
                    verdicts[0] = Err(format!(
                        "it does not compile with the {} after it\n{messages}",
                        kernels.len() - 1
                    ));
                }
                Ok(verdicts)
            }
        }
    }

    pub(super) fn run(&self, compiled: &Compiled) -> Result<Vec<Verdict>> {
        let mut loaded = match &self.gpu {
            Some(gpu) => Loaded::new(gpu, nvvm_fuzz::survive_panics(&compiled.ptx).as_bytes()),
            None => Loaded::new(&nvvm_fuzz::simulator(), compiled.ptx.as_bytes()),
        }?;
        let expectations: Vec<Expectation> = serde_json::from_str(&compiled.expectations)?;
        Ok(expectations.iter().map(|kernel| loaded.check(kernel)).collect())
    }

    /// The inner error is the messages of our compiler.
    pub(super) fn compile(
        &self,
        profile: &Profile,
        kernels: &[Kernel],
    ) -> Result<std::result::Result<Compiled, String>> {
        let dir = tempfile::tempdir_in(scratch("fuzz")?)?;
        let (source, ptx) = (dir.path().join("device.rs"), dir.path().join("device.ptx"));
        write(&source, &device_source(kernels))?;
        // This goes first: a kernel that the host's rustc refuses is the generator's fault.
        let expectations = self.run_natively(profile, kernels, dir.path())?;
        let session = Session::new(&profile.builder().skip_passes(&self.skip_passes))?;
        let mut rustc = session.file_command(&source, Kind::Kernels, &ptx)?;
        if let Some((driver, [name, value])) = &self.mutant {
            let arguments: Vec<_> = rustc.get_args().map(ToOwned::to_owned).collect();
            rustc = Command::new(driver);
            rustc.args(arguments).env(name, value);
        }
        Ok(match capture(rustc.args(profile.checks()).env("RUSTC_ICE", "0")) {
            Ok(_) => Ok(Compiled { ptx: read(&ptx)?, expectations }),
            Err(messages) => Err(messages.to_string()),
        })
    }

    /// Unoptimised, so that the oracle shares no optimiser with the device.
    fn run_natively(&self, profile: &Profile, kernels: &[Kernel], dir: &Path) -> Result<String> {
        let (source, program) = (dir.join("native.rs"), dir.join("native"));
        write(&source, &native_source(kernels))?;
        let mut rustc = Command::new(nvvm_setup::toolchain()?.rustc());
        rustc
            .args(["--edition=2024", "-Copt-level=0", "-Ccodegen-units=1", "-Cstrip=debuginfo"])
            .args(profile.checks());
        rustc.arg(format!(
            "--extern=nvvm_fuzz_oracle={}",
            self.oracle.join("libnvvm_fuzz_oracle.rlib").display()
        ));
        capture(rustc.arg("-L").arg(self.oracle.join("deps")).arg(&source).arg("-o").arg(&program))?;
        capture(&mut Command::new(program))
    }
}

/// A kernel's symbol has its place in the batch too, since shrinking tries many of one seed.
fn name(place: usize, kernel: &Kernel) -> String {
    format!("k{place}_seed_{}", kernel.seed)
}

/// A file that `cargo nvvm build` compiles.
pub(super) fn device_source(kernels: &[Kernel]) -> String {
    let function = |(place, kernel): (usize, &Kernel)| {
        let rank = match kernel.shape.size() {
            1 => "let rank = 0;",
            _ => "let (rank, threads) = (thread::rank_in_grid(), thread::block_dim_x() as usize);",
        };
        let tile = if kernel.shape.has_barriers { " let tile = &*TILE;" } else { "" };
        format!(
            "\n#[cuda_std::kernel] pub unsafe fn {}(a: &[u32], b: &[i16], places: &[u32], records: &[[u32; 10]], \
             out: *mut u32, row: usize, n: usize, x: usize, y: usize, s: usize) {{\n    \
             {rank}{tile} let out = unsafe {{ core::slice::from_raw_parts_mut(out.add(rank * row), row) }};\n{}}}\n",
            name(place, kernel),
            kernel.body
        )
    };
    PRELUDE.to_owned() + &kernels.iter().enumerate().map(function).collect::<String>()
}

fn native_source(kernels: &[Kernel]) -> String {
    let (mut text, mut list) = (PRELUDE.to_owned(), String::new());
    for (place, kernel) in kernels.iter().enumerate() {
        let (name, Kernel { seed, shape, body, .. }) = (name(place, kernel), kernel);
        let (kind, result, open, close) = match shape.has_barriers {
            true => (
                "Waiting",
                "-> std::pin::Pin<Box<dyn Future<Output = ()> + '_>>",
                "Box::pin(async move {",
                "})",
            ),
            false => ("Straight", "", "", ""),
        };
        text += &format!(
            "\nfn {name}(thread: Thread<'_>) {result} {{ {open}\n\
             let (a, b, places, out, n, x, y, s, rank, tile, threads) = thread.parts(); \
             let records = a.as_chunks::<10>().0;\n{body}{close} }}\n"
        );
        let size = (shape.blocks, shape.threads);
        list += &format!(
            "Kernel {{ name: {name:?}, seed: {seed}, size: {size:?}, body: Body::{kind}({name}) }},\n"
        );
    }
    text + &format!("fn main() {{ nvvm_fuzz_oracle::main(&[\n{list}]) }}\n")
}
