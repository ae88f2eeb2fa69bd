//! Kernels on Hopper's fast paths: the copy engine, warpgroup tensor cores and clusters.

pub mod attention;
pub mod gemm;
mod pipeline;
pub mod scan;
