//! Float intrinsics as instructions, older intrinsics or libdevice calls.

use super::pure_asm;
use crate::Config;
use crate::intrinsics::{self, libdevice};
use crate::llvm::{Builder, FloatCmp, IntCmp, Module, Opcode, Type, TypeKind, Value};

/// The value of `call`, which calls `llvm.{name}`, or `None` if libnvvm has it or we do not.
pub(super) fn expand(
    module: &Module,
    config: &Config,
    b: &Builder,
    name: &str,
    call: Value,
) -> Option<Value> {
    let args = call.args();
    let (x, ty) = (args[0], args[0].ty());
    if !matches!(ty.kind(), TypeKind::Half | TypeKind::Float | TypeKind::Double) {
        return None;
    }
    let is_half = ty.kind() == TypeKind::Half;
    Some(match name {
        "fabs" if is_half || !feeds_arithmetic(call) => b.reinterpret(magnitude(b, x), ty),
        "copysign" => b.reinterpret(b.or(magnitude(b, x), b.and(bits_of(b, args[1]), sign_bit(ty))), ty),
        "fptosi.sat" | "fptoui.sat" => saturate(b, x, call.ty(), name == "fptosi.sat"),
        "is.fpclass" => classify(b, x, args[1].as_uint()?),
        "roundeven" | "nearbyint" => b.math("llvm.rint", &args),
        "minimumnum" => b.math("llvm.minnum", &args),
        "maximumnum" => b.math("llvm.maxnum", &args),
        "fmuladd" => b.binary(Opcode::FAdd, b.binary(Opcode::FMul, x, args[1]), args[2]),
        "canonicalize" => b.binary(Opcode::FMul, x, ty.real(1.0)),
        "minimum" | "maximum" if ty == Type::f32() && config.at_least(80) => {
            extreme(b, &format!("{}.NaN", &name[..3]), &args)
        }
        "minimum" | "maximum" if ty == Type::f32() => {
            b.select(b.fcmp(FloatCmp::Uno, x, args[1]), ty.real(f64::NAN), extreme(b, &name[..3], &args))
        }
        "minimum" | "maximum" => {
            let (y, is_min) = (args[1], name == "minimum");
            // Equal operands differ at most in the sign of zero.
            let tie = b.binary(if is_min { Opcode::Or } else { Opcode::And }, bits_of(b, x), bits_of(b, y));
            let better = b.select(b.fcmp(if is_min { FloatCmp::Olt } else { FloatCmp::Ogt }, x, y), x, y);
            let ordered = b.select(b.fcmp(FloatCmp::Oeq, x, y), b.reinterpret(tie, ty), better);
            b.select(b.fcmp(FloatCmp::Uno, x, y), ty.real(f64::NAN), ordered)
        }
        "sqrt" if config.fast_sqrt && ty == Type::f32() => {
            intrinsics::call(module, b, "sqrt.approx.f", &args)
        }
        "sqrt" | "floor" | "ceil" | "trunc" | "rint" | "minnum" | "maxnum" if is_half => {
            in_f32(b, &args, |args| b.math(&format!("llvm.{name}"), args))
        }
        "minnum" | "maxnum" if config.at_least(100) => extreme(b, &name[..3], &args),
        // libnvvm's own `round` sends ties to even, and it crashes on most of the others.
        _ => call_libdevice(b, libdevice::for_intrinsic(name)?, &args)?,
    })
}

/// Calls the form of libdevice's `f64` function `name` that suits the first argument.
pub(super) fn call_libdevice(b: &Builder, name: &str, args: &[Value]) -> Option<Value> {
    let call = |suffix: &str, args: &[Value]| {
        b.call_named(&format!("{}{name}{suffix}", libdevice::PREFIX), args[0].ty(), args)
    };
    match args[0].ty().kind() {
        TypeKind::Half => Some(in_f32(b, args, |args| call("f", args))),
        TypeKind::Float => Some(call("f", args)),
        TypeKind::Double => Some(call("", args)),
        _ => None,
    }
}

/// Every step of this is exact. The general remainder is a loop.
pub(super) fn remainder_by_power(b: &Builder, dividend: Value, power: Value) -> Value {
    let inverse = b.binary(Opcode::FDiv, power.ty().real(1.0), power);
    let whole = b.math("llvm.trunc", &[b.binary(Opcode::FMul, dividend, inverse)]);
    let rest = b.binary(Opcode::FSub, dividend, b.binary(Opcode::FMul, whole, power));
    b.math("llvm.copysign", &[rest, dividend])
}

/// `min` or `max` as assembly. The newer compiler gives the result the sign of an operand that may be NaN.
pub(super) fn extreme(b: &Builder, which: &str, args: &[Value]) -> Value {
    let ty = args[0].ty();
    let constraints = if ty == Type::f32() { "=f,f,f" } else { "=d,d,d" };
    pure_asm(b, ty, &format!("{which}.f{} $0, $1, $2;", ty.bits()), constraints, args)
}

fn in_f32(b: &Builder, args: &[Value], compute: impl FnOnce(&[Value]) -> Value) -> Value {
    let widen = |&arg: &Value| if arg.ty().is_int() { arg } else { b.cast(Opcode::FpExt, arg, Type::f32()) };
    b.cast(Opcode::FpTrunc, compute(&args.iter().map(widen).collect::<Vec<_>>()), Type::f16())
}

/// Rust's negation changes only the sign bit, even of a NaN, which PTX's `neg` and `abs` do not promise. They
/// cost nothing in front of arithmetic, where a NaN's bits are unspecified anyway.
pub(super) fn negate(config: &Config, b: &Builder, negation: Value) -> Value {
    let (x, ty) = (negation.operand(0), negation.ty());
    if ty.kind() == TypeKind::Vector || feeds_arithmetic(negation) {
        b.binary(Opcode::FSub, ty.real(-0.0), x)
    } else if config.at_least(100) {
        // The newer compiler would turn the `xor` back into `neg`.
        let (bits, class) = (ty.bits(), ["h", "r", "l"][ty.bits().ilog2() as usize - 4]);
        let (text, operands) = (format!("xor.b{bits} $0, $1, $2;"), [bits_of(b, x), sign_bit(ty)]);
        b.reinterpret(
            b.asm(Type::int(bits), &text, &format!("={class},{class},{class}"), false, &operands),
            ty,
        )
    } else {
        b.reinterpret(b.xor(bits_of(b, x), sign_bit(ty)), ty)
    }
}

fn feeds_arithmetic(value: Value) -> bool {
    value.users().all(|user| match user.opcode() {
        Some(Opcode::Call) => user.called_function().map(Value::name).is_some_and(|name| {
            (name.starts_with("llvm.") || name.starts_with(libdevice::PREFIX))
                && !["copysign", "fpclass", "signbit", "_as_"]
                    .iter()
                    .any(|reads_bits| name.contains(reads_bits))
        }),
        Some(opcode) => {
            opcode.is_binary() || opcode == Opcode::FCmp || (opcode.is_cast() && opcode != Opcode::BitCast)
        }
        None => false,
    })
}

fn bits_of(b: &Builder, x: Value) -> Value {
    b.reinterpret(x, Type::int(x.ty().bits()))
}

fn sign_bit(float: Type) -> Value {
    Type::int(float.bits()).constant(1 << (float.bits() - 1))
}

fn magnitude(b: &Builder, x: Value) -> Value {
    b.and(bits_of(b, x), b.not(sign_bit(x.ty())))
}

/// Rust's `as`: NaN is 0 and the rest clamps.
fn saturate(b: &Builder, x: Value, to: Type, signed: bool) -> Value {
    let x = if x.ty().kind() == TypeKind::Half { b.cast(Opcode::FpExt, x, Type::f32()) } else { x };
    let (from, bits) = (x.ty(), to.bits());
    let max = u128::MAX >> (128 - bits) >> u32::from(signed);
    let min = if signed { !max } else { 0 };
    let clamped = if bits <= 64 {
        // PTX's conversion clamps to the width of its result.
        let native = Type::int(if bits <= 32 { 32 } else { 64 });
        let text =
            format!("cvt.rzi.{}{}.f{} $0, $1;", if signed { 's' } else { 'u' }, native.bits(), from.bits());
        let constraints =
            format!("={},{}", if bits <= 32 { 'r' } else { 'l' }, if from.bits() == 32 { 'f' } else { 'd' });
        // A maximum makes 0 of a NaN in one instruction, where a select of 64 bits takes three.
        let has_no_nan = !signed && bits > 32;
        let x = if has_no_nan { extreme(b, "max", &[x, from.real(0.0)]) } else { x };
        let mut value = pure_asm(b, native, &text, &constraints, &[x]);
        if bits < native.bits() {
            value = b.math(if signed { "llvm.smin" } else { "llvm.umin" }, &[value, native.constant(max)]);
            if signed {
                value = b.math("llvm.smax", &[value, native.constant(min)]);
            }
        }
        // Only the conversion between 32 bits is documented to give 0 for NaN.
        if has_no_nan || (from.bits() == 32 && bits <= 32) {
            return b.resize(value, to, false);
        }
        b.resize(value, to, false)
    } else {
        let limit = 2f64.powi(bits as i32 - i32::from(signed));
        let wide = b.cast(if signed { Opcode::FpToSi } else { Opcode::FpToUi }, x, Type::int(128));
        let too_low = b.fcmp(FloatCmp::Ole, x, from.real(if signed { -limit } else { 0.0 }));
        let value = b.select(too_low, to.constant(min), b.resize(wide, to, false));
        b.select(b.fcmp(FloatCmp::Oge, x, from.real(limit)), to.constant(max), value)
    };
    b.select(b.fcmp(FloatCmp::Uno, x, x), to.zero(), clamped)
}

/// `llvm.is.fpclass`. Each bit of `mask` names a class, and each class is one range of bit patterns.
fn classify(b: &Builder, x: Value, mask: u128) -> Value {
    let ty = Type::int(x.ty().bits());
    let mantissa = match ty.bits() {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let (sign, normal) = (1u128 << (ty.bits() - 1), 1u128 << mantissa);
    let infinity = sign - normal;
    let quiet = infinity + normal / 2;
    let within = |value, start, end: u128| {
        b.icmp(IntCmp::Ult, b.sub(value, ty.constant(start)), ty.constant(end - start))
    };
    let (bits, magnitude) = (bits_of(b, x), magnitude(b, x));
    let mut tests = Vec::new();
    for (bit, start, end) in [(0, infinity + 1, quiet), (1, quiet, sign)] {
        tests.extend((mask >> bit & 1 == 1).then(|| within(magnitude, start, end)));
    }
    for (step, (start, end)) in
        [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)].into_iter().enumerate()
    {
        tests.extend(match (mask >> (5 - step) & 1 == 1, mask >> (6 + step) & 1 == 1) {
            (true, true) => Some(within(magnitude, start, end)),
            (true, false) => Some(within(bits, sign + start, sign + end)),
            (false, true) => Some(within(bits, start, end)),
            (false, false) => None,
        });
    }
    tests.into_iter().reduce(|any, test| b.or(any, test)).unwrap_or(Value::bool(false))
}
