//! Output and panics in a kernel, through the CUDA driver's `vprintf` and `__assertfail`.

use core::arch::nvptx as cuda;
use core::fmt;
use core::sync::atomic::{AtomicU32, Ordering, fence};

use crate::brief::rolled;
use crate::{MESSAGE, place};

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

/// A panic, for a host that wants it as a value. A failed launch leaves only mapped host memory readable.
#[repr(C)]
pub struct Report {
    /// Set to 1 once the rest is complete.
    state: u32,
    line: u32,
    column: u32,
    block: [u32; 3],
    thread: [u32; 3],
    file_length: u32,
    message_length: u32,
    file: [u8; 468],
    message: [u8; 3584],
}

/// Where the host wants a panic reported. While it is null, the driver prints the panic instead.
#[unsafe(no_mangle)]
static mut RUST_PANIC_REPORT: *mut Report = core::ptr::null_mut();

/// Copies as much as fits, and returns how much that is.
#[inline(always)]
unsafe fn copy<const N: usize>(from: *const u8, length: u32, to: *mut [u8; N]) -> u32 {
    let length = length.min(N as u32);
    for index in 0..length {
        rolled!();
        unsafe {
            to.cast::<u8>().add(index as usize).write_volatile(from.add(index as usize).read_volatile())
        };
    }
    length
}

#[unsafe(no_mangle)]
#[inline(never)]
fn __nvvm_kernel_fail(length: u32) -> ! {
    let message = (&raw const MESSAGE).cast();
    // SAFETY: the strings end with a zero, and a host that sets the pointer gives it a whole `Report`.
    unsafe {
        let report = RUST_PANIC_REPORT;
        if report.is_null() {
            __assertfail(
                message,
                place().file_as_c_str().as_ptr().cast(),
                place().line(),
                c"panic".as_ptr().cast(),
                1,
            );
        } else {
            (*report).message_length = copy(message, length, &raw mut (*report).message);
            let file = place().file();
            (*report).file_length = copy(file.as_ptr(), file.len() as u32, &raw mut (*report).file);
            ((*report).line, (*report).column) = (place().line(), place().column());
            (*report).block = [cuda::_block_idx_x(), cuda::_block_idx_y(), cuda::_block_idx_z()];
            fence(Ordering::SeqCst);
            (*report).thread = [cuda::_thread_idx_x(), cuda::_thread_idx_y(), cuda::_thread_idx_z()];
            fence(Ordering::SeqCst);
            (&raw mut (*report).state).write_volatile(1);
            fence(Ordering::SeqCst);
        }
    }
    core::intrinsics::abort()
}
