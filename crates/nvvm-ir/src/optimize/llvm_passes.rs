//! The pipelines of LLVM 22 that we run.
//!
//! LLVM removes Rust's abstractions, which libnvvm's older optimiser does badly. It runs with the target-neutral cost
//! model, because NVPTX's turns off the jump threading that iterators need; `convergent` keeps that away from barriers.

use std::ffi::CStr;
use std::sync::Once;

use crate::Config;
use crate::llvm::{self, Module, Passes, Value};

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

const OPTIONS: &[&CStr] = &[
    // On a GPU a 64-bit counter costs more than extending a 32-bit one.
    c"-indvars-widen-indvars=false",
    // This would turn `base + k < len` into `k != max(base, len) - base`, in which no check pass sees an index.
    c"-disable-lftr",
    // `llvm.loop.unroll.enable` then means only: unroll the loop if it never has more trips than this.
    c"-unroll-max-upperbound=32",
    c"-pragma-unroll-threshold=0",
    // A call behind a few early returns is no rarer on a GPU, where any lane can get there.
    c"-cold-callsite-rel-freq=0",
    // A divergent branch costs as much as a dozen instructions.
    c"-two-entry-phi-node-folding-threshold=12",
    c"-phi-node-folding-threshold=6",
    // One store for two arms would choose between addresses, and so keep both variables on the stack.
    c"-simplifycfg-sink-common=false",
];

/// They hold for the whole process.
fn set_options() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| llvm::set_options(OPTIONS));
}

pub(crate) fn simplify(module: &Module, config: &Config) {
    set_options();
    if config.optimize {
        module.run(&*format!("function(sroa),always-inline,globaldce,function(sroa,{COMBINE})"));
    } else {
        // Values that no debugger asks for stay out of memory, which makes debug PTX several times smaller.
        let promote = "function(sroa<preserve-cfg>,instsimplify,unreachableblockelim)";
        module.run(&*format!("{promote},always-inline,{promote},globaldce"));
        // Without unwinding, MIR inlines a slice's drop into generic code, where it loops even if it has nothing to do.
        module.run("function(loop(loop-deletion))");
    }
}

/// This stands in for MIR's jump threading, which is off. It must see the branches of `for` loops and `?` before SimplifyCFG
/// turns them into selects.
pub(crate) fn thread_jumps(module: &Module) {
    module.run("function(jump-threading)");
}

pub(crate) fn standard(module: &Module, inline_threshold: i32) {
    set_options();
    module.run(Passes { pipeline: "thinlto-pre-link<O2>", inline_threshold });
}

pub(crate) fn clean_up(module: &Module) {
    module.run(&*format!(
        "function(lower-constant-intrinsics,sroa,{COMBINE},simplifycfg,infer-alignment),globaldce"
    ));
}

/// Unrolls the loops that ask for it fully.
pub(super) fn unroll_requested(function: Value) {
    function.run("loop(loop-unroll-full)");
}

/// Simplifies what unrolling or new constants have brought together.
pub(crate) fn after_unrolling(function: Value) {
    function.run(&format!("sroa,early-cse<memssa>,{COMBINE},simplifycfg,loop-mssa(licm)"));
    function.run("simplifycfg");
}

/// Folds the tests on an iterator's state, each of which LLVM can decide only once it has decided the one before.
pub(super) fn fold_states(function: Value) {
    loop {
        let before = function.blocks().count();
        function.run(&format!("early-cse,{COMBINE},simplifycfg"));
        if function.blocks().count() >= before {
            return;
        }
    }
}

/// Removes the paths that constants have closed, and changes no arithmetic.
pub(super) fn remove_dead_paths(function: Value) {
    function.run("instsimplify,simplifycfg");
}

pub(super) fn after_splitting(function: Value) {
    function.run(&format!("sroa,early-cse<memssa>,{COMBINE},simplifycfg"));
}

pub(super) fn after_flattening(function: Value) {
    function.run("unreachableblockelim,instsimplify,early-cse,simplifycfg");
}

/// InstCombine would widen some of the arithmetic again.
pub(crate) fn after_narrowing(function: Value) {
    function.run("adce,early-cse");
}

pub(crate) fn after_checks(function: Value) {
    function.run(&format!("simplifycfg,early-cse,{COMBINE},loop-mssa(licm),adce,simplifycfg"));
}

pub(crate) fn remove_unused(module: &Module) {
    module.run("globaldce,constmerge");
}
