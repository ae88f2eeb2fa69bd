//! The ways in which a batch is compiled.

use cuda_builder::NvvmArch::{Compute75, Compute90, Compute100};
use cuda_builder::{CudaBuilder, NvvmArch, Panics};

pub(super) struct Profile {
    pub(super) name: &'static str,
    arch: NvvmArch,
    kind: Kind,
    /// Its share of the batches.
    weight: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Release,
    OverflowChecks,
    Traps,
    Debug,
    /// libnvvm optimises what our optimiser has not, as it does when a debug build is linked.
    DebugThenLibnvvm,
}

/// Below sm_100 libnvvm uses its older compiler.
pub(super) const PROFILES: &[Profile] = &[
    Profile { name: "release", arch: Compute90, kind: Kind::Release, weight: 10 },
    Profile { name: "release-sm_100", arch: Compute100, kind: Kind::Release, weight: 7 },
    Profile { name: "release-sm_75", arch: Compute75, kind: Kind::Release, weight: 6 },
    Profile { name: "overflow-checks", arch: Compute90, kind: Kind::OverflowChecks, weight: 2 },
    Profile { name: "traps", arch: Compute90, kind: Kind::Traps, weight: 2 },
    Profile { name: "traps-sm_100", arch: Compute100, kind: Kind::Traps, weight: 1 },
    Profile { name: "debug", arch: Compute90, kind: Kind::Debug, weight: 1 },
    Profile { name: "debug-sm_100", arch: Compute100, kind: Kind::Debug, weight: 1 },
    Profile { name: "debug-then-libnvvm", arch: Compute90, kind: Kind::DebugThenLibnvvm, weight: 1 },
];

/// The profiles in the order in which batches take them, over and over. Each comes once before any comes again.
pub(super) fn rotation(is_for_gpu: bool) -> Vec<&'static Profile> {
    let usable = || PROFILES.iter().filter(move |profile| !is_for_gpu || profile.suits_gpu());
    (0..PROFILES[0].weight).flat_map(|round| usable().filter(move |profile| profile.weight > round)).collect()
}

impl Profile {
    /// The GPU is a Hopper, and a panic that it survives is known only by its report.
    pub(super) fn suits_gpu(&self) -> bool {
        self.arch <= Compute90 && self.kind != Kind::Traps
    }

    pub(super) fn is_debug(&self) -> bool {
        matches!(self.kind, Kind::Debug | Kind::DebugThenLibnvvm)
    }

    /// Floats are compared with the CPU's bits.
    pub(super) fn builder(&self) -> CudaBuilder {
        let builder = CudaBuilder::new("").arch(self.arch).release(!self.is_debug()).fma_contraction(false);
        let builder = builder.debug(cuda_builder::DebugInfo::None);
        match self.kind {
            Kind::Traps => builder.panics(Panics::Trap),
            Kind::DebugThenLibnvvm => builder.nvvm_opts(true),
            _ => builder,
        }
    }

    /// The flags that both compilers get.
    pub(super) fn checks(&self) -> [String; 2] {
        let checks_overflow = self.is_debug() || self.kind == Kind::OverflowChecks;
        [format!("-Cdebug-assertions={}", self.is_debug()), format!("-Coverflow-checks={checks_overflow}")]
    }
}
