//! What LLVM 22 does before libnvvm sees the module.
//!
//! LLVM removes Rust's abstractions, which libnvvm's older optimiser does badly. It runs with the
//! target-neutral cost model, because NVPTX's turns off the jump threading that iterators need; `convergent`
//! keeps that away from barriers. Scheduling, partial unrolling and vector accesses are left to libnvvm.

mod unroll;

use crate::Config;
use crate::llvm::{Module, Passes};

/// Calls are far dearer on a GPU than on a CPU, for which LLVM's default of 225 is meant.
const INLINE_THRESHOLD: i32 = 2500;

/// Runs the release or the debug pipeline.
pub fn optimize(module: &Module, config: &Config) {
    if config.optimize {
        module.run("function(sroa,simplifycfg),always-inline,globaldce");
        unroll::apply_hints(module);
        module.run(Passes { pipeline: "thinlto-pre-link<O2>", inline_threshold: INLINE_THRESHOLD });
        module.run(
            "function(lower-constant-intrinsics,sroa,instcombine<no-verify-fixpoint>,simplifycfg),globaldce,constmerge",
        );
    } else {
        // Values that no debugger asks for stay out of memory, which makes debug PTX several times smaller.
        module.run("function(sroa<preserve-cfg>),always-inline,function(sroa<preserve-cfg>,instsimplify,unreachableblockelim),globaldce");
        unroll::apply_hints(module);
    }
}
