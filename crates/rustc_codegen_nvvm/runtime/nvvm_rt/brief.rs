//! Panics without formatting code. Each `__nvvm_brief_` function takes the place of one of core's, and has its
//! signature, with the location that `#[track_caller]` adds.

use core::arch::asm;
use core::fmt::{Arguments, Debug};
use core::panic::Location;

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

/// Reports `text`, in which the bytes 1 and 2 stand for the two numbers.
#[cold]
#[inline(never)]
fn __nvvm_report(text: &str, first: usize, second: usize, at: At) -> ! {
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
            sub.u32 %at, %byte, 1;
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
unsafe fn __nvvm_report_template(mut template: *const u8, at: At) -> ! {
    let mut message = Message::claim(at);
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

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic_fmt(text: Arguments<'_>, at: At) -> ! {
    match text.as_str() {
        Some(literal) => __nvvm_report(literal, 1, 2, at),
        // SAFETY: in the one Rust version that we build, `Arguments` starts with its template.
        None => unsafe {
            __nvvm_report_template(core::mem::transmute::<Arguments<'_>, [*const u8; 2]>(text)[0], at)
        },
    }
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic_nounwind_fmt(text: Arguments<'_>, _: bool, at: At) -> ! {
    __nvvm_brief_panicking_panic_fmt(text, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic(text: &'static str, at: At) -> ! {
    __nvvm_report(text, 1, 2, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_panic_bounds_check(index: usize, length: usize, at: At) -> ! {
    __nvvm_report("index out of bounds: the len is \x02 but the index is \x01", index, length, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_panicking_assert_failed_inner(
    kind: u8,
    _: &dyn Debug,
    _: &dyn Debug,
    _: Option<Arguments<'_>>,
    at: At,
) -> ! {
    let text = match kind {
        0 => "assertion `left == right` failed",
        1 => "assertion `left != right` failed",
        _ => "assertion `left matches right` failed",
    };
    __nvvm_report(text, 1, 2, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_index_slice_index_fail(start: usize, end: usize, length: usize, at: At) -> ! {
    __nvvm_report_range(start, end, length, at)
}

#[cold]
#[inline(never)]
fn __nvvm_report_range(start: usize, end: usize, length: usize, at: At) -> ! {
    let (text, first, second) = if start > length {
        ("range start index \x01 out of range for slice of length \x02", start, length)
    } else if start > end && end <= length {
        ("slice index starts at \x01 but ends at \x02", start, end)
    } else {
        ("range end index \x01 out of range for slice of length \x02", end, length)
    };
    __nvvm_report(text, first, second, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_copy_from_slice_impl_len_mismatch_fail(to: usize, from: usize, at: At) -> ! {
    let text = "copy_from_slice: source slice length (\x01) does not match destination slice length (\x02)";
    __nvvm_report(text, from, to, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_option_expect_failed(text: &str, at: At) -> ! {
    __nvvm_report(text, 1, 2, at)
}

#[unsafe(no_mangle)]
fn __nvvm_brief_result_unwrap_failed(text: &str, _: &dyn Debug, at: At) -> ! {
    __nvvm_report(text, 1, 2, at)
}
