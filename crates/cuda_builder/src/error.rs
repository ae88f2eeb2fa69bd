//! What can go wrong in a build.

use std::path::PathBuf;
use std::{fmt, io};

/// Why [`CudaBuilder::build`](crate::CudaBuilder::build) failed.
#[non_exhaustive]
pub enum CudaBuilderError {
    /// The path given to `new` is neither a crate's folder nor a `.rs` file.
    CratePathDoesntExist(PathBuf),
    /// The result could not be copied to where it was asked for.
    FailedToCopyPtxFile(io::Error),
    /// The kernels did not compile. The compiler's messages are on stderr.
    BuildFailed,
    /// The compiler could not be installed or started.
    Setup(String),
    /// The CUDA toolkit is missing, incomplete or unsuitable, or one of its tools failed.
    Toolkit(String),
    /// The builder's options contradict each other.
    Options(String),
    /// A kernel uses more than its [`Budget`](crate::Budget) allows.
    OverBudget(String),
}

pub(crate) type Result<T> = std::result::Result<T, CudaBuilderError>;

impl fmt::Display for CudaBuilderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CratePathDoesntExist(path) => {
                write!(f, "{} is neither a folder with a Cargo.toml nor a .rs file", path.display())
            }
            Self::FailedToCopyPtxFile(error) => write!(f, "cannot copy the compiled kernels: {error}"),
            Self::BuildFailed => f.write_str("the kernels did not compile; see the messages above"),
            Self::Setup(why) | Self::Toolkit(why) | Self::Options(why) | Self::OverBudget(why) => {
                f.write_str(why)
            }
        }
    }
}

// Build scripts show errors through `unwrap` and `?`, which use this form.
impl fmt::Debug for CudaBuilderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CudaBuilderError {}

impl From<nvvm_setup::Error> for CudaBuilderError {
    fn from(error: nvvm_setup::Error) -> Self {
        Self::Setup(error.0)
    }
}

impl From<nvvm_sys::ToolkitError> for CudaBuilderError {
    fn from(error: nvvm_sys::ToolkitError) -> Self {
        Self::Toolkit(error.to_string())
    }
}
