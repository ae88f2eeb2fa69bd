//! Instructions that LLVM 7 lacks or that libnvvm gets wrong.

use super::{floats, pure_asm};
use crate::Config;
use crate::intrinsics::libdevice;
use crate::llvm::{Builder, IntCmp, Opcode, Type, TypeKind, Value, ValueKind};

pub(crate) fn rewrite(function: Value, config: &Config) {
    for instruction in function.instructions().collect::<Vec<_>>() {
        if let Some(replacement) = replacement(instruction, config) {
            instruction.replace_with(replacement);
        }
    }
}

fn replacement(instruction: Value, config: &Config) -> Option<Value> {
    let (opcode, ty) = (instruction.opcode()?, instruction.ty());
    let (builder, operand) = (|| Builder::before(instruction), |index| instruction.operand(index));
    let wide = Type::int(128);
    // Between 64 and 128 bits, division and float conversion crash libnvvm.
    let is_awkward = |ty: Type| ty.is_int() && (65..128).contains(&ty.bits());
    Some(match opcode {
        Opcode::Freeze if operand(0).kind() == ValueKind::Undef => ty.zero(),
        // The newer compiler, for compute_100 on, both reads `freeze` and relies on it.
        Opcode::Freeze if !config.at_least(100) => operand(0),
        // libnvvm steps an address through a loop, and folds constants into it, only if the index is signed as in C.
        Opcode::ZExt
            if instruction.extends_positive()
                && operand(0).ty() == Type::int(32)
                && !meets_unsigned(instruction) =>
        {
            builder().cast(Opcode::SExt, operand(0), ty)
        }
        // An address takes one instruction with a product, and three with these shifts. libnvvm would bring them back.
        Opcode::AShr if config.optimize && ty == Type::int(64) => {
            let (whole, factor, b) = scaled_low_half(instruction).map(|it| (it.0, it.1, builder()))?;
            let half = pure_asm(&b, Type::int(32), "cvt.u32.u64 $0, $1;", "=r,l", &[whole]);
            b.mul(b.cast(Opcode::SExt, half, ty), Value::u64(factor))
        }
        Opcode::FNeg => floats::negate(config, &builder(), instruction),
        Opcode::FRem if is_whole_power_of_two(operand(1)) => {
            floats::remainder_by_power(&builder(), operand(0), operand(1))
        }
        // libnvvm's own `frem` divides, rounds and subtracts, which is inexact.
        Opcode::FRem => floats::call_libdevice(&builder(), "fmod", &[operand(0), operand(1)])?,
        Opcode::Call if config.at_least(100) => {
            let which = match instruction.called_function()?.name().strip_prefix(libdevice::PREFIX)? {
                "fmin" | "fminf" => "min",
                "fmax" | "fmaxf" => "max",
                _ => return None,
            };
            let args = instruction.args();
            let fits =
                [Type::f32(), Type::f64()].contains(&ty) && args.iter().map(|arg| arg.ty()).eq([ty; 2]);
            fits.then(|| floats::extreme(&builder(), which, &args))?
        }
        _ if opcode.is_division() && is_awkward(ty) => {
            let (b, signed) = (builder(), matches!(opcode, Opcode::SDiv | Opcode::SRem));
            let result = b.binary(opcode, widen(&b, operand(0), signed), widen(&b, operand(1), signed));
            b.resize(result, ty, false)
        }
        Opcode::UiToFp | Opcode::SiToFp if operand(0).ty().bits() > 64 => {
            let to_half = ty.kind() == TypeKind::Half;
            if !is_awkward(operand(0).ty()) && !to_half {
                return None;
            }
            let b = builder();
            let integer = widen(&b, operand(0), opcode == Opcode::SiToFp);
            b.cast(Opcode::FpTrunc, b.cast(opcode, integer, if to_half { Type::f64() } else { ty }), ty)
        }
        Opcode::FpToUi | Opcode::FpToSi if is_awkward(ty) => {
            let b = builder();
            b.resize(b.cast(opcode, operand(0), wide), ty, false)
        }
        // A variable lane crashes libnvvm 13.0.
        Opcode::ExtractElement if !operand(1).is_constant() => {
            let b = builder();
            (0..).zip(b.unpack(operand(0))).fold(ty.zero(), |others, (index, lane)| {
                b.select(b.icmp(IntCmp::Eq, operand(1), operand(1).ty().constant(index)), lane, others)
            })
        }
        _ => return None,
    })
}

/// Extends an integer to 128 bits so that libnvvm's optimiser cannot narrow it again.
fn widen(b: &Builder, value: Value, signed: bool) -> Value {
    let (wide, word) = (Type::int(128), Type::int(64));
    let value = b.resize(value, wide, signed);
    let high = b.asm(
        word,
        "mov.b64 $0, $1;",
        "=l,l",
        false,
        &[b.resize(b.lshr(value, wide.constant(64)), word, false)],
    );
    b.or(b.shl(b.resize(high, wide, false), wide.constant(64)), b.and(value, wide.constant(u64::MAX.into())))
}

/// Whether a float is one of the constants 1, 2, 4 and so on, up to 2^31.
fn is_whole_power_of_two(value: Value) -> bool {
    [Type::f32(), Type::f64()].contains(&value.ty())
        && (0..32).any(|power| value == value.ty().real(2f64.powi(power)))
}

/// Whether a word is multiplied by one that has no sign. One instruction does that only for two words of a kind.
fn meets_unsigned(word: Value) -> bool {
    let is_unsigned = |it: Value| it.is_instruction() && it.is(Opcode::ZExt) && !it.extends_positive();
    word.users().any(|user| user.is(Opcode::Mul) && user.operands().any(is_unsigned))
}

/// The number whose low half two shifts extend with its sign, and the factor that they give it.
fn scaled_low_half(shift: Value) -> Option<(Value, u64)> {
    let raised = Some(shift.operand(0)).filter(|it| it.is_instruction() && it.is(Opcode::Shl))?;
    let count = shift.operand(1).as_uint().filter(|&it| (1..32).contains(&it))?;
    (raised.operand(1).as_uint() == Some(32)).then(|| (raised.operand(0), 1 << (32 - count)))
}
