//! Panics that a GPU survives.
//!
//! A trap ruins the context, and a new one takes as long as thousands of launches. So here a thread that has reported
//! its panic exits instead, and the report is read after every launch.

use cuda_launch::{Buffer, Module, Result};
use nvvm_fuzz_oracle::Panic;

/// The runtime's flag that some thread has panicked.
const CLAIMED: &str = "nvvm_rt$kernel$PANICKED";
/// The number of the thread that formats a message, in a module with code for that.
const FORMATTING: &str = "nvvm_rt$__nvvm_default_panic_impl$FORMATTING";
/// The size of the kernel ABI's panic report, and where its message starts.
const REPORT_BYTES: usize = 4096;
const MESSAGE: usize = 512;

/// The same code, in which a panic ends only its thread, and the host can clear the runtime's flags.
pub fn survive_panics(ptx: &str) -> String {
    let edit = |line: &str| match line.trim() {
        "trap;" => "exit;\n".to_owned(),
        // The threads that panic later would wait for the first one's trap.
        code if code.starts_with("mov.b32 %tries,") => "mov.b32 %tries, 1;\n".to_owned(),
        code if code.starts_with(".global") && (code.contains(CLAIMED) || code.contains(FORMATTING)) => {
            format!(".visible {code}\n")
        }
        _ => format!("{line}\n"),
    };
    ptx.lines().map(edit).collect()
}

pub(crate) struct Report(Buffer<u8>);

impl Report {
    /// Has a module report its panics here.
    pub(crate) fn attach(module: &Module) -> Result<Self> {
        let report = module.device().zeros::<u8>(REPORT_BYTES)?;
        // SAFETY: the kernel ABI makes this static a pointer to that many bytes.
        unsafe { module.write_static("RUST_PANIC_REPORT", report.as_ptr()) }?;
        Ok(Self(report))
    }

    /// The block, the thread and the panic that the last launch reported.
    pub(crate) fn take(&mut self, module: &Module) -> Result<Option<(u32, u32, Panic)>> {
        let bytes = self.0.to_vec()?;
        let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        if word(0) == 0 {
            return Ok(None);
        }
        // SAFETY: the flag is a `static mut` of this type.
        unsafe { module.write_static(CLAIMED, 0u32) }?;
        // SAFETY: so is this one, where there is one.
        let _ = unsafe { module.write_static(FORMATTING, 0u64) };
        *self = Self::attach(module)?;
        let message = String::from_utf8_lossy(&bytes[MESSAGE..][..word(10) as usize]).into_owned();
        Ok(Some((word(3), word(6), Panic { line: word(1), column: word(2), message })))
    }
}
