//! Float arithmetic, comparisons and conversions. `f128`, which arrives as `i128`, and conversions of 128-bit
//! integers are done in software by `compiler_builtins`.

use nvvm_ir::llvm::{FloatCmp, IntCmp, Opcode, Type, Value};

use super::Bx;

/// The letters by which the soft-float routines name a float type.
fn mode(float: Type) -> &'static str {
    match float.bits() {
        16 => "hf",
        32 => "sf",
        64 => "df",
        _ => "tf",
    }
}

impl Bx<'_, '_> {
    pub(in crate::lower) fn float_binary(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        match opcode {
            Opcode::FRem if a.ty().is_int() => self.call_library("fmodf128", &[a, b]),
            _ if a.ty().is_int() => self.call_library(&format!("__{}tf3", &opcode.keyword()[1..]), &[a, b]),
            _ => {
                if opcode == Opcode::FRem {
                    self.require_libdevice("%");
                }
                self.ll.binary(opcode, a, b)
            }
        }
    }

    pub(in crate::lower) fn float_negate(&self, x: Value) -> Value {
        if x.ty().is_int() { self.ll.xor(x, x.ty().constant(1 << 127)) } else { self.ll.fneg(x) }
    }

    pub(in crate::lower) fn float_compare(&self, predicate: FloatCmp, a: Value, b: Value) -> Value {
        if !a.ty().is_int() {
            return self.ll.fcmp(predicate, a, b);
        }
        // Each routine's result compares with zero as its operands do, and falsely if either is NaN.
        let (routine, test) = match predicate {
            FloatCmp::Oeq => ("__eqtf2", IntCmp::Eq),
            FloatCmp::Une => ("__netf2", IntCmp::Ne),
            FloatCmp::Olt => ("__lttf2", IntCmp::Slt),
            FloatCmp::Ole => ("__letf2", IntCmp::Sle),
            FloatCmp::Ogt => ("__gttf2", IntCmp::Sgt),
            FloatCmp::Oge => ("__getf2", IntCmp::Sge),
            _ => unreachable!("Rust has no `{predicate:?}` comparison"),
        };
        let order = self.call_library(routine, &[a, b]);
        self.ll.icmp(test, order, order.ty().zero())
    }

    pub(in crate::lower) fn float_resize(&self, x: Value, to: Type) -> Value {
        let widens = to.bits() > x.ty().bits();
        if x.ty() != to && (x.ty().is_int() || to.is_int()) {
            let verb = if widens { "extend" } else { "trunc" };
            // An `f16` is passed as its bits.
            let argument = if x.ty() == Type::f16() { self.ll.reinterpret(x, Type::int(16)) } else { x };
            let result = self.call_library(&format!("__{verb}{}{}2", mode(x.ty()), mode(to)), &[argument]);
            return self.ll.reinterpret(result, to);
        }
        self.ll.cast(if widens { Opcode::FpExt } else { Opcode::FpTrunc }, x, to)
    }

    pub(in crate::lower) fn int_to_float(&self, x: Value, to: Type, signed: bool) -> Value {
        if x.ty().bits() < 128 && !to.is_int() {
            return self.ll.cast(if signed { Opcode::SiToFp } else { Opcode::UiToFp }, x, to);
        }
        // An integer that `f32` must round is infinite as an `f16`, so rounding twice does no harm.
        let through = if to == Type::f16() { Type::f32() } else { to };
        let routine = format!("__float{}ti{}", if signed { "" } else { "un" }, mode(through));
        self.float_resize(self.call_library(&routine, &[self.ll.resize(x, Type::int(128), signed)]), to)
    }

    pub(in crate::lower) fn float_to_int(&self, x: Value, to: Type, signed: bool, saturate: bool) -> Value {
        if to.bits() < 128 && !x.ty().is_int() {
            let opcode = if signed { Opcode::FpToSi } else { Opcode::FpToUi };
            return match saturate {
                true => self.ll.intrinsic(&format!("llvm.{}.sat", opcode.keyword()), &[to, x.ty()], &[x]),
                false => self.ll.cast(opcode, x, to),
            };
        }
        // These routines saturate, and give 0 for NaN.
        let x = if x.ty() == Type::f16() { self.float_resize(x, Type::f32()) } else { x };
        let mut wide =
            self.call_library(&format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(x.ty())), &[x]);
        let max = u128::MAX >> (128 - to.bits()) >> u32::from(signed);
        wide = self.ll.math(if signed { "llvm.smin" } else { "llvm.umin" }, &[wide, wide.ty().constant(max)]);
        if signed {
            wide = self.ll.math("llvm.smax", &[wide, wide.ty().constant(!max)]);
        }
        self.ll.resize(wide, to, false)
    }
}
