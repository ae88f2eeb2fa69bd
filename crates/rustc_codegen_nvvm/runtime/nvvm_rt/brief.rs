//! Panics without formatting code. Each `__nvvm_brief_` function takes the place of one of core's, and has its
//! signature, with the location that `#[track_caller]` adds.

use core::arch::asm;
use core::fmt::{Arguments, Debug};
use core::panic::Location;
use core::panicking::AssertKind::{Eq, Match, Ne};

use crate::{LONGEST_MESSAGE, MESSAGE, Message};

type At = &'static Location<'static>;

/// Keeps a loop rolled: this code is in every module, and its size is compile time.
macro_rules! rolled {
    () => {{
        unsafe extern "C" {
            #[link_name = "llvm.rust.unroll"]
            safe fn unroll(count: u32);
        }
        unroll(1)
    }};
}
pub(crate) use rolled;

static mut NUMBERS: [usize; 2] = [0; 2];

/// Reports `text`, in which the bytes 0xfe and 0xff, which UTF-8 never holds, stand for the two numbers.
#[cold]
#[inline(never)]
fn __nvvm_report(text: &[u8], first: usize, second: usize, at: At) -> ! {
    Message::claim(at);
    let (numbers, length) = ((&raw mut NUMBERS).cast::<usize>(), text.len() as u32);
    let written;
    // SAFETY: only this thread is here, `left` bytes of the text are left, and no store is past `LAST`.
    unsafe {
        numbers.write_volatile(first);
        numbers.add(1).write_volatile(second);
        asm!(
            r#"{{
            .reg .pred %p;
            .reg .b32 %byte, %at;
            .reg .b64 %number, %tenth, %address;
            mov.b32 {length}, 0;
        $next_byte:
            .pragma "nounroll";
            setp.eq.u32 %p, {left}, 0;
            @%p bra $done;
            ld.volatile.u8 %byte, [{text}];
            add.u64 {text}, {text}, 1;
            sub.u32 {left}, {left}, 1;
            sub.u32 %at, %byte, 0xfe;
            setp.lt.u32 %p, %at, 2;
            @%p bra $placeholder;
            mad.wide.u32 %address, {length}, 1, {message};
            st.volatile.u8 [%address], %byte;
            add.u32 {length}, {length}, 1;
            bra $clamp;
        $placeholder:
            mad.wide.u32 %address, %at, 8, {numbers};
            ld.volatile.u64 %number, [%address];
            mov.b64 %tenth, %number;
        $count_digit:
            .pragma "nounroll";
            add.u32 {length}, {length}, 1;
            mul.hi.u64 %tenth, %tenth, {EIGHT_TENTHS};
            shr.u64 %tenth, %tenth, 3;
            setp.ne.u64 %p, %tenth, 0;
            @%p bra $count_digit;
            mov.b32 %at, {length};
        $write_digit:
            .pragma "nounroll";
            mul.hi.u64 %tenth, %number, {EIGHT_TENTHS};
            shr.u64 %tenth, %tenth, 3;
            mad.lo.s64 %number, %tenth, -10, %number;
            sub.u32 %at, %at, 1;
            min.u32 %byte, %at, {LAST};
            mad.wide.u32 %address, %byte, 1, {message};
            cvt.u32.u64 %byte, %number;
            add.u32 %byte, %byte, 48;
            st.volatile.u8 [%address], %byte;
            mov.b64 %number, %tenth;
            setp.ne.u64 %p, %number, 0;
            @%p bra $write_digit;
        $clamp:
            min.u32 {length}, {length}, {LAST};
            bra $next_byte;
        $done:
            }}"#,
            text = inout(reg64) text.as_ptr() => _,
            left = inout(reg32) length => _,
            numbers = in(reg64) numbers,
            message = in(reg64) &raw mut MESSAGE,
            length = out(reg32) written,
            EIGHT_TENTHS = const (u64::MAX / 5 * 4 + 1) as i64,
            LAST = const LONGEST_MESSAGE,
        );
    }
    Message(written).fail()
}

/// Reports the literal parts of a format string, in the encoding of `core::fmt::Arguments`.
#[cold]
#[inline(never)]
unsafe fn __nvvm_report_template(template: *const u8, at: At) -> ! {
    // SAFETY: the caller passes a template.
    unsafe { finish_with_template(Message::claim(at), template) }
}

#[inline(always)]
unsafe fn finish_with_template(mut message: Message, mut template: *const u8) -> ! {
    let mut literal = 0;
    // SAFETY: the caller passes a template, which ends with a 0 where a part would start.
    unsafe {
        loop {
            rolled!();
            let byte = *template;
            template = template.add(1);
            match byte {
                _ if literal > 0 => {
                    message.push(byte);
                    literal -= 1;
                }
                0 => message.fail(),
                1..0x80 => literal = u32::from(byte),
                0x80 => {
                    literal = u32::from(*template) | u32::from(*template.add(1)) << 8;
                    template = template.add(2);
                }
                // A placeholder. Its low bits say which of four fields, of 4, 2, 2 and 2 bytes, follow.
                _ => {
                    message.push(b'{');
                    message.push(b'}');
                    template = template.add(2 * ((byte & 15).count_ones() + u32::from(byte & 1)) as usize);
                }
            }
        }
    }
}

/// The template of a text that is not one literal.
#[inline(always)]
fn template_of(text: Arguments<'_>) -> *const u8 {
    // SAFETY: `Arguments` starts with its template, as the backend's `frontend/library.rs` checks.
    unsafe { core::mem::transmute::<Arguments<'_>, [*const u8; 2]>(text)[0] }
}

/// Reports a failed comparison, and then the user's words: a literal, or else a template.
#[cold]
#[inline(never)]
unsafe fn __nvvm_report_assertion(failure: &str, literal: &str, template: *const u8, at: At) -> ! {
    let mut message = Message::claim(at);
    let mut push_all = |text: &str| {
        for byte in text.bytes() {
            rolled!();
            message.push(byte);
        }
    };
    push_all(failure);
    push_all(": ");
    push_all(literal);
    // SAFETY: the caller passes a template.
    unsafe { finish_with_template(message, template) }
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic_fmt(text: Arguments<'_>, at: At) -> ! {
    match text.as_str() {
        Some(literal) => __nvvm_report(literal.as_bytes(), 1, 2, at),
        // SAFETY: this text has a template.
        None => unsafe { __nvvm_report_template(template_of(text), at) },
    }
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic_nounwind_fmt(text: Arguments<'_>, _: bool, at: At) -> ! {
    __nvvm_brief_panicking_panic_fmt(text, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic(text: &'static str, at: At) -> ! {
    __nvvm_report(text.as_bytes(), 1, 2, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic_bounds_check(index: usize, length: usize, at: At) -> ! {
    __nvvm_report(b"index out of bounds: the len is \xff but the index is \xfe", index, length, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_assert_failed_inner(
    kind: u8,
    _: &dyn Debug,
    _: &dyn Debug,
    words: Option<Arguments<'_>>,
    at: At,
) -> ! {
    const { assert!(matches!([Eq as u8, Ne as u8, Match as u8], [0, 1, 2])) };
    let text = match kind {
        0 => "assertion `left == right` failed",
        1 => "assertion `left != right` failed",
        _ => "assertion `left matches right` failed",
    };
    let Some(words) = words else { __nvvm_report(text.as_bytes(), 1, 2, at) };
    let (literal, template) = match words.as_str() {
        Some(literal) => (literal, c"".as_ptr().cast()),
        None => ("", template_of(words)),
    };
    // SAFETY: a lone 0 is an empty template.
    unsafe { __nvvm_report_assertion(text, literal, template, at) }
}

#[unsafe(no_mangle)]
fn __nvvm_brief_index_slice_index_fail(start: usize, end: usize, length: usize, at: At) -> ! {
    __nvvm_report_range(start, end, length, at)
}

#[cold]
#[inline(never)]
fn __nvvm_report_range(start: usize, end: usize, length: usize, at: At) -> ! {
    let (text, first, second): (&[u8], _, _) = if start > length {
        (b"range start index \xfe out of range for slice of length \xff", start, length)
    } else if start > end && end <= length {
        (b"slice index starts at \xfe but ends at \xff", start, end)
    } else {
        (b"range end index \xfe out of range for slice of length \xff", end, length)
    };
    __nvvm_report(text, first, second, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_str_slice_error_fail(text: &str, start: usize, end: usize, at: At) -> ! {
    __nvvm_report_text_range(text, start, end, at)
}

#[cold]
#[inline(never)]
fn __nvvm_report_text_range(text: &str, start: usize, end: usize, at: At) -> ! {
    let (message, first, second): (&[u8], _, _) = if start > text.len() {
        (b"start byte index \xfe is out of bounds of a string of length \xff", start, text.len())
    } else if end <= text.len() && start > end {
        (b"begin > end (\xfe > \xff) when slicing a string", start, end)
    } else if end <= text.len() && !text.is_char_boundary(start) {
        (b"start byte index \xfe is not a char boundary", start, 0)
    } else if end <= text.len() && !text.is_char_boundary(end) {
        (b"end byte index \xfe is not a char boundary", end, 0)
    } else {
        (b"end byte index \xfe is out of bounds of a string of length \xff", end, text.len())
    };
    __nvvm_report(message, first, second, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_copy_from_slice_impl_len_mismatch_fail(to: usize, from: usize, at: At) -> ! {
    let text = b"copy_from_slice: source slice length (\xfe) does not match destination slice length (\xff)";
    __nvvm_report(text, from, to, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_option_expect_failed(text: &str, at: At) -> ! {
    __nvvm_report(text.as_bytes(), 1, 2, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_result_unwrap_failed(text: &str, _: &dyn Debug, at: At) -> ! {
    __nvvm_report(text.as_bytes(), 1, 2, at)
}
