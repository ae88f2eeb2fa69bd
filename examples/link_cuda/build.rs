//! Compiles the kernels, links them with CUDA C++, and writes their launchers to `OUT_DIR`.

use cuda_builder::{CudaBuilder, CudaBuilderError};

fn main() -> Result<(), CudaBuilderError> {
    CudaBuilder::new("kernels").link_cuda("other.cu").launchers("kernels.rs").build()?;
    Ok(())
}
