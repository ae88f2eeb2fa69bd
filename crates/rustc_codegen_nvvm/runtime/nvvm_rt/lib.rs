//! What every device module needs: panics, a heap and output. The backend finds these functions by their symbols,
//! under the rules at the top of its `lower/functions.rs`.

#![no_std]
#![feature(allocator_internals, asm_experimental_arch, core_intrinsics, link_llvm_intrinsics, stdarch_nvptx)]
#![default_lib_allocator]

mod brief;
mod heap;
mod kernel;
pub mod program;

use core::fmt;
use core::panic::{Location, PanicInfo};

pub use heap::Malloc;

// Each of these is in `kernel` and in `program`.
unsafe extern "Rust" {
    safe fn __nvvm_sink_print(stream: u32, text: fmt::Arguments<'_>);
    /// Returns only in the first thread to panic, which may then use [`Message`].
    safe fn __nvvm_sink_claim();
    safe fn __nvvm_sink_fail(length: usize, at: &Location<'_>) -> !;
}

unsafe extern "C" {
    #[link_name = "llvm.nvvm.exit"]
    safe fn exit_thread() -> !;
}

/// Writes to the host's standard output.
#[inline]
pub fn print(text: fmt::Arguments<'_>) {
    __nvvm_sink_print(1, text);
}

/// Writes to the host's standard error in a program. A kernel has only standard output.
#[inline]
pub fn eprint(text: fmt::Arguments<'_>) {
    __nvvm_sink_print(2, text);
}

/// A longer panic message is cut.
const MESSAGE_BYTES: usize = 1024;

/// The panic message, followed by zeros. It is not on the stack, so that a kernel that can panic needs none.
static mut MESSAGE: [u8; MESSAGE_BYTES] = [0; MESSAGE_BYTES];

/// The length of what has been written to [`MESSAGE`].
struct Message(usize);

impl Message {
    #[inline(always)]
    fn claim() -> Self {
        __nvvm_sink_claim();
        Self(0)
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        // SAFETY: the index is in range, and only the thread that claimed the message is here.
        unsafe { MESSAGE[self.0 % MESSAGE_BYTES] = byte };
        self.0 = (self.0 + 1).min(MESSAGE_BYTES - 2);
    }

    #[inline(always)]
    fn fail(self, at: &Location<'_>) -> ! {
        __nvvm_sink_fail(self.0, at)
    }
}

impl fmt::Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.push(byte));
        Ok(())
    }
}

#[unsafe(no_mangle)]
fn __nvvm_default_panic_impl(info: &PanicInfo<'_>) -> ! {
    let mut message = Message::claim();
    let _ = fmt::write(&mut message, format_args!("{}", info.message()));
    message.fail(info.location().unwrap_or(Location::caller()))
}
