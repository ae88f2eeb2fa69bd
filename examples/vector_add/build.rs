//! Compiles the kernels, and writes their launchers to `OUT_DIR`.

use cuda_builder::{CudaBuilder, CudaBuilderError};

fn main() -> Result<(), CudaBuilderError> {
    let ptx = CudaBuilder::new("kernels").launchers("kernels.rs").build()?;
    println!("cargo::rustc-env=PTX_PATH={}", ptx.display());
    Ok(())
}
