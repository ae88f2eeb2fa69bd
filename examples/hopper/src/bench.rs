//! Times each kernel beside its peer: cuBLAS and flash attention through PyTorch, and CUB through nvcc.
//!
//! Both sides rest for a second, launch five times to warm up, and give the median of five timings of ten launches.

use std::process::Command;
use std::time::Duration;

use cuda_launch::cudarc::driver::sys::CUevent_flags;

use crate::{Kernels, Result, attention, gemm, scan};

/// Milliseconds for one launch.
fn time(kernels: &Kernels, mut launch: impl FnMut() -> Result<()>) -> Result<f64> {
    let stream = kernels.module.device().stream().ok_or("--bench needs a GPU")?;
    let now = || stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
    std::thread::sleep(Duration::from_secs(1));
    (0..5).try_for_each(|_| launch())?;
    let mut times = Vec::new();
    for _ in 0..5 {
        let start = now()?;
        (0..10).try_for_each(|_| launch())?;
        times.push(f64::from(start.elapsed_ms(&now()?)?) / 10.0);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[2])
}

fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        return Err(format!(
            "{:?} failed:\n{}",
            command.get_program(),
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The peers' lines of a name and milliseconds.
fn peers() -> String {
    let cub = || {
        let dir = tempfile::tempdir()?;
        let (source, program) = (dir.path().join("peers.cu"), dir.path().join("peers"));
        std::fs::write(&source, include_str!("../peers/cub.cuh"))?;
        output(Command::new("nvcc").args(["-O3", "-arch=sm_90"]).arg(source).arg("-o").arg(&program))?;
        output(&mut Command::new(program))
    };
    let torch = output(Command::new("python3").args(["-c", include_str!("../peers/pytorch.py")]));
    [torch, cub()]
        .into_iter()
        .filter_map(|lines| lines.inspect_err(|why| eprintln!("no peer: {why}")).ok())
        .collect()
}

pub fn run(kernels: &Kernels) -> Result<()> {
    // Each row has its work in units of 10^9, and the unit of its speed.
    let mut rows = Vec::new();
    for size in [4096, 8192] {
        let mut problem = gemm::Problem::new(kernels, size, size, size)?;
        let work = 2e-9 * (size as f64).powi(3);
        rows.push((format!("gemm-{size}"), time(kernels, || problem.run())?, work, "TFLOP/s"));
        problem.check()?;
    }
    for (name, causal, share) in [("attention-full", false, 1.0), ("attention-causal", true, 0.5)] {
        let mut problem = attention::Problem::new(kernels, 64, 4096, causal)?;
        let work = share * 4e-9 * 64.0 * 4096.0 * 4096.0 * 128.0;
        rows.push((name.to_owned(), time(kernels, || problem.run())?, work, "TFLOP/s"));
        problem.check()?;
    }
    let (mut problem, bytes) = (scan::Problem::new(kernels, 1 << 28)?, 4e-9 * f64::from(1 << 28));
    rows.push(("sum".to_owned(), time(kernels, || problem.run_sum())?, bytes, "TB/s"));
    rows.push(("prefix-sum".to_owned(), time(kernels, || problem.run_prefix_sum())?, 2.0 * bytes, "TB/s"));
    problem.check()?;

    let peers = peers();
    println!("{:18}{:>10}{:>18}{:>10}{:>16}", "", "ms", "speed", "peer ms", "of its speed");
    for (name, ours, work, unit) in rows {
        let peer = peers.lines().find_map(|line| line.strip_prefix(&name)?.trim().parse::<f64>().ok());
        let peer = peer.map_or(String::new(), |peer| format!("{peer:10.3}{:15.1}%", 100.0 * peer / ours));
        println!("{name:18}{ours:10.3}{:10.2} {unit:7}{peer}", work / ours);
    }
    Ok(())
}
