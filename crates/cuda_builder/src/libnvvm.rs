//! Direct use of the default toolkit's libnvvm, under the names that Rust-CUDA exports.

use std::ops::Deref;
use std::sync::LazyLock;

use nvvm_sys::{Libnvvm, Toolkit};

use crate::{NvvmArch, NvvmError, session};

static TOOLKIT: LazyLock<Toolkit> =
    LazyLock::new(|| session::toolkit(None, NvvmArch::default()).unwrap_or_else(|error| panic!("{error}")));

static LIBNVVM: LazyLock<Libnvvm> =
    LazyLock::new(|| Libnvvm::load(&TOOLKIT.libnvvm).unwrap_or_else(|error| panic!("{error}")));

/// The default toolkit's libdevice. Reading it panics if there is none.
pub static LIBDEVICE_BITCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let path =
        TOOLKIT.libdevice(NvvmArch::default().capability_value()).unwrap_or_else(|error| panic!("{error}"));
    std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
});

/// The major and minor version of libnvvm's interface. Panics if there is no libnvvm.
pub fn nvvm_version() -> (i32, i32) {
    LIBNVVM.nvvm_version()
}

/// The major and minor version of NVVM IR that libnvvm reads. Panics if there is no libnvvm.
pub fn ir_version() -> (i32, i32) {
    LIBNVVM.ir_version()
}

/// The major and minor version of debug metadata that libnvvm reads. Panics if there is no libnvvm.
pub fn dbg_version() -> (i32, i32) {
    LIBNVVM.dbg_version()
}

/// Modules of NVVM IR that are compiled together, in this process: a crash in libnvvm ends it.
#[derive(Debug)]
pub struct NvvmProgram(nvvm_sys::NvvmProgram);

impl NvvmProgram {
    /// An empty program. Panics if there is no libnvvm.
    pub fn new() -> Result<Self, NvvmError> {
        LIBNVVM.program().map(Self)
    }
}

impl Deref for NvvmProgram {
    type Target = nvvm_sys::NvvmProgram;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
