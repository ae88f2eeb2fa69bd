//! The ways by which a kernel can become PTX. NVIDIA's optimiser runs on each, at another time and with other options.

use std::fs;
use std::path::Path;
use std::process::Command;

use clap::ValueEnum;
use cuda_builder::internal::Session;
use cuda_builder::{CudaBuilder, Output};
use nvvm_setup::{clear, write};

use crate::support::{Result, capture, read};

/// A cubin and a fatbin are assembled from the PTX of one of these.
#[derive(ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Route {
    /// The compiler's own PTX
    #[default]
    Ptx,
    /// NVVM IR that libnvvm optimises, whichever pipeline made it
    NvvmIr,
    /// LTO IR, linked by nvlink as a user would
    LtoIr,
    /// `link_cuda`, with an empty CUDA C++ kernel file
    LinkCuda,
}

impl Route {
    /// What a test's name and files have for it: nothing for the usual route.
    pub(crate) fn suffix(self) -> String {
        let name = self.to_possible_value().filter(|_| self != Self::Ptx);
        name.map_or(String::new(), |name| format!("-{}", name.get_name()))
    }

    /// Builds the file `ptx`.
    pub(crate) fn build(self, builder: CudaBuilder, ptx: &Path) -> Result<()> {
        let dir = ptx.with_extension("work");
        clear(&dir)?;
        let builder = builder.target_dir(&dir);
        let built = match self {
            Self::Ptx => builder.build()?,
            Self::NvvmIr => builder.nvvm_opts(true).build()?,
            Self::LinkCuda => {
                write(&dir.join("other.cu"), "")?;
                builder.link_cuda(dir.join("other.cu")).build()?
            }
            Self::LtoIr => {
                let (toolkit, linked) = (Session::new(&builder)?.toolkit, dir.join("linked.ptx"));
                fs::create_dir(dir.join("lib64"))?;
                std::os::unix::fs::symlink(&toolkit.libnvvm, dir.join("lib64/libnvvm.so"))?;
                let mut nvlink = Command::new(toolkit.tool("nvlink")?);
                nvlink
                    .args(["--arch", builder.arch.sm_name(), "-dlto", "--emit-ptx", "--nvvmpath"])
                    .arg(&dir);
                capture(nvlink.arg(builder.output(Output::LtoIr).build()?).arg("-o").arg(&linked))?;
                linked
            }
        };
        Ok(write(ptx, read(&built)?.trim_end_matches('\0'))?)
    }
}
