//! Checks the kernels against `f64` and `u64` references. With `--bench`, also times them beside their peers.

mod attention;
mod bench;
mod gemm;
mod scan;

use cuda_launch::Device;
use cuda_std::lowp::Bf16;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Random numbers with the standard normal distribution, as the peers use.
fn normal(count: usize, seed: u64) -> Vec<Bf16> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut next =
        || (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos();
    (0..count).map(|_| Bf16::from_f32(next())).collect()
}

fn wide(value: Bf16) -> f64 {
    value.to_f32().into()
}

fn main() -> Result<()> {
    let device = Device::new()?;
    let kernels = Kernels::load(&device)?;
    // No size is a multiple of its tile. The simulator gets the least that wrap around each ring.
    let small = device.is_simulator();
    let [m, n, k] = if small { [300, 270, 330] } else { [3001, 2999, 1003] };
    gemm::Problem::new(&kernels, m, n, k)?.check()?;
    for causal in [false, true] {
        attention::Problem::new(&kernels, if small { 1 } else { 3 }, if small { 270 } else { 1000 }, causal)?
            .check()?;
    }
    scan::Problem::new(&kernels, if small { 50_001 } else { 5_000_001 })?.check()?;
    println!("The matrix product, attention and the sums on {} agree with the CPU's", device.name()?);
    if std::env::args().any(|argument| argument == "--bench") { bench::run(&kernels) } else { Ok(()) }
}
