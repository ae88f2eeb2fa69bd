//! Cheaper forms of two operations on numbers that are known to be small, as those of a tile and its halo are.
//!
//! LLVM divides such a number in 8 or 16 bits, where a GPU must mask each result. And `saturating_sub` takes a comparison
//! and a select, where a signed maximum is one instruction with the subtraction from sm_90 on.

use crate::analysis::{Flow, Ranges, intrinsic_name};
use crate::llvm::{Builder, Opcode, Type, Value};

pub(crate) fn simplify(function: Value) {
    let is_division =
        |it: Value| (it.is(Opcode::UDiv) || it.is(Opcode::URem)) && it.ty().is_int() && it.ty().bits() <= 16;
    let is_difference =
        |it: Value| it.ty() == Type::int(32) && intrinsic_name(it).is_some_and(|name| name == "usub.sat");
    if !function.instructions().any(|it| is_division(it) || is_difference(it)) {
        return;
    }
    let flow = Flow::of(function);
    let Some(ranges) = Ranges::of(&flow) else { return };
    let instructions = || flow.order.iter().flat_map(|block| block.instructions());
    let is_small =
        |user: Value, index| ranges.at(user.operand(index), user.block()).is_some_and(|it| it.fits(31));
    let differences: Vec<_> =
        instructions().filter(|&it| is_difference(it) && is_small(it, 0) && is_small(it, 1)).collect();
    let divisions: Vec<_> =
        instructions().filter(|&it| is_division(it)).filter_map(|it| Division::of(&ranges, it)).collect();
    divisions.into_iter().for_each(Division::multiply);
    for difference in differences {
        let b = Builder::before(difference);
        let signed = b.sub(difference.operand(0), difference.operand(1)).no_wrap(false, true);
        difference.replace_with(b.math("llvm.smax", &[signed, Value::u32(0)]));
    }
}

/// A quotient or a remainder by a constant, where the quotient is `dividend * factor >> shift` in 32 bits.
struct Division {
    instruction: Value,
    /// Whether the dividend is a truncation that loses nothing.
    is_truncated: bool,
    factor: u32,
    shift: u32,
}

impl Division {
    fn of(ranges: &Ranges<'_>, instruction: Value) -> Option<Self> {
        let (dividend, divisor) = (instruction.operand(0), instruction.operand(1).as_uint()? as u64);
        let greatest = ranges.at(dividend, instruction.block())?.high;
        let fits = |wide: Value| ranges.at(wide, instruction.block()).is_some_and(|it| it.high <= greatest);
        let is_truncated = dividend.is_instruction()
            && dividend.is(Opcode::Trunc)
            && dividend.operand(0).ty().bits() <= 64
            && fits(dividend.operand(0));
        let (factor, shift) = reciprocal(divisor, greatest)?;
        Some(Self { instruction, is_truncated, factor, shift })
    }

    fn multiply(self) {
        let Self { instruction, is_truncated, factor, shift } = self;
        let (b, word, dividend) = (Builder::before(instruction), Type::int(32), instruction.operand(0));
        let dividend = b.resize(if is_truncated { dividend.operand(0) } else { dividend }, word, false);
        let quotient = b.lshr(b.mul(dividend, Value::u32(factor)), Value::u32(shift));
        let result = match instruction.is(Opcode::UDiv) {
            true => quotient,
            false => b.sub(dividend, b.mul(quotient, b.resize(instruction.operand(1), word, false))),
        };
        for extension in instruction.users().filter(|it| it.is(Opcode::ZExt)).collect::<Vec<_>>() {
            extension.replace_uses_with(b.resize(result, extension.ty(), false));
        }
        instruction.replace_with(b.resize(result, instruction.ty(), false));
    }
}

/// A factor and a shift that divide each number up to `greatest`, with no product past 31 bits.
fn reciprocal(divisor: u64, greatest: u64) -> Option<(u32, u32)> {
    (0..31).filter(|_| divisor > 0).find_map(|shift| {
        let factor = (1u64 << shift).div_ceil(divisor);
        let is_exact = (factor * divisor - (1 << shift)) * greatest < 1 << shift;
        (is_exact && factor * greatest < 1 << 31).then_some((factor as u32, shift))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_divides_exactly() {
        for greatest in [255, 431, 32_767] {
            for divisor in 1..300 {
                let (factor, shift) = reciprocal(divisor, greatest).unwrap();
                assert!((0..=greatest).all(|it| (it * u64::from(factor)) >> shift == it / divisor));
            }
        }
        assert_eq!(reciprocal(7, 65_535), None);
    }
}
