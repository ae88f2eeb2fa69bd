//! The time from saving a file to PTX, beside `nvcc -ptx`, and how it grows with the input.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use cuda_builder::NvvmArch;
use nvvm_bench::cases;
use nvvm_setup::{Wheels, toml_path, write};

use crate::bench::{nvcc, source};
use crate::support::{Result, build_program, capture, read, root, scratch};

const RUNS: usize = 7;

pub(crate) fn run(arch: NvvmArch) -> Result<()> {
    let cli = build_program("cargo-nvvm", true)?;
    let toolkit = Wheels::DEFAULT.install()?;
    println!("\nFrom saving a file to PTX, median of {RUNS}:\n");
    println!(
        "| input | nvcc -ptx | crate, by cargo | ratio | one file | ratio | peak memory | crate, unchanged |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    let classic = &cases::kernels(&["classic"])[..];
    for (name, kernels, copies) in
        [("one kernel", &classic[..1], 1), ("the suite", classic, 1), ("ten suites", classic, 10)]
    {
        let dir = scratch(&format!("build-time/{}", name.replace(' ', "-")))?;
        let (rust, cuda) = (sources(kernels, copies, "rs")?, sources(kernels, copies, "cu")?);
        let manifest = format!(
            "[package]\nname = \"kernels\"\nedition = \"2024\"\n\n[lib]\npath = \"lib.rs\"\n\n\
             [dependencies]\ncuda_std = {{ path = {} }}\n\n[workspace]\n",
            toml_path(&root().join("crates/cuda_std"))
        );
        write(&dir.join("Cargo.toml"), &manifest)?;
        write(&dir.join("all.cu"), &cuda)?;
        let ours = |input: &Path| {
            let mut command = Command::new(&cli);
            command
                .args(["build", "--release", "--arch", arch.sm_name(), "--cuda-path"])
                .arg(&toolkit)
                .arg(input);
            command.arg("-o").arg(dir.join("rust.ptx"));
            command
        };
        let mut commands = [
            nvcc(arch, &dir.join("all.cu"), &dir.join("cuda.ptx"))?,
            ours(&dir),
            ours(&dir),
            ours(&dir.join("lib.rs")),
        ];
        let mut seconds = [const { Vec::new() }; 4];
        // The first round builds the dependencies, and is not counted.
        for round in 0..=RUNS {
            write(&dir.join("lib.rs"), &format!("{rust}// Edit {round}\n"))?;
            for (command, seconds) in commands.iter_mut().zip(&mut seconds) {
                let start = Instant::now();
                capture(command)?;
                seconds.extend((round > 0).then(|| start.elapsed().as_secs_f64()));
            }
        }
        let [nvcc, by_cargo, unchanged, file] = seconds.map(|mut seconds| {
            seconds.sort_by(f64::total_cmp);
            seconds[RUNS / 2]
        });
        let megabytes = peak_kilobytes(&commands[3])? / 1024;
        println!(
            "| {name} | {nvcc:.2} s | {by_cargo:.2} s | {:.2} | {file:.2} s | {:.2} | {megabytes} MB | {unchanged:.3} s |",
            by_cargo / nvcc,
            file / nvcc
        );
    }
    Ok(())
}

/// The kernels in one file, each copy under its own name.
fn sources(kernels: &[&str], copies: usize, extension: &str) -> Result<String> {
    let mut all = String::new();
    for (copy, kernel) in (0..copies).flat_map(|copy| kernels.iter().map(move |kernel| (copy, kernel))) {
        let text =
            read(&source(kernel, extension))?.replace(&format!(" {kernel}("), &format!(" {kernel}_{copy}("));
        let keyword = if extension == "rs" { "pub mod" } else { "namespace" };
        all += &format!("{keyword} in_{kernel}_{copy} {{\n{text}}}\n");
    }
    Ok(all)
}

/// The most memory that one process of the command's tree held.
fn peak_kilobytes(command: &Command) -> Result<u64> {
    let script = "import resource, subprocess, sys\n\
                  subprocess.run(sys.argv[1:], check=True, capture_output=True)\n\
                  print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    let mut python = Command::new("python3");
    Ok(capture(python.args(["-c", script]).arg(command.get_program()).args(command.get_args()))?
        .trim()
        .parse()?)
}
