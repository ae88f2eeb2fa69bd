//! Intrinsics on one integer or float, which also serve the lanes of a SIMD vector.

use nvvm_ir::intrinsics::libdevice;
use nvvm_ir::llvm::{Opcode, Type, Value};

use crate::lower::Bx;

impl Bx<'_, '_> {
    /// The value of the intrinsic `name`, or `None` if it is not one of these. A bit count has its operand's type.
    pub(super) fn scalar(&self, name: &str, args: &[Value], is_signed: bool) -> Option<Value> {
        let (ll, x, ty) = (&self.ll, args[0], args[0].ty());
        if let Some(base) = name.strip_suffix(&format!("f{}", ty.bits())) {
            return self.float_function(base.trim_end_matches('_'), args);
        }
        if !ty.is_int() {
            return None;
        }
        let count = |index: usize| ll.resize(args[index], ty, false);
        Some(match name {
            "ctpop" | "bitreverse" => ll.math(&format!("llvm.{name}"), args),
            "ctlz" | "cttz" | "ctlz_nonzero" | "cttz_nonzero" => {
                ll.math(&format!("llvm.{}", &name[..4]), &[x, Value::bool(name.len() > 4)])
            }
            "bswap" if ty.bits() == 8 => x,
            "bswap" => ll.math("llvm.bswap", args),
            "saturating_add" | "saturating_sub" => {
                ll.math(&format!("llvm.{}{}.sat", if is_signed { 's' } else { 'u' }, &name[11..]), args)
            }
            "rotate_left" => ll.math("llvm.fshl", &[x, x, count(1)]),
            "rotate_right" => ll.math("llvm.fshr", &[x, x, count(1)]),
            "unchecked_funnel_shl" => ll.math("llvm.fshl", &[x, args[1], count(2)]),
            "unchecked_funnel_shr" => ll.math("llvm.fshr", &[x, args[1], count(2)]),
            _ => return None,
        })
    }

    /// The float intrinsic whose name, without its type, is `name`.
    pub(super) fn float_function(&self, name: &str, args: &[Value]) -> Option<Value> {
        let (ll, ty) = (&self.ll, args[0].ty());
        let name = match name {
            "round_ties_even" => "roundeven",
            "minnum" => "minimumnum",
            "maxnum" => "maximumnum",
            "fmuladd" => {
                return Some(self.float_binary(
                    Opcode::FAdd,
                    self.float_binary(Opcode::FMul, args[0], args[1]),
                    args[2],
                ));
            }
            "sqrt" | "fma" | "fabs" | "copysign" | "floor" | "ceil" | "trunc" | "minimum" | "maximum" => name,
            _ => libdevice::for_intrinsic(name)?,
        };
        if ty.is_int() {
            return self.f128_function(name, args);
        }
        if libdevice::for_intrinsic(name).is_some() {
            self.require_libdevice(name);
        }
        let types = if name == "powi" { &[ty, Type::int(32)][..] } else { &[ty] };
        Some(ll.intrinsic(&format!("llvm.{name}"), types, args))
    }

    fn f128_function(&self, name: &str, args: &[Value]) -> Option<Value> {
        let routine = match name {
            "powi" => "__powitf2".to_owned(),
            "minimumnum" => "fminf128".to_owned(),
            "maximumnum" => "fmaxf128".to_owned(),
            "minimum" | "maximum" => format!("f{name}f128"),
            _ => format!("{name}f128"),
        };
        self.symbols.weak(&routine).map(|_| self.call_library(&routine, args))
    }
}
