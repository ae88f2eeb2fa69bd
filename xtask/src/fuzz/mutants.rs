//! Shows that the fuzzer can fail: it must notice when a cure is off, and when a condition of a pass is broken.
//!
//! One copy of the compiler holds all the broken conditions, and a variable picks one.

use std::path::{Path, PathBuf};

use nvvm_setup::write;

use super::batch::Rig;
use super::profile::PROFILES;
use super::{BATCH, kernels};
use crate::support::{Result, Tally, cargo, execute, files, parallel, read, root, scratch, source_files};

const VARIABLE: &str = "NVVM_MUTANT";
/// The batches within which each fault must be found.
const MOST_BATCHES: u64 = 20;

/// A pass that cures a fault, and the profile in which that shows.
const CURES: &[(&str, &str)] = &[("hide-loop-bounds", "release"), ("keep-stores-before-traps", "traps")];

struct Mutant {
    name: &'static str,
    /// Below `crates/nvvm-ir/src` or `crates/nvvm-sys/src`.
    file: &'static str,
    /// An expression that stands once in the file, and what replaces it.
    right: &'static str,
    wrong: &'static str,
}

const MUTANTS: &[Mutant] = &[
    Mutant {
        name: "fold-known takes a bound for one less",
        file: "analysis/interval.rs",
        right: "other.high.checked_sub(1)",
        wrong: "other.high.checked_sub(2)",
    },
    Mutant {
        name: "narrow-integers takes 40 bits for 32",
        file: "optimize/narrowing.rs",
        right: "is_wide(value.operand(0)) && operands_fit(32)",
        wrong: "is_wide(value.operand(0)) && operands_fit(40)",
    },
    Mutant {
        name: "split-switches tests the first case each time",
        file: "optimize/checks/switches.rs",
        right: "switch.case_value(index)",
        wrong: "switch.case_value(1)",
    },
    Mutant {
        name: "defer-checks allows the index that equals the length",
        file: "optimize/checks/deferral.rs",
        right: "b.sub(length, Value::u64(1))",
        wrong: "length",
    },
    Mutant {
        name: "defer-checks takes an index to stay in its row",
        file: "optimize/checks/deferral.rs",
        right: "length.is_constant().then(|| b.icmp(IntCmp::Ule, index, last))",
        wrong: "None",
    },
    Mutant {
        name: "join-exits leaves by the head with the values of the trip before",
        file: "optimize/exits.rs",
        right: "b.select(has_more, next.get(at_head), edge.0)",
        wrong: "b.select(has_more, at_head, edge.0)",
    },
    Mutant {
        name: "recompute-failures takes one for zero",
        file: "optimize/failures.rs",
        right: "disguised(&b, it, zero)",
        wrong: "disguised(&b, it, Value::u32(1))",
    },
    Mutant {
        name: "precondition forgets the factor of a remainder",
        file: "analysis/symbolic/values.rs",
        right: "remainder.times(&(1 << low).into())",
        wrong: "Some(remainder)",
    },
    Mutant {
        name: "guard-loops tests only the first trip",
        file: "optimize/checks/affine.rs",
        right: "b.icmp(predicate, left_last, right_last)",
        wrong: "Value::bool(true)",
    },
    Mutant {
        name: "guard-loops lets an index wrap",
        file: "optimize/checks/affine.rs",
        right: "b.or(first, last)",
        wrong: "Value::u64(0)",
    },
    Mutant {
        name: "merge-checks takes the indices for one closer",
        file: "optimize/checks/runs.rs",
        right: "constant(greatest - least)",
        wrong: "constant((greatest - least - 1).max(0))",
    },
    Mutant {
        name: "sink-into-slow-loops moves what the fast loop needs",
        file: "optimize/checks/sinking.rs",
        right: "value.users().all(is_below)",
        wrong: "value.users().any(is_below)",
    },
    Mutant {
        name: "precondition forgets a block's last thread",
        file: "analysis/symbolic/prover.rs",
        right: "Expression::from(size).minus(&own).offset(-1)",
        wrong: "Expression::from(size).minus(&own).offset(-2)",
    },
    Mutant {
        name: "precondition forgets a loop's last trip",
        file: "analysis/symbolic/trips.rs",
        right: "on_trip(&holds, &before)?",
        wrong: "on_trip(&holds, &trips.into())?",
    },
    Mutant {
        name: "precondition counts down one trip too few",
        file: "optimize/precondition/countdown.rs",
        right: "b.add(first_gap, step)",
        wrong: "b.add(first_gap, Value::u32(1))",
    },
    Mutant {
        name: "precondition takes any size for small on the device",
        file: "optimize/precondition/program.rs",
        right: "Value::u64(1 << 31)",
        wrong: "Value::u64(1 << 63)",
    },
    Mutant {
        name: "whole-warps takes half a warp for one",
        file: "analysis/lanes.rs",
        right: "number % 32 == 0",
        wrong: "number % 16 == 0",
    },
    Mutant {
        name: "broadcast-warps takes each warp for the first",
        file: "optimize/warp_numbers.rs",
        right: "first(steps[0], 0x3e0)",
        wrong: "first(steps[0], 0x3c0)",
    },
    Mutant {
        name: "short-loops leaves out the last trip",
        file: "optimize/unroll/short.rs",
        right: "it as u32 + 1",
        wrong: "(it as u32).max(1)",
    },
    Mutant {
        name: "narrow-integers forgets what an inner loop adds",
        file: "analysis/ranges.rs",
        right: "before.most.checked_add(inner.most)",
        wrong: "before.most.checked_add(inner.most / 8)",
    },
    Mutant {
        name: "small-numbers takes any number for a positive one",
        file: "optimize/idioms/small_numbers.rs",
        right: "it.fits(31)",
        wrong: "it.fits(32)",
    },
    Mutant {
        name: "join-cell-loads takes the first word for each",
        file: "optimize/cells/joining.rs",
        right: "words[at / 4]",
        wrong: "words[0]",
    },
    Mutant {
        name: "read-choices reads zeros",
        file: "optimize/choices.rs",
        right: "copies.get(step)",
        wrong: "step.ty().zero()",
    },
    Mutant {
        name: "split-slots cuts off an array's end",
        file: "optimize/slots.rs",
        right: "holds(low, cut)",
        wrong: "holds(low, cut + 8)",
    },
    Mutant {
        name: "select-elements leaves out the last",
        file: "optimize/small_arrays.rs",
        right: "(0..count).map(choice).collect()",
        wrong: "(0..count.max(2) - 1).map(choice).collect()",
    },
    Mutant {
        name: "select-elements takes each reference for one to the first",
        file: "optimize/references.rs",
        right: "(offset - first) / stride",
        wrong: "0",
    },
    Mutant {
        name: "flatten-matches runs an arm that is not reached",
        file: "optimize/matches.rs",
        right: "b.select(is_reached, condition, Value::bool(false))",
        wrong: "condition",
    },
    Mutant {
        name: "join-latches forgets what the loop around a search carries",
        file: "optimize/latches.rs",
        right: "phi.add_incoming(phi, latch)",
        wrong: "phi.add_incoming(phi.ty().zero(), latch)",
    },
    Mutant {
        name: "unroll takes the fewest trips for the only count",
        file: "analysis/trips.rs",
        right: "!can_hold(staying)",
        wrong: "true",
    },
    Mutant {
        name: "merge-checks loads an element that may not exist",
        file: "optimize/checks/hoisting.rs",
        right: "tests.is_some_and(|blocks| blocks.iter().any(dominates))",
        wrong: "true",
    },
    Mutant {
        name: "reload-in-loops loads again what may have changed",
        file: "optimize/reloads.rs",
        right: "is_never_written(it.operand(0))",
        wrong: "true",
    },
    Mutant {
        name: "index-cursors goes one element too far",
        file: "optimize/idioms/cursors.rs",
        right: "Value::u64(self.looks_ahead.into())",
        wrong: "Value::u64(0)",
    },
    Mutant {
        name: "narrow-integers takes a variable's least rise for its greatest",
        file: "analysis/ranges.rs",
        right: "step.high.into()",
        wrong: "step.low.into()",
    },
    Mutant {
        name: "split-slots takes any two variables for twins",
        file: "optimize/twins.rs",
        right: "are_equal(phi, other)",
        wrong: "phi.ty() == other.ty()",
    },
    Mutant {
        name: "branch-around-work takes the wrong way",
        file: "optimize/selects.rs",
        right: "b.freeze(select.operand(0))",
        wrong: "b.not(select.operand(0))",
    },
    Mutant {
        name: "raise-arithmetic moves more than arithmetic",
        file: "optimize/raising.rs",
        right: "can_speculate(value)",
        wrong: "!value.is(Opcode::Phi)",
    },
    Mutant {
        name: "unroll ends a walk one trip early",
        file: "optimize/unroll/states.rs",
        right: "(Value::u32(1), entry)",
        wrong: "(Value::u32(2), entry)",
    },
    Mutant {
        name: "drop-first-values drops what the loop leaves",
        file: "optimize/fills/overwritten.rs",
        right: "bytes[at as usize] == Byte::Overwritten",
        wrong: "bytes[at as usize] != Byte::Needed",
    },
    Mutant {
        name: "small-ifs picks the other number",
        file: "optimize/idioms/small_ifs.rs",
        right: "incoming_from(phi, then)",
        wrong: "incoming_from(phi, otherwise)",
    },
    Mutant {
        name: "arrange-meetings lets no lane leave",
        file: "optimize/meetings.rs",
        right: "way.add_incoming(Value::u32(number as u32), edge)",
        wrong: "way.add_incoming(Value::u32(0), edge)",
    },
    Mutant {
        name: "even-chunks adds an empty chunk",
        file: "optimize/idioms/chunks.rs",
        right: "if stays_if { IntCmp::Ugt } else { IntCmp::Ule }",
        wrong: "if stays_if { IntCmp::Uge } else { IntCmp::Ult }",
    },
    Mutant {
        name: "flatten-breaks takes the arm's values on every trip",
        file: "optimize/breaks.rs",
        right: "b.select(is_taken, incoming_from(phi, block), incoming_from(phi, head))",
        wrong: "incoming_from(phi, block)",
    },
    Mutant {
        name: "tiny-tables drops an entry's top bit",
        file: "optimize/idioms/tables.rs",
        right: "u32::MAX >> (32 - width)",
        wrong: "u32::MAX >> (32 - width) >> 1",
    },
    Mutant {
        name: "spell-out-copies fills one byte of each word",
        file: "optimize/bulk.rs",
        right: "0x0101_0101 >> (32 - 8 * bytes)",
        wrong: "1",
    },
    Mutant {
        name: "test-variants takes the other arm",
        file: "optimize/idioms/variants.rs",
        right: "result(b, test, number.operand(1))",
        wrong: "result(b, test, number.operand(2))",
    },
    Mutant {
        name: "distances takes a signed number for an unsigned one",
        file: "optimize/idioms/distances.rs",
        right: "\"s32\"",
        wrong: "\"u32\"",
    },
    Mutant {
        name: "narrow-integers takes 33 signed bits for 32",
        file: "optimize/narrowing.rs",
        right: "low >= i32::MIN.into() && high <= i32::MAX.into()",
        wrong: "low >> 33 >= -1 && high >> 33 <= 0",
    },
    Mutant {
        name: "byte-ranges leaves out the last of a range that goes round",
        file: "optimize/idioms/bytes.rs",
        right: "256 - count",
        wrong: "255u32.saturating_sub(count)",
    },
    Mutant {
        name: "swap-moved takes the place of an array that is read again",
        file: "optimize/swaps.rs",
        right: "!is_read_after(sides[1].0, copy)",
        wrong: "true",
    },
    Mutant {
        name: "unroll starts each state of a cycle from the first",
        file: "optimize/unroll/cycles.rs",
        right: "before.get(incoming_from(phi, original))",
        wrong: "incoming_from(phi, entry)",
    },
    Mutant {
        name: "recompute-indices is off by one",
        file: "optimize/recomputing.rs",
        right: "Copies(operands.collect()).instruction(b, value)",
        wrong: "b.add(Copies(operands.collect()).instruction(b, value), value.ty().constant(1))",
    },
    Mutant {
        name: "load-fields-early reads into the next element",
        file: "optimize/elements.rs",
        right: "end <= slice.readable_size",
        wrong: "end <= 2 * slice.readable_size",
    },
    Mutant {
        name: "the precondition does not ask for the rows that it takes for aligned",
        file: "optimize/precondition/alignment.rs",
        right: "Alignments { parameters: lengths, ..Alignments::default() }",
        wrong: "Alignments::default()",
    },
    Mutant {
        name: "lift-checks fails for an arm that is not taken",
        file: "optimize/checks/lifting.rs",
        right: "guards.iter().copied().chain([(check.condition, !check.expected)])",
        wrong: "guards[..0].iter().copied().chain([(check.condition, !check.expected)])",
    },
    Mutant {
        name: "default-to-last-arm gives each arm the next case",
        file: "optimize/defaults.rs",
        right: "switch.case_value(index)",
        wrong: "switch.case_value(index + 1)",
    },
    Mutant {
        name: "thaw loses the parts of a pair",
        file: "optimize/idioms/freezes.rs",
        right: "b.freeze(b.extract(whole.operand(0), index))",
        wrong: "user.ty().constant(0)",
    },
    Mutant {
        name: "a counter is taken to end a trip early",
        file: "analysis/ranges.rs",
        right: "Interval::new(start.low, end.high - 1)",
        wrong: "Interval::new(start.low, (end.high - 1).max(start.low + 1) - 1)",
    },
    Mutant {
        name: "the precondition takes a fact for one that says more",
        file: "analysis/symbolic/prover.rs",
        right: "self.is_never_negative(&rest)",
        wrong: "self.is_never_negative(&rest.plus(1))",
    },
    Mutant {
        name: "precondition ends a `zip` with its longer side",
        file: "optimize/precondition/countdown.rs",
        right: "b.math(\"llvm.umin\", &[least, next])",
        wrong: "b.math(\"llvm.umax\", &[least, next])",
    },
    Mutant {
        name: "shorten-fills forgets the size of a read",
        file: "analysis/symbolic/mod.rs",
        right: "room.minus(&offset).offset(-bytes)",
        wrong: "room.minus(&offset)",
    },
    Mutant {
        name: "shifted-lengths takes the start for the length",
        file: "optimize/subslices.rs",
        right: "factor == low",
        wrong: "true",
    },
    Mutant {
        name: "flatten-ladders forgets the branches before the last",
        file: "ptx/ladders.rs",
        right: "format!(\"or.pred \\t{test}, {test}, {has_left};{jump}\")",
        wrong: "jump.clone()",
    },
    Mutant {
        name: "drop-unread-values takes a read to end where it starts",
        file: "optimize/fills/pushed.rs",
        right: "bytes + size",
        wrong: "bytes",
    },
    Mutant {
        name: "drop-unread-values keeps nothing below a constant",
        file: "optimize/fills/pushed.rs",
        right: "reach.clamp(0, size.into())",
        wrong: "0",
    },
];

pub(super) fn run() -> Result<Tally> {
    let (driver, mut faults) = (build()?, Vec::new());
    for &(pass, profile) in CURES {
        let mut rig = Rig::new()?;
        rig.skip_passes.push(pass.to_owned());
        faults.push((format!("{pass} is off"), rig, profile));
    }
    for mutant in MUTANTS {
        let mut rig = Rig::new()?;
        rig.mutant = Some((driver.clone(), [VARIABLE, mutant.name]));
        faults.push((mutant.name.to_owned(), rig, "release"));
    }
    let mut tally = Tally::default();
    for ((name, ..), seed) in
        faults.iter().zip(parallel(&faults, |(_, rig, profile)| first_failure(rig, profile)))
    {
        match seed? {
            Some(seed) => {
                println!("found by kernel {seed}: {name}");
                tally.passed += 1;
            }
            None => {
                println!("NOT FOUND by {} kernels: {name}", MOST_BATCHES * BATCH);
                tally.failed += 1;
            }
        }
    }
    Ok(tally)
}

/// The seed of the first kernel that fails here, and not with the compiler as it is.
fn first_failure(rig: &Rig, profile: &str) -> Result<Option<u64>> {
    let profile = PROFILES.iter().find(|it| it.name == profile).ok_or("no such profile")?;
    for first in (0..MOST_BATCHES).map(|batch| batch * BATCH) {
        let verdicts = rig.check(profile, &kernels(first..first + BATCH))?;
        if let Some((seed, _)) = (first..).zip(verdicts).find(|(_, verdict)| verdict.is_err()) {
            return match Rig::new()?.check(profile, &kernels(seed..seed + 1))?.remove(0) {
                Ok(_) => Ok(Some(seed)),
                Err(difference) => Err(format!("kernel {seed} fails anyway: {difference}").into()),
            };
        }
    }
    Ok(None)
}

/// Builds the compiler with the mutants, from a copy of the workspace.
fn build() -> Result<PathBuf> {
    let copy = scratch("fuzz/mutants")?;
    let sources = source_files()?;
    // A module that has become a folder must not also stay a file.
    for file in files(&copy.join("crates"), &["rs"]) {
        if !sources.iter().any(|it| copy.join(it) == file) {
            std::fs::remove_file(file)?;
        }
    }
    for file in &sources {
        let Ok(mut text) = read(&root().join(file)) else { continue };
        let is_in = |it: &&Mutant| {
            ["crates/nvvm-ir/src", "crates/nvvm-sys/src"]
                .iter()
                .any(|dir| *file == Path::new(dir).join(it.file))
        };
        for Mutant { name, right, wrong, .. } in MUTANTS.iter().filter(is_in) {
            if text.matches(right).count() != 1 {
                return Err(format!("`{right}` no longer stands once in {}", file.display()).into());
            }
            let choice = format!(
                "(if std::env::var({VARIABLE:?}).is_ok_and(|it| it == {name:?}) {{ {wrong} }} else {{ {right} }})"
            );
            text = text.replace(right, &choice);
        }
        // An equal file keeps its time, so that cargo does not build it again.
        if read(&copy.join(file)).ok().as_ref() != Some(&text) {
            std::fs::create_dir_all(copy.join(file).parent().unwrap_or(&copy))?;
            write(&copy.join(file), &text)?;
        }
    }
    let mut cargo = cargo();
    cargo
        .current_dir(&copy)
        .env("RUSTFLAGS", "--cap-lints=allow")
        .env("CARGO_TARGET_DIR", copy.join("target"));
    execute(cargo.args(["build", "--quiet", "--bin=nvvm-rustc", "--package=rustc_codegen_nvvm"]))?;
    Ok(copy.join("target/debug/nvvm-rustc"))
}
