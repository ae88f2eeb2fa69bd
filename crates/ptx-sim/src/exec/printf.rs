//! `vprintf`. As the driver does, it fetches the values and lets the host's C library format each.

use std::ffi::CString;

use super::spaces::Spaces;
use crate::error::{FaultKind, Outcome, trouble};
use crate::program::Access;

/// The most that a width, a precision or a string may be.
const MOST: usize = 1 << 24;

enum Value {
    Integer(u64),
    Float(f64),
    Text(CString),
}

/// Formats one value by `specification`, whose conversion suits it and whose numbers are at most [`MOST`].
fn convert(specification: &CString, value: &Value, output: &mut Vec<u8>) {
    let print = |buffer: &mut [u8]| {
        let (to, room, format) = (buffer.as_mut_ptr().cast(), buffer.len(), specification.as_ptr());
        // SAFETY: `room` is the buffer's size, and the format takes one argument, of the type passed.
        let written = unsafe {
            match value {
                Value::Integer(value) => libc::snprintf(to, room, format, *value),
                Value::Float(value) => libc::snprintf(to, room, format, *value),
                Value::Text(text) => libc::snprintf(to, room, format, text.as_ptr()),
            }
        };
        usize::try_from(written).unwrap_or(0)
    };
    let (start, len) = (output.len(), print(&mut []));
    output.resize(start + len + 1, 0);
    print(&mut output[start..]);
    output.pop();
}

/// Appends the formatted text to `output`, and returns the number of values used.
pub(super) fn format(
    spaces: &mut Spaces<'_>,
    format: u64,
    values: u64,
    output: &mut Vec<u8>,
    pc: u32,
) -> Outcome<u64> {
    let format = spaces.string(format, MOST, pc)?;
    let (mut rest, mut offset, mut used) = (&format[..], 0u64, 0);
    let mut fetch = |spaces: &mut Spaces<'_>, size: u8| {
        (offset, used) = (offset.next_multiple_of(size.into()) + u64::from(size), used + 1);
        spaces.load(Access::generic(size), values.wrapping_add(offset - u64::from(size)), pc)
    };
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        output.extend_from_slice(&rest[..start]);
        rest = &rest[start + 1..];
        let mut take = |allowed: &[u8]| {
            let (taken, after) = rest.split_at(rest.iter().take_while(|byte| allowed.contains(byte)).count());
            rest = after;
            String::from_utf8_lossy(taken).into_owned()
        };
        let mut specification = format!("%{}", take(b"-+ #0"));
        let mut number = |text: String| match text.as_str() {
            "*" => fetch(spaces, 4).map(|value| Some(i64::from(value as i32))),
            digits => Ok(digits.parse().ok()),
        };
        let width = number(take(b"*0123456789"))?;
        let precision =
            if take(b".").is_empty() { None } else { Some(number(take(b"*0123456789"))?.unwrap_or(0)) };
        let precision = precision.filter(|&precision| precision >= 0);
        if width.into_iter().chain(precision).any(|number| number.unsigned_abs() > MOST as u64) {
            return Err(trouble(
                FaultKind::Illegal,
                format!("a width or precision in `vprintf` is above {MOST}"),
            ));
        }
        specification.extend(width.map(|width| width.to_string()));
        specification.extend(precision.map(|precision| format!(".{precision}")));
        let length = take(b"hlzjt");
        let Some((&conversion, after)) = rest.split_first() else { break };
        rest = after;
        let value = match conversion {
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if length.is_empty() || length.starts_with('h') => {
                specification.push_str(if length == "h" || length == "hh" { &length } else { "" });
                Value::Integer(fetch(spaces, 4)?)
            }
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => {
                specification.push_str("ll");
                Value::Integer(fetch(spaces, 8)?)
            }
            b'c' => Value::Integer(fetch(spaces, 4)?),
            b'p' => Value::Integer(fetch(spaces, 8)?),
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                Value::Float(f64::from_bits(fetch(spaces, 8)?))
            }
            b's' => {
                let text = match fetch(spaces, 8)? {
                    0 => b"(null)".to_vec(),
                    address => spaces.string(address, precision.map_or(MOST, |most| most as usize), pc)?,
                };
                Value::Text(CString::new(text).expect("a string ends before its NUL"))
            }
            _ => {
                output.push(conversion);
                continue;
            }
        };
        specification.push(conversion.into());
        convert(&CString::new(specification).expect("it is made of printable characters"), &value, output);
    }
    output.extend_from_slice(rest);
    Ok(used)
}
