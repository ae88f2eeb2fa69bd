//! What LLVM 22 does before libnvvm sees the module.
//!
//! LLVM removes Rust's abstractions, which libnvvm's older optimiser does badly. It runs with the
//! target-neutral cost model, because NVPTX's turns off the jump threading that iterators need; `convergent`
//! keeps that away from barriers. Scheduling, partial unrolling and vector accesses are left to libnvvm.

mod checks;
mod inlining;
mod loads;
mod panics;
mod registers;
mod traps;
mod unroll;

use crate::llvm::{Module, Passes, Value};
use crate::{Config, space};

/// How many levels of a nest of loops can be unrolled.
const UNROLL_ROUNDS: usize = 4;

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// Runs the release or the debug pipeline.
pub fn optimize(module: &Module, config: &Config) {
    traps::keep_earlier_stores(module);
    if !config.optimize {
        // Values that no debugger asks for stay out of memory, which makes debug PTX several times smaller.
        let promote = "function(sroa<preserve-cfg>,instsimplify,unreachableblockelim)";
        module.run(&*format!("{promote},always-inline,{promote},globaldce"));
        // Without unwinding, MIR inlines a slice's drop into generic code, where it loops even if it has nothing to do.
        module.run("function(loop(loop-deletion))");
        unroll::apply_hints(module);
        return;
    }
    // This stands in for MIR's jump threading, which is off. It must see the branches of `for` loops and `?`
    // before SimplifyCFG turns them into selects.
    module.run(&*format!("function(sroa),always-inline,globaldce,function(sroa,{COMBINE},jump-threading)"));
    unroll::apply_hints(module);
    align_for_vectors(module);
    let is_large = inlining::is_large(module);
    module.run(Passes { pipeline: "thinlto-pre-link<O2>", inline_threshold: inlining::threshold(is_large) });
    module.run(&*format!("function(lower-constant-intrinsics,sroa,{COMBINE},simplifycfg),globaldce"));
    let mut gathering = Vec::new();
    for function in module
        .definitions()
        .into_iter()
        .filter(|it| !["cold", "noreturn", "optsize"].iter().any(|flag| it.has_flag(flag)))
    {
        if tune(module, function) && function.is_kernel() {
            gathering.push(function);
        }
    }
    panics::inline_once_per_kernel(module);
    gathering.into_iter().for_each(|kernel| registers::allow_more(module, kernel));
    module.run("globaldce,constmerge");
    inlining::restrain_libnvvm(module, is_large);
}

/// Returns whether any check was deferred.
fn tune(module: &Module, function: Value) -> bool {
    for _ in 0..UNROLL_ROUNDS {
        if !unroll::request_worthwhile(module, function) {
            break;
        }
        function.run(&format!(
            "loop(loop-unroll-full),sroa,early-cse<memssa>,{COMBINE},simplifycfg,loop-mssa(licm)"
        ));
        function.run("simplifycfg");
    }
    let any_deferred = checks::rewrite(module, function);
    function.blocks().for_each(loads::start_early);
    any_deferred
}

/// We choose where shared arrays lie, and at this alignment neighbouring elements can share one load.
fn align_for_vectors(module: &Module) {
    for global in module.globals().into_iter().filter(|it| it.ty().address_space() == space::SHARED) {
        if module.size_of(global.value_type()).is_multiple_of(16) {
            global.set_align(global.align().max(16));
        }
    }
}
