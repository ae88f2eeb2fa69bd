//! Output and panics in a kernel, through the CUDA driver's `vprintf` and `__assertfail`.

use core::arch::asm;
use core::fmt;
use core::sync::atomic::{AtomicU32, Ordering};

use crate::brief::rolled;
use crate::{MESSAGE, place};

unsafe extern "C" {
    fn vprintf(format: *const u8, arguments: *const u8) -> i32;
    fn __assertfail(message: *const u8, file: *const u8, line: u32, function: *const u8, char_size: usize);
}

/// Text up to this long is printed at once, so that the lines of different threads do not mix. It is on the
/// stack, of which a host that sets no limit gives 1 KiB.
const LINE_BYTES: usize = 256;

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

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) {
        // `vprintf` cannot print a zero byte.
        for &byte in bytes.iter().filter(|&&byte| byte != 0) {
            rolled!();
            if self.length == LINE_BYTES - 1 {
                self.flush();
            }
            self.bytes[self.length % LINE_BYTES] = byte;
            self.length += 1;
        }
    }
}

impl fmt::Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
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

#[unsafe(no_mangle)]
#[inline(never)]
fn __nvvm_kernel_write(_: u32, bytes: &[u8]) {
    let mut line = Line { bytes: [0; LINE_BYTES], length: 0 };
    line.push(bytes);
    line.flush();
}

#[unsafe(no_mangle)]
fn __nvvm_kernel_exit(_: i32) -> ! {
    panic!("`process::exit` was called in a kernel")
}

static mut PANICKED: u32 = 0;

/// Long enough for the first thread's report to stop the launch: some tens of milliseconds.
const PATIENCE: u32 = 100_000;

/// Other threads wait, since leaving at once would release the barriers that wait for them. The wait has an end, because
/// the code that formats the first thread's message may never return.
#[unsafe(no_mangle)]
fn __nvvm_kernel_claim() {
    // SAFETY: the flag is only ever accessed atomically.
    unsafe {
        asm!(
            r#"{{
            .reg .pred %p;
            .reg .b32 %taken, %tries;
            mov.b32 %tries, {PATIENCE};
        $again:
            .pragma "nounroll";
            sub.u32 %tries, %tries, 1;
            atom.exch.b32 %taken, [{flag}], 1;
            setp.eq.u32 %p, %taken, 0;
            @%p bra $first;
            setp.ne.u32 %p, %tries, 0;
            @%p bra $again;
            trap;
        $first:
            }}"#,
            flag = in(reg64) &raw mut PANICKED,
            PATIENCE = const PATIENCE,
        );
    }
}

/// A panic, for a host that wants it as a value. A failed launch leaves only mapped host memory readable.
#[repr(C)]
pub struct Report {
    /// Set to 1 once the rest is complete. Until then it is 0, or [`ALSO_PRINT`].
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

/// The host wants the driver to print the panic too, since the wait that fails may be some other library's.
const ALSO_PRINT: u32 = 2;

/// Where the host wants a panic reported. While it is null, the driver prints the panic instead.
#[unsafe(no_mangle)]
static mut RUST_PANIC_REPORT: *mut Report = core::ptr::null_mut();

/// Copies as much as fits, and returns how much that is.
#[inline(always)]
unsafe fn copy<const N: usize>(from: *const u8, length: u32, to: *mut [u8; N]) -> u32 {
    let length = length.min(N as u32);
    // SAFETY: the caller passes `length` readable bytes and a writable array, which `length` now fits.
    unsafe {
        asm!(
            r#"{{
            .reg .pred %p;
            .reg .b32 %byte;
            .reg .b64 %address;
        $again:
            .pragma "nounroll";
            setp.eq.u32 %p, {left}, 0;
            @%p bra $done;
            sub.u32 {left}, {left}, 1;
            mad.wide.u32 %address, {left}, 1, {from};
            ld.volatile.u8 %byte, [%address];
            mad.wide.u32 %address, {left}, 1, {to};
            st.volatile.u8 [%address], %byte;
            bra $again;
        $done:
            }}"#,
            from = in(reg64) from,
            to = in(reg64) to,
            left = inout(reg32) length => _,
        );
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
        if !report.is_null() {
            (*report).message_length = copy(message, length, &raw mut (*report).message);
            let file = place().file();
            (*report).file_length = copy(file.as_ptr(), file.len() as u32, &raw mut (*report).file);
            ((*report).line, (*report).column) = (place().line(), place().column());
            // Read through intrinsics, the indices would share registers with the kernel's, and keep those alive.
            asm!(
                r#"{{
                .reg .b32 %index;
                mov.u32 %index, %ctaid.x; st.u32 [{block}], %index;
                mov.u32 %index, %ctaid.y; st.u32 [{block}+4], %index;
                mov.u32 %index, %ctaid.z; st.u32 [{block}+8], %index;
                mov.u32 %index, %tid.x; st.u32 [{thread}], %index;
                mov.u32 %index, %tid.y; st.u32 [{thread}+4], %index;
                mov.u32 %index, %tid.z; st.u32 [{thread}+8], %index;
                }}"#,
                block = in(reg64) &raw mut (*report).block,
                thread = in(reg64) &raw mut (*report).thread,
            );
            let state = AtomicU32::from_ptr(&raw mut (*report).state);
            let asked = state.as_ptr().read_volatile();
            // The second's barrier sends the first on its way before the trap. A fence here would keep ptxas from making a
            // reduction of any unused atomic in the kernel, since the two could form an acquire.
            state.store(1, Ordering::Release);
            state.store(1, Ordering::Release);
            if asked != ALSO_PRINT {
                core::intrinsics::abort()
            }
        }
        __assertfail(
            message,
            place().file_as_c_str().as_ptr().cast(),
            place().line(),
            c"panic".as_ptr().cast(),
            1,
        );
    }
    core::intrinsics::abort()
}
