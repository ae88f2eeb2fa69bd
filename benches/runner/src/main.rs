//! `nvvm-bench [--only=KERNEL,..] [--chart=FILE] CUDA_DIR RUST_DIR..`: times folders of PTX against the first.
//!
//! A Rust folder is timed with the entry that `cuda_launch` picks. As `--plain=DIR` it is timed with the kernels' own
//! entries. A folder named `upstream` holds the PTX of rustc's own nvptx64 target. The driver assembles each file
//! that has no cubin beside it.

mod gpu;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use cuda_launch::Device;
use cudarc::driver::{CudaContext, result, sys};
use nvvm_bench::cases::{self, Abi, Case};
use nvvm_bench::report::Results;

use crate::gpu::Variant;

const PREPARED_AT_ONCE: usize = 12;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut filters, mut chart, mut variants) = (Vec::new(), None, Vec::new());
    for argument in std::env::args().skip(1) {
        if let Some(names) = argument.strip_prefix("--only=") {
            filters.extend(names.split(',').map(str::to_owned));
        } else if let Some(file) = argument.strip_prefix("--chart=") {
            chart = Some(PathBuf::from(file));
        } else {
            let plain = argument.strip_prefix("--plain=");
            let dir = PathBuf::from(plain.unwrap_or(&argument));
            let name = dir.file_name().filter(|_| dir.is_dir()).ok_or(format!("{argument} is no folder"))?;
            let abi = if name == "upstream" { Abi::Upstream } else { Abi::Rust };
            let abi = if variants.is_empty() { Abi::Cuda } else { abi };
            let name = format!("{}{}", name.display(), plain.map_or("", |_| ", plain"));
            variants.push(Variant { name, dir, abi, is_plain: plain.is_some() });
        }
    }
    let kernels = cases::kernels(&filters);
    if variants.len() < 2 {
        return Err("usage: nvvm-bench [--only=KERNEL,..] [--chart=FILE] CUDA_DIR RUST_DIR..".into());
    }
    // SAFETY: it only tries to load the driver's library.
    if !unsafe { sys::is_culib_present() } || CudaContext::device_count().unwrap_or(0) == 0 {
        println!("there is no GPU to time the kernels on\n0 passed, 0 failed, {} skipped", kernels.len());
        return Ok(ExitCode::SUCCESS);
    }

    let context = CudaContext::new(0)?;
    context.bind_to_thread()?;
    let device = context.name()?;
    let names = variants.iter().map(|variant| variant.name.clone()).collect();
    let (mut results, mut faults, mut passed) =
        (Results { variants: names, rows: Vec::new() }, Vec::new(), 0);
    let launcher = Device::from_stream(context.default_stream())?;
    // Making inputs and assembling take far longer than timing, so a few kernels are prepared at once, and then timed.
    let prepare = |kernel: &&'static str| {
        variants.iter().filter_map(|it| it.image(kernel)).for_each(|image| drop(launcher.load(&image)));
        (*kernel, Case::new(kernel, false).expect("it is in a group"))
    };
    let prepared = kernels.chunks(PREPARED_AT_ONCE).flat_map(|some| {
        std::thread::scope(|scope| {
            let threads: Vec<_> = some.iter().map(|kernel| scope.spawn(|| prepare(kernel))).collect();
            threads.into_iter().map(|it| it.join().expect("preparing does not panic")).collect::<Vec<_>>()
        })
    });
    for (kernel, case) in prepared {
        let known = faults.len();
        match gpu::measure(&launcher, kernel, &case, &variants, &mut faults) {
            Ok(row) => results.rows.push((kernel.to_owned(), row)),
            Err(error) => faults.push(error.to_string()),
        }
        passed += usize::from(faults.len() == known);
        if result::ctx::synchronize().is_err() {
            faults.push(format!("{kernel} broke the context, so the kernels after it did not run"));
            break;
        }
    }
    println!("{device}: time over CUDA C++'s (registers, bytes of local memory)\n\n{}", results.table());
    if let Some(file) = chart {
        std::fs::write(file, results.chart(1, &device))?;
    }
    faults.iter().for_each(|fault| println!("FAILED {fault}"));
    println!("{passed} passed, {} failed", kernels.len() - passed);
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
