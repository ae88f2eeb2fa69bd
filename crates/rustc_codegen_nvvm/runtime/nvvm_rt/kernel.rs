//! Output and panics in a kernel, through the CUDA driver's `vprintf` and `__assertfail`.

use core::fmt;
use core::panic::Location;
use core::sync::atomic::{AtomicU32, Ordering};

use crate::brief::rolled;
use crate::MESSAGE;

unsafe extern "C" {
    fn vprintf(format: *const u8, arguments: *const u8) -> i32;
    fn __assertfail(message: *const u8, file: *const u8, line: u32, function: *const u8, char_size: usize);
}

/// Text up to this long is printed at once, so that the lines of different threads do not mix.
const LINE_BYTES: usize = 512;

struct Line {
    bytes: [u8; LINE_BYTES],
    length: usize,
}

impl Line {
    fn flush(&mut self) {
        self.bytes[self.length % LINE_BYTES] = 0;
        self.length = 0;
        // SAFETY: the one argument is a string, which now ends with a zero. The text is never the format.
        unsafe { vprintf(c"%s".as_ptr().cast(), [self.bytes.as_ptr()].as_ptr().cast()) };
    }
}

impl fmt::Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // `vprintf` cannot print a zero byte.
        for byte in text.bytes().filter(|&byte| byte != 0) {
            rolled!();
            if self.length == LINE_BYTES - 1 {
                self.flush();
            }
            self.bytes[self.length % LINE_BYTES] = byte;
            self.length += 1;
        }
        Ok(())
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
fn __nvvm_kernel_print(_: u32, text: fmt::Arguments<'_>) {
    let mut line = Line { bytes: [0; LINE_BYTES], length: 0 };
    let _ = fmt::write(&mut line, text);
    line.flush();
}

static PANICKED: AtomicU32 = AtomicU32::new(0);

/// Long enough for the first thread's report to stop the launch: some tens of milliseconds.
const PATIENCE: u32 = 100_000;

#[unsafe(no_mangle)]
fn __nvvm_kernel_claim() {
    if PANICKED.swap(1, Ordering::Relaxed) != 0 {
        // Leaving at once would release the barriers that wait for this thread.
        for _ in 0..PATIENCE {
            rolled!();
            PANICKED.swap(1, Ordering::Relaxed);
        }
        // The first panic has not been reported, so it is this thread's own: formatting its message panicked.
        core::intrinsics::abort();
    }
}

#[unsafe(no_mangle)]
fn __nvvm_kernel_fail(_: usize, at: &Location<'_>) -> ! {
    // SAFETY: all three strings end with a zero.
    unsafe { __assertfail((&raw const MESSAGE).cast(), at.file_as_c_str().as_ptr().cast(), at.line(), c"panic".as_ptr().cast(), 1) };
    core::intrinsics::abort()
}
