//! Operands: local names and constants.

use super::types::{PointerTo, Ty};
use super::{Printer, join};
use crate::llvm::{Opcode, Type, TypeKind, Value, ValueKind};

impl Printer<'_> {
    /// An operand with its type in front.
    pub(super) fn typed(&self, value: Value) -> String {
        format!("{} {}", Ty(value.ty()), self.value(value))
    }

    pub(super) fn value(&self, value: Value) -> String {
        let ty = value.ty();
        match value.kind() {
            ValueKind::Int => value.as_int().map_or_else(|| value.decimal(), |number| number.to_string()),
            ValueKind::Float => float(ty, value.float_bits().expect("a float constant has bits") as u64),
            ValueKind::Zero if ty.is_ptr() => "null".to_owned(),
            ValueKind::Zero => "zeroinitializer".to_owned(),
            ValueKind::Undef => "undef".to_owned(),
            ValueKind::Function => {
                format!("bitcast ({}* {} to i8*)", Ty(value.value_type()), self.symbols[&value])
            }
            ValueKind::Global => {
                format!(
                    "bitcast ({} {} to {})",
                    PointerTo(&self.contents[&value], ty),
                    self.symbols[&value],
                    Ty(ty)
                )
            }
            ValueKind::Aggregate => {
                let members =
                    join((0..ty.count()).filter_map(|index| Some(self.typed(value.member(index)?))));
                match ty.kind() {
                    TypeKind::Array => format!("[{members}]"),
                    TypeKind::Vector => format!("<{members}>"),
                    _ if ty.is_packed() => format!("<{{ {members} }}>"),
                    _ => format!("{{ {members} }}"),
                }
            }
            ValueKind::Expr => self.expression(value),
            _ => format!("%v{}", self.locals[&value]),
        }
    }

    fn expression(&self, value: Value) -> String {
        let opcode = value.opcode().expect("an expression has an opcode");
        let first = self.typed(value.operand(0));
        if opcode == Opcode::Gep {
            self.constant_address(value)
        } else if opcode.is_cast() {
            format!("{} ({first} to {})", opcode.keyword(), Ty(value.ty()))
        } else {
            format!("{} ({})", opcode.keyword(), join(value.operands().map(|operand| self.typed(operand))))
        }
    }

    /// A constant `getelementptr`. An index may be no number, but an expression such as the distance of two addresses.
    fn constant_address(&self, gep: Value) -> String {
        let (pointer, mut address) = (Ty(gep.ty()), self.value(gep.operand(0)));
        let (mut ty, mut offset) = (gep.gep_type().array(0), 0u64);
        for index in gep.operands().skip(1) {
            let number = index.as_int().map(|number| number as u64);
            offset = offset.wrapping_add(number.map_or(0, |number| self.module.offset_of(ty, number)));
            ty = ty.member(number.unwrap_or(0));
            if number.is_none() {
                let element = format!("[{} x i8]", self.module.size_of(ty));
                let (to, index) = (PointerTo(&element, gep.ty()), self.typed(index));
                let moved =
                    format!("getelementptr ({element}, {to} bitcast ({pointer} {address} to {to}), {index})");
                address = format!("bitcast ({to} {moved} to {pointer})");
            }
        }
        format!("getelementptr (i8, {pointer} {address}, i64 {})", offset as i64)
    }
}

/// LLVM spells an `f32` as the `f64` of the same value. A NaN's payload is moved by hand, to keep it exact.
fn float(ty: Type, bits: u64) -> String {
    match ty.kind() {
        TypeKind::Half => format!("0xH{bits:04X}"),
        TypeKind::Float => {
            let value = f32::from_bits(bits as u32);
            let nan = (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29;
            format!("0x{:016X}", if value.is_nan() { nan } else { f64::from(value).to_bits() })
        }
        _ => format!("0x{bits:016X}"),
    }
}
