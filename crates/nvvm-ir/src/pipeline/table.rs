//! Every pass, in the order in which they run.

use nvvm_sys::ptx;

use super::pieces;
use super::unit::Unit;
use crate::legalize::{
    self, atomics, chains, control, extensions, instructions, intrinsics, loop_bounds, memory, negation,
    shifts, stack, unrolling,
};
use crate::optimize::{
    barriers, breaks, bulk, cells, checks, choices, constants, copies, counters, defaults, elements, exits,
    failures, fields, fills, idioms, inlining, joins, latches, llvm_passes, loads, matches, meetings,
    narrowing, panics, precondition, predicates, raising, recomputing, registers, reloads, selects, shared,
    slots, small_arrays, spaces, subslices, swaps, traps, unroll, warp_numbers, whole_warps,
};
use crate::{Config, DebugLevel};

/// Passes with a common purpose.
pub struct Stage {
    pub name: &'static str,
    pub passes: &'static [Pass],
}

/// One step from source to PTX.
pub struct Pass {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether the next pass would have nothing to work on without it.
    pub(super) is_required: bool,
    /// Whether a compilation has any use for it.
    pub(super) applies: fn(&Config) -> bool,
    pub(super) run: fn(&mut Unit<'_>),
}

const fn pass(name: &'static str, about: &'static str, run: fn(&mut Unit<'_>)) -> Pass {
    Pass { name, about, is_required: false, applies: |_| true, run }
}

impl Pass {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn only_if(self, applies: fn(&Config) -> bool) -> Self {
        Self { applies, ..self }
    }

    const fn in_release(self) -> Self {
        self.only_if(|config| config.optimize)
    }
}

/// The whole pipeline. Without any pass of `optimize`, and without `libnvvm-optimize`, the code is still right.
pub const STAGES: &[Stage] = &[
    Stage { name: "prepare", passes: PREPARE },
    Stage { name: "separate", passes: SEPARATE },
    Stage { name: "optimize", passes: OPTIMIZE },
    Stage { name: "legalize", passes: LEGALIZE },
    Stage { name: "emit", passes: EMIT },
];

const PREPARE: &[Pass] = &[
    pass("lower", "Turns the MIR that kernels reach into LLVM IR, or reads LLVM text", |it| it.lower())
        .required(),
    pass("verify-input", "Runs LLVM's verifier", |it| it.verify()),
    pass("keep-stores-before-traps", "Makes each trap read all memory", |it| {
        traps::keep_earlier_stores(&it.module)
    }),
    pass("read-tables-in-place", "Reads a `const` where it lies, and not from a copy on the stack", |it| {
        it.functions().for_each(|function| copies::read_in_place(&it.module, function));
    })
    .only_if(|config| !config.optimize),
    pass("simplify", "Inlines what must be inlined, and takes variables off the stack", |it| {
        llvm_passes::simplify(&it.module, it.config);
    }),
    pass("small-ifs", "Makes a select of an `if` that picks between two numbers", |it| {
        it.hot_functions().for_each(idioms::small_ifs::flatten)
    })
    .in_release(),
    pass("thread-jumps", "Leads each arm straight to where a later branch would", |it| {
        llvm_passes::thread_jumps(&it.module)
    })
    .in_release(),
    pass("unroll-hints", "Puts each `unroll!` on its loop", |it| unroll::apply_hints(&it.module)),
];

/// If this makes pieces, the later stages run on each of those.
const SEPARATE: &[Pass] = &[pass(
    "separate-kernels",
    "Compiles each kernel apart and on all cores, or takes it from the cache",
    pieces::compile,
)
.only_if(pieces::applies)];

const OPTIMIZE: &[Pass] = &[
    pass("align-shared", "Aligns shared arrays for vector accesses", |it| {
        shared::align_for_vectors(&it.module)
    })
    .in_release(),
    pass("generic-constants", "Moves constant tables to where LLVM can fold their addresses", |it| {
        constants::make_generic(&it.module)
    })
    .in_release(),
    pass("join-latches", "Gives each loop one way back to its head", |it| {
        it.hot_functions().for_each(latches::join)
    })
    .in_release(),
    pass("llvm-o2", "Runs LLVM's inliner and standard optimiser", |it| {
        shared::as_generic(&it.module, || {
            let threshold = inlining::restrain_llvm(&it.module);
            joins::keeping(&it.module, it.hot_functions(), || llvm_passes::standard(&it.module, threshold))
        });
    })
    .in_release(),
    pass("inclusive-ranges", "Makes the counter of `a..=b` an ordinary one", |it| {
        it.hot_functions().for_each(idioms::inclusive::straighten)
    })
    .in_release(),
    pass("even-chunks", "Makes the counters of a loop over `chunks` ordinary ones", |it| {
        it.hot_functions().for_each(idioms::chunks::straighten)
    })
    .in_release(),
    pass("index-cursors", "Gives an index to a loop that moves a pointer up to an end", |it| {
        it.hot_functions().for_each(|function| idioms::cursors::to_indices(&it.module, function));
    })
    .in_release(),
    pass("small-moves", "Turns a small `memmove` into copies", |it| {
        it.hot_functions().for_each(idioms::moves::split)
    })
    .in_release(),
    pass("orderings", "Turns a `match` on an `Ordering` into comparisons", |it| {
        it.hot_functions().for_each(idioms::orderings::expand)
    })
    .in_release(),
    pass("split-pairs", "Splits a pair that arms pass on as one value", |it| {
        it.hot_functions().for_each(idioms::pairs::split)
    })
    .in_release(),
    pass("thaw", "Removes the freezes that would hide what a value is", |it| {
        it.hot_functions().for_each(idioms::freezes::thaw)
    })
    .in_release(),
    pass("clean-up", "Has LLVM simplify what those passes made", |it| llvm_passes::clean_up(&it.module))
        .in_release(),
    pass("count-elements", "Counts the start of a subslice in elements, and not in bytes", |it| {
        it.hot_functions().for_each(subslices::count_elements)
    })
    .in_release(),
    pass("shifted-lengths", "Folds the length of a subslice whose ends are shifts by one count", |it| {
        it.hot_functions().for_each(subslices::fold_lengths)
    })
    .in_release(),
    pass("split-slots", "Takes the fields beside an array off the stack", |it| {
        it.hot_functions().for_each(|function| slots::split(&it.module, function));
    })
    .in_release(),
    pass("unroll", "Unrolls constant loops that hold checks or index small arrays", |it| {
        it.hot_functions().for_each(|function| unroll::worthwhile(&it.module, function));
    })
    .in_release(),
    pass("read-choices", "Reads each side of a choice between addresses where it is chosen", |it| {
        it.hot_functions().for_each(choices::read_apart)
    })
    .in_release(),
    pass("select-elements", "Keeps a small array in registers, and selects among its elements", |it| {
        it.hot_functions().for_each(|function| small_arrays::select_elements(&it.module, function));
    })
    .in_release(),
    pass(
        "drop-first-values",
        "Leaves an array uninitialised where a loop fills it before it is read",
        |it| {
            it.hot_functions()
                .for_each(|function| fills::overwritten::drop_first_values(&it.module, function));
        },
    )
    .in_release(),
    pass("drop-unread-values", "Leaves an array uninitialised where only what was pushed is read", |it| {
        it.hot_functions().for_each(|function| fills::pushed::drop_unread_values(&it.module, function));
    })
    .in_release(),
    pass("swap-moved", "Has two arrays trade places where one is moved into the other", |it| {
        it.hot_functions().for_each(|function| swaps::swap_moved(&it.module, function));
    })
    // A debugger would look for each array in one place.
    .only_if(|config| config.optimize && config.debug != DebugLevel::Full),
    pass("shorten-fills", "Gives an array its first values only as far as it is read", |it| {
        it.hot_functions().for_each(|function| fills::prefixes::shorten_fills(&it.module, function));
    })
    .only_if(|config| config.optimize && config.debug != DebugLevel::Full),
    pass("constant-powers", "Multiplies out `powi` with a constant exponent", |it| {
        it.hot_functions().for_each(idioms::powers::expand)
    })
    .in_release(),
    pass("fold-known", "Folds the comparisons that intervals and launch bounds decide", |it| {
        it.hot_functions()
            .filter(|&function| narrowing::fold_known(function))
            .for_each(llvm_passes::after_unrolling);
    })
    .in_release(),
    pass("split-switches", "Turns a switch whose cases panic into checks", |it| {
        it.hot_functions().for_each(checks::switches::split);
    })
    .in_release(),
    pass("whole-warps", "Shortens the collectives of a declared block where no lane has left", |it| {
        it.hot_functions().filter(|it| it.is_kernel()).for_each(whole_warps::simplify);
    })
    .in_release(),
    pass("join-exits-early", "Gives one test to a loop that has one at each end", |it| {
        it.hot_functions().for_each(exits::join)
    })
    .in_release(),
    pass("precondition", "Adds a copy of a kernel that has 32-bit indices and fewer checks", |it| {
        it.hot_functions()
            .filter(|it| it.is_kernel())
            .for_each(|kernel| precondition::add(&it.module, kernel));
    })
    .only_if(|config| config.optimize && config.debug != DebugLevel::Full && !config.lto_ir),
    pass("signed-offsets", "Drops the test of `checked_add_signed` where a length implies it", |it| {
        it.hot_functions().for_each(idioms::offsets::drop_tests)
    })
    .in_release(),
    pass("defer-checks", "Tests the checks of a loop that gathers at its end", |it| {
        for function in it.functions_with_checks() {
            checks::loops::defer_all(&it.module, function, &mut it.slow_blocks);
        }
    })
    .in_release(),
    pass("guard-loops", "Tests a loop's checks ahead of it", |it| {
        for function in it.functions_with_checks() {
            checks::loops::guard_all(&it.module, function, &mut it.slow_blocks);
        }
    })
    .in_release(),
    pass("narrow-checks", "Computes in 32 bits what the checks before it have shown to fit them", |it| {
        it.functions_with_checks().into_iter().for_each(narrowing::narrow);
    })
    .in_release(),
    pass("lift-checks", "Lifts the checks out of a row of short arms that load", |it| {
        for function in it.functions_with_checks() {
            checks::lifting::lift_all(function, &it.slow_blocks);
        }
    })
    .in_release(),
    pass("merge-checks", "Joins the checks of straight-line code", |it| {
        for function in it.functions_with_checks() {
            checks::runs::merge_all(&it.module, function, &it.slow_blocks);
        }
    })
    .in_release(),
    pass("simplify-checks", "Has LLVM simplify what the check passes made", |it| {
        it.functions_with_checks().into_iter().for_each(llvm_passes::after_checks);
    })
    .in_release(),
    pass("sink-into-slow-loops", "Moves what only a checked loop needs in front of it", |it| {
        it.functions_with_checks().into_iter().for_each(checks::sinking::into_slow_loops);
    })
    .in_release(),
    pass("join-exits", "Gives one test to the loops that have lost the checks between their two", |it| {
        it.hot_functions().for_each(exits::join)
    })
    .in_release(),
    pass("load-fields-early", "Loads a field where its element is first read", |it| {
        it.hot_functions().for_each(|function| elements::load_early(&it.module, function));
    })
    .in_release(),
    pass("load-fields-together", "Loads the fields of an aligned element at once", |it| {
        it.hot_functions().for_each(|function| fields::load_together(&it.module, function));
    })
    .in_release(),
    pass(
        "ragged-blocks",
        "Gives the remaining collectives their code for a block that threads have left",
        |it| it.hot_functions().for_each(whole_warps::give_up),
    )
    .in_release(),
    pass("narrow-integers", "Computes in 32 bits what fits them", |it| {
        for function in it.hot_functions() {
            narrowing::narrow(function);
            llvm_passes::after_narrowing(function);
        }
    })
    .in_release(),
    pass("short-loops", "Spells out a loop that never has more than a few trips", |it| {
        it.hot_functions().for_each(unroll::short::spell_out)
    })
    .in_release(),
    pass("flatten-matches", "Turns a `match` with cheap arms into selects", |it| {
        it.hot_functions().for_each(|function| matches::flatten(&it.module, function));
    })
    .in_release(),
    pass("test-variants", "Tests the conditions that picked a variant, and not its number", |it| {
        it.hot_functions().for_each(idioms::variants::test_conditions)
    })
    .in_release(),
    pass("flatten-breaks", "Turns a short arm that may `break` into selects", |it| {
        it.hot_functions().for_each(breaks::flatten)
    })
    .in_release(),
    pass("branch-around-work", "Turns a select with a long side back into a branch", |it| {
        it.hot_functions().for_each(selects::to_branches)
    })
    .in_release(),
    pass("modular-minima", "Turns a reduction by a constant modulus into a minimum", |it| {
        it.hot_functions().for_each(idioms::reductions::to_minima)
    })
    .in_release(),
    pass("small-numbers", "Shortens divisions and saturating differences of small numbers", |it| {
        it.hot_functions().for_each(idioms::small_numbers::simplify)
    })
    .in_release(),
    pass("distances", "Makes one instruction of `abs_diff`", |it| {
        it.hot_functions().for_each(idioms::distances::shorten)
    })
    .in_release(),
    pass("high-halves", "Makes one instruction of the high half of a product", |it| {
        it.hot_functions().for_each(|function| idioms::high_halves::shorten(&it.module, function));
    })
    .in_release(),
    pass("byte-ranges", "Tests the range of a byte in 32 bits", |it| {
        it.hot_functions().for_each(idioms::bytes::widen_tests)
    })
    .in_release(),
    pass("tiny-tables", "Shifts the entry of a tiny table out of one number", |it| {
        it.hot_functions().for_each(|function| idioms::tables::to_shifts(&it.module, function));
    })
    .in_release(),
    pass("spell-out-copies", "Fills and copies arrays by vectors, and with no loop", |it| {
        it.hot_functions().for_each(|function| bulk::spell_out(&it.module, function));
    })
    .in_release(),
    pass("atomic-spaces", "Names the state space of an atomic in assembly", |it| {
        it.hot_functions().for_each(spaces::name_in_atomics)
    })
    .in_release(),
    pass("reload-in-loops", "Loads again in a long loop what would hold many registers", |it| {
        it.hot_functions().for_each(|function| reloads::into_long_loops(&it.module, function));
    })
    .in_release(),
    pass("early-loads", "Starts loads before slow arithmetic", |it| {
        it.hot_functions().for_each(loads::start_early)
    })
    .in_release(),
    pass("align-barriers", "Uses aligned barriers where all threads reach them together", |it| {
        it.hot_functions().for_each(|function| barriers::align(&it.module, function));
    })
    .in_release(),
    pass("weaken-cell-loads", "Makes plain the loads of cells that feed only arithmetic", |it| {
        it.hot_functions().for_each(cells::weakening::weaken)
    })
    .in_release(),
    pass("join-cell-loads", "Loads the other neighbouring cells at once", |it| {
        it.hot_functions().for_each(|function| cells::joining::join(&it.module, function));
    })
    .in_release(),
    pass("raise-arithmetic", "Moves arithmetic up to its loads, where that frees many registers", |it| {
        it.hot_functions().for_each(|function| raising::raise(&it.module, function));
    })
    .in_release(),
    pass("choose-early", "Makes a row of choices where their conditions are computed", |it| {
        it.hot_functions().for_each(predicates::choose_early)
    })
    .in_release(),
    pass(
        "recompute-indices",
        "Computes indices again behind a loop, where that frees many registers",
        |it| it.hot_functions().for_each(recomputing::behind_loops),
    )
    .in_release(),
    pass("keep-starts", "Keeps the start of a subslice out of the loop that indexes it", |it| {
        it.hot_functions().for_each(subslices::keep_starts)
    })
    .in_release(),
    pass("step-last", "Steps a loop's counter at the end of a trip", |it| {
        it.hot_functions().for_each(counters::step_last)
    })
    .in_release(),
    pass("default-to-last-arm", "Leaves out the test for the last arm of a `match`", |it| {
        it.hot_functions().for_each(defaults::take_last_arm)
    })
    .in_release(),
    pass("arrange-meetings", "Leads early exits through the place where the other lanes meet", |it| {
        it.hot_functions().for_each(|function| meetings::arrange(&it.module, function));
    })
    .only_if(|config| config.optimize && config.at_least(70)),
    pass("broadcast-warps", "Shows ptxas that a warp's number is the same in all its lanes", |it| {
        it.hot_functions()
            .filter(|it| it.is_kernel())
            .for_each(|kernel| warp_numbers::broadcast(&it.module, kernel));
    })
    .in_release(),
    pass("keep-joins", "Keeps libnvvm from leading an arm past the place where lanes meet", |it| {
        it.hot_functions().for_each(joins::hide_flags)
    })
    .in_release(),
    pass("recompute-failures", "Has the code behind a failed test compute its own indices", |it| {
        it.hot_functions().for_each(failures::recompute)
    })
    .in_release(),
    pass("isolate-panics", "Keeps the ways to a panic from holding warps apart", |it| {
        it.hot_functions().for_each(|function| panics::isolate(function, it.config));
    })
    .in_release(),
    pass("outline-panics", "Moves a panic's constant operands into a function of their own", |it| {
        panics::outline(&it.module, it.hot_functions())
    })
    .in_release(),
    pass("gather-registers", "Lets a light kernel with deferred checks use more registers", |it| {
        registers::allow_more(&it.module);
    })
    .in_release(),
    pass("remove-unused", "Removes unused symbols, and merges equal constants", |it| {
        llvm_passes::remove_unused(&it.module);
    })
    .in_release(),
    pass("limit-inlining", "Keeps libnvvm from inlining too much", |it| {
        inlining::restrain_libnvvm(&it.module)
    })
    .in_release(),
];

/// Nothing may optimise the module after these: InstCombine would bring back what they removed.
const LEGALIZE: &[Pass] = &[
    pass("export-preconditions", "Tells the host when it may launch each fast entry", |it| {
        legalize::preconditions::export(&it.module)
    }),
    pass("global-constants", "Moves constant tables back to global memory", |it| {
        constants::make_global(&it.module)
    }),
    pass("unfold-constants", "Turns large constant expressions into instructions", |it| {
        it.functions().for_each(legalize::expressions::unfold)
    }),
    pass("expand-instructions", "Replaces instructions that libnvvm lacks or gets wrong", |it| {
        it.functions().for_each(|function| instructions::rewrite(function, it.config));
    }),
    pass("strict-cell-loads", "Turns the remaining loads of cells into inline PTX", |it| {
        it.functions().for_each(legalize::cells::rewrite)
    }),
    pass("expand-atomics", "Turns atomics and fences into inline PTX", |it| {
        atomics::rewrite(&it.module, it.config)
    }),
    pass("expand-intrinsics", "Replaces intrinsics that some libnvvm lacks", |it| {
        intrinsics::rewrite(&it.module, it.config);
    }),
    pass("keep-pointers-wide", "Keeps 64 bits of a pointer that may have left shared memory", |it| {
        it.functions().for_each(legalize::wrapping::keep_wide)
    }),
    pass("split-wide-shifts", "Shifts more than 64 bits in halves", |it| {
        it.functions().for_each(shifts::rewrite)
    }),
    pass("widen-subtractions", "Widens 16-bit subtractions in LTO IR", |it| {
        it.functions().for_each(negation::rewrite)
    })
    .only_if(|config| config.lto_ir),
    pass("trap-after-noreturn", "Puts a trap behind each call that never returns", |it| {
        it.functions().for_each(control::end_calls_that_never_return);
    }),
    pass("keep-endless-loops", "Gives an effect to loops that may not end", |it| {
        it.functions().for_each(control::keep_endless_loops);
    }),
    pass("keep-slots-apart", "Keeps libnvvm from inlining a function with a frame", |it| {
        it.functions().for_each(memory::keep_slots_apart);
    }),
    pass("split-unaligned", "Splits unaligned accesses into aligned ones", |it| {
        it.functions().for_each(memory::split_unaligned);
    }),
    pass("forbid-unrolling", "In LTO IR, keeps rolled the loops that ptxas may miscount", |it| {
        it.functions().for_each(unrolling::forbid)
    })
    .only_if(|config| config.lto_ir),
    pass("hide-wide-counters", "Keeps libnvvm from dividing to count the trips of a 128-bit counter", |it| {
        it.functions().for_each(loop_bounds::hide_wide_counters);
    })
    .only_if(|config| !config.at_least(100)),
    pass("hide-extensions", "Keeps libnvvm's older compiler from wrapping a counter that it extends", |it| {
        it.functions().for_each(extensions::hide)
    })
    .only_if(|config| !config.at_least(100)),
    pass("hide-loop-bounds", "Keeps libnvvm's older compiler from miscounting a loop's trips", |it| {
        it.functions().for_each(loop_bounds::hide);
    })
    .only_if(|config| !config.at_least(100)),
    pass("keep-guards", "Keeps libnvvm from running a division or a root that a branch avoids", |it| {
        it.hot_functions().for_each(control::keep_guards)
    })
    .in_release(),
    pass("cut-chains", "Keeps libnvvm from following thousands of steps of arithmetic", |it| {
        it.functions().for_each(chains::cut)
    })
    .in_release(),
    pass("drop-dead-blocks", "Removes the blocks that nothing leads to", |it| {
        it.functions().for_each(control::drop_dead_blocks)
    }),
    pass("estimate-stack", "Exports the stack that ptxas cannot work out", |it| {
        it.warnings.extend(stack::export_estimate(&it.module))
    }),
    pass("keep-call-targets", "Keeps ptxas from losing the pointer that a call goes through", |it| {
        it.functions().for_each(control::keep_call_targets)
    }),
    pass("drop-declarations", "Removes declarations that nothing uses", |it| {
        legalize::drop_declarations(&it.module)
    }),
];

const EMIT: &[Pass] = &[
    pass("verify", "Runs LLVM's verifier", |it| it.verify()),
    pass("validate", "Reports what is left that libnvvm cannot compile", |it| it.validate()),
    pass("print", "Writes NVVM IR", |it| it.print()).required(),
    pass("split-module", "Divides a large module into parts, for all cores", |it| it.split()),
    pass("libnvvm-optimize", "Lets libnvvm optimise", |it| it.allow_libnvvm_to_optimize()),
    pass("libnvvm", "Has libnvvm compile each part to PTX", |it| it.run_libnvvm()).required(),
    pass("sort-variables", "Puts the PTX's variables in a fixed order", |it| {
        it.edit_ptx(ptx::sort_variables)
    }),
    pass("widen-negations", "Widens the 16-bit negations that ptxas does not wrap", |it| {
        it.edit_ptx(ptx::widen_negations)
    }),
    pass("keep-loops-rolled", "Keeps ptxas from unrolling the loops that it may miscount", |it| {
        it.edit_ptx(ptx::keep_loops_rolled)
    }),
    pass("shorten-products", "Multiplies two extended words in one instruction", |it| {
        it.edit_ptx(ptx::shorten_products)
    })
    .in_release(),
    pass("choose-predicates", "Chooses between two predicates in one instruction", |it| {
        it.edit_ptx(ptx::choose_predicates)
    })
    .in_release(),
    pass("flatten-ladders", "Stores under predicates where a row of stores may end after each", |it| {
        it.edit_ptx(ptx::flatten_ladders)
    })
    .in_release(),
    pass("predicate-sums", "Adds under a predicate what would be chosen from a number and zero", |it| {
        it.edit_ptx(ptx::predicate_sums)
    })
    .in_release(),
    pass("keep-shared-addresses", "Takes the address of each shared variable once", |it| {
        it.edit_ptx(ptx::keep_shared_addresses)
    })
    .in_release(),
    pass("separate-panics", "Does so again where libnvvm has copied a check", |it| {
        it.edit_ptx(ptx::separate_panics)
    })
    .in_release(),
    pass("fast-entries", "Gives each kernel's fast body an entry of its own", |it| it.add_fast_entries()),
    pass("exit-after-panics", "Ends the way to a panic with an `exit`, which saves registers", |it| {
        it.edit_ptx(ptx::exit_after_panics)
    })
    .in_release(),
    pass("join-parts", "Makes one module of the parts' PTX", |it| it.join()).required(),
    pass("keep-callees", "Keeps ptxas from crashing on a dead call in debug code", |it| {
        it.edit_ptx(|text| ptx::keep_callees(text.to_owned()));
    })
    .only_if(|config| !config.optimize && config.debug != DebugLevel::Full),
    pass("declare-version", "Declares the oldest version of PTX that the module needs", |it| {
        it.edit_ptx(ptx::declare_oldest_version)
    }),
    pass("check-imports", "Reports functions that nothing defines", |it| it.check_imports()),
];
