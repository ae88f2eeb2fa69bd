//! Has the driver assemble a kernel again if it takes just a few registers too many for a step of occupancy, or more
//! predicates than the assembler can place.
//!
//! How many a kernel takes is known only once the GPU's own assembler has run, and that takes little note of how near it has
//! come to a step. A few registers less cost it next to nothing.

use std::collections::HashSet;
use std::ffi::CString;

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUfunction_attribute};
use nvvm_options::{FAST_ENTRY, KERNEL_NEEDS};
use ptx_syntax::{Item, Lexer, Token};

use crate::Result;
use crate::gpu::Gpu;

/// The most registers with which 64K of them hold 64, 48, 40, 36, 32, 28, 24, 20 and 16 warps.
const STEPS: [i32; 9] = [32, 40, 48, 56, 64, 72, 80, 96, 128];
/// The registers that a kernel may be asked to give up, and the bytes that it may spill for that.
const MOST_GIVEN_UP: i32 = 4;
const MOST_SPILLED: i32 = 16;
/// Longer PTX takes too long to be assembled twice.
const LONGEST: usize = 1 << 20;
/// The driver's default level.
const FULL_OPTIMISATION: usize = 4;
/// What the assembler may say of a function with some hundred conditions live at once, though not at level 1.
const OUT_OF_PREDICATES: &str = "Register allocation failed with register count of '7'";

/// Loads an image. If it is PTX of ours, that may be with a cap on some kernels' registers.
pub(crate) fn load(gpu: &Gpu, image: &[u8]) -> Result<sys::CUmodule> {
    let first = match gpu.load(image, FULL_OPTIMISATION) {
        Err(error) if error.to_string().contains(OUT_OF_PREDICATES) => return gpu.load(image, 1),
        first => Trial(gpu, first?),
    };
    let ptx = str::from_utf8(image).ok().filter(|it| it.len() <= LONGEST).unwrap_or_default();
    let best = with_caps(
        ptx,
        first,
        |ptx| Some(Trial(gpu, gpu.load(ptx.as_bytes(), FULL_OPTIMISATION).ok()?)),
        Trial::usage,
    );
    Ok(std::mem::ManuallyDrop::new(best).1)
}

/// A module that nothing has used.
struct Trial<'a>(&'a Gpu, sys::CUmodule);

#[derive(Clone, Copy)]
struct Usage {
    registers: i32,
    local_bytes: i32,
}

impl Trial<'_> {
    fn usage(&self, entry: &str) -> Option<Usage> {
        let name = CString::new(entry).ok()?;
        // SAFETY: the module is loaded.
        let ask = || unsafe {
            let function = result::module::get_function(self.1, name)?;
            let attribute = |which| result::function::get_function_attribute(function, which);
            Ok(Usage {
                registers: attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
                local_bytes: attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            })
        };
        self.0.attempt("ask for a kernel's registers", ask).ok()
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        // SAFETY: it has no kernel to launch.
        drop(self.0.attempt("unload", || unsafe { result::module::unload(self.1) }));
    }
}

/// The module to keep. The `first` would do, so no failure here is an error.
fn with_caps<M>(
    ptx: &str,
    first: M,
    mut load: impl FnMut(&str) -> Option<M>,
    usage: impl Fn(&M, &str) -> Option<Usage>,
) -> M {
    let cap = |(name, place)| {
        let taken = usage(&first, name)?;
        let step = STEPS.into_iter().find(|step| (1..=MOST_GIVEN_UP).contains(&(taken.registers - step)))?;
        Some((name, place, Usage { registers: step, local_bytes: taken.local_bytes + MOST_SPILLED }))
    };
    let mut caps: Vec<_> = uncapped_entries(ptx).filter_map(cap).collect();
    // Each entry is assembled alone, so a second round without those that spill is the last.
    for _ in 0..2 {
        let edits =
            caps.iter().map(|&(_, place, most)| (place..place, format!(".maxnreg {} ", most.registers)));
        let Some(capped) = (!caps.is_empty()).then(|| load(&ptx_syntax::replace(ptx, edits))).flatten()
        else {
            break;
        };
        let tried = caps.len();
        caps.retain(|(name, _, most)| {
            usage(&capped, name).is_some_and(|it| it.local_bytes <= most.local_bytes)
        });
        if caps.len() == tried {
            return capped;
        }
    }
    first
}

/// For each Rust kernel that sets no limit itself, the entry that launches are meant to use, and where its body starts.
fn uncapped_entries(ptx: &str) -> impl Iterator<Item = (&str, usize)> {
    let items = Vec::from_iter(ptx_syntax::items(ptx));
    let names: HashSet<_> = items.iter().filter_map(Item::name).collect();
    // A cap would put `setmaxnreg` into effect, with too few registers to share out.
    let may_cap = names.contains(KERNEL_NEEDS) && !ptx.contains("setmaxnreg");
    items.into_iter().filter_map(move |item| {
        let name = item.function().filter(|it| it.is_kernel && it.body.is_some())?.name;
        let is_wanted = may_cap && !names.contains(&*format!("{name}{FAST_ENTRY}"));
        let is_decisive = |token: &Token<'_>| {
            matches!(token, Token::Mark(b'{') | Token::Directive("maxnreg" | "minnctapersm"))
        };
        let (span, token) = Lexer::new(&ptx[item.span.clone()]).tokens().find(|it| is_decisive(&it.1))?;
        (is_wanted && token == Token::Mark(b'{')).then_some((name, item.span.start + span.start))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texts that are assembled after the first, and the one that is kept. An entry's name ends in its registers, and
    /// one that starts with `heavy` spills under a cap.
    fn outcome(ptx: &str) -> (usize, String) {
        let mut loads = 0;
        let usage = |text: &String, name: &str| {
            let is_capped = text.contains(&format!("{name}() .maxnreg"));
            let registers = name.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok()?;
            Some(Usage {
                registers,
                local_bytes: if is_capped && name.starts_with("heavy") { 24 } else { 0 },
            })
        };
        let load = |text: &str| {
            loads += 1;
            Some(text.to_owned())
        };
        let kept = with_caps(ptx, ptx.to_owned(), load, usage);
        (loads, kept)
    }

    fn module(entries: &[&str]) -> String {
        let entries: String = entries.iter().map(|it| format!(".visible .entry {it} {{ ret; }}\n")).collect();
        format!(".visible .global .b8 {KERNEL_NEEDS}[1];\n{entries}")
    }

    #[test]
    fn only_an_entry_just_past_a_step_is_capped() {
        let given = module(&[
            "k32()",
            "k36()",
            "k37()",
            "k66()",
            "k66$fast()",
            "k41() .maxnreg 41",
            "k42() .minnctapersm 2",
        ]);
        let wanted =
            given.replace("k36() ", "k36() .maxnreg 32 ").replace("$fast() ", "$fast() .maxnreg 64 ");
        assert_eq!(outcome(&given), (1, wanted));
    }

    #[test]
    fn an_entry_that_would_spill_keeps_its_registers() {
        let both = module(&["heavy33()", "k49()"]);
        assert_eq!(outcome(&both), (2, both.replace("k49() ", "k49() .maxnreg 48 ")));
        assert_eq!(outcome(&module(&["heavy33()"])), (1, module(&["heavy33()"])));
    }

    #[test]
    fn other_modules_are_assembled_once() {
        for ptx in [
            ".visible .entry k33() { ret; }",
            &module(&["k40()"]),
            &module(&["k33()"]).replace("ret;", "setmaxnreg.inc.sync.aligned.u32 232;"),
        ] {
            assert_eq!(outcome(ptx), (0, ptx.to_owned()));
        }
    }
}
