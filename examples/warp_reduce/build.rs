//! Compiles the kernels to machine code for three generations of GPU, within a budget.

use cuda_builder::NvvmArch::{Compute75, Compute90, Compute120};
use cuda_builder::{Budget, CudaBuilder, CudaBuilderError};

fn main() -> Result<(), CudaBuilderError> {
    let mut builder = CudaBuilder::new("kernels").fatbin([Compute75, Compute90, Compute120]);
    if builder.release {
        builder = builder.budget(Budget::new().registers(48).no_spills());
    }
    builder.launchers("kernels.rs").build()?;
    Ok(())
}
