//! Compiles the kernels for Hopper, and writes their launchers to `OUT_DIR`.

use cuda_builder::{CudaBuilder, CudaBuilderError, NvvmArch, Panics};

fn main() -> Result<(), CudaBuilderError> {
    // The tensor cores need their operands in registers, so these are always optimised.
    // A call on a panic's path would make ptxas wait for each `wgmma` before it starts the next.
    let builder =
        CudaBuilder::new("kernels").arch(NvvmArch::Compute90a).release(true).panics(Panics::Trap).ftz(true);
    builder.launchers("kernels.rs").build().map(drop)
}
