//! From instructions to polynomials.
//!
//! Each integer is congruent to its polynomial, modulo the size of its type, however often it has wrapped on the way.
//! Only what extends, compares or divides an integer needs its exact value, and that takes a proof.

use super::atoms::{Division, HUGE, Meaning};
use super::{DEEPEST, Demand, Expression, Input, Model, Uniform};
use crate::analysis::launch::register_range;
use crate::analysis::{comparison, intrinsic_name, register_name, special_register};
use crate::llvm::{IntCmp, Opcode, Slot, Type, Value, ValueKind};

/// A longer sum is opaque.
const MOST_TERMS: usize = 12;

/// The least and the greatest number of a type.
pub(super) fn range_of_type(bits: u32, is_signed: bool) -> (i128, i128) {
    let least = if is_signed { -(1 << (bits - 1)) } else { 0 };
    (least, least + (1 << bits) - 1)
}

impl Model<'_> {
    /// A polynomial that is congruent to an integer or an address.
    pub(super) fn congruent(&mut self, value: Value) -> Option<Expression> {
        let (ty, bits) = (value.ty(), value.ty().bits());
        if !(ty.is_int() || ty.is_ptr()) || bits > 64 {
            return None;
        } else if let Some(constant) = value.as_int() {
            return Some(constant.into());
        } else if let Some(known) = self.congruent.get(&value) {
            return Some(known.clone());
        }
        self.depth += 1;
        let found = (self.depth < DEEPEST / 2 && bits > 1).then(|| self.translate(value)).flatten();
        self.depth -= 1;
        // A proof on the way may have met the value, and called it opaque.
        if let Some(known) = self.congruent.get(&value) {
            return Some(known.clone());
        }
        let found = found
            .filter(|it| it.value.terms().count() <= MOST_TERMS && it.value.is_manageable())
            .unwrap_or_else(|| {
                self.add_atom(Meaning::Opaque(value), range_of_type(bits, false), self.rank(value), true)
                    .into()
            });
        self.congruent.insert(value, found.clone());
        Some(found)
    }

    /// The number that an integer is, read as signed or as unsigned.
    pub(super) fn exact(&mut self, value: Value, is_signed: bool) -> Option<Expression> {
        let number = self.congruent(value)?;
        if let Some(unsigned) = value.as_uint() {
            return Some(if is_signed { number } else { (unsigned as i128).into() });
        } else if let Some(known) = self.exact.get(&(value, is_signed)) {
            return Some(known.clone());
        }
        let (range, scope) = (range_of_type(value.ty().bits(), is_signed), self.scope_of(value));
        let found = match self.prove_within(&number, range, &scope) {
            Some(needs) => number.needing(&needs),
            None => {
                let is_vague = self.is_vague(&number.value);
                self.add_atom(Meaning::Wrapped(number), range, self.rank(value) + 1, is_vague).into()
            }
        };
        Some(self.exact.entry((value, is_signed)).or_insert(found).clone())
    }

    fn translate(&mut self, value: Value) -> Option<Expression> {
        let bits = value.ty().bits();
        if value.kind() == ValueKind::Argument {
            return self.parameter(value, None, value.ty());
        }
        let opcode = value.opcode().filter(|_| value.is_instruction())?;
        let count = || value.operand(1).as_uint().filter(|&count| count < bits.into());
        Some(match opcode {
            Opcode::Add if let Some(rounded) = self.division_rounded_up(value) => rounded,
            Opcode::Add => self.operand(value, 0)?.plus(&self.operand(value, 1)?),
            Opcode::Or if value.is_disjoint() => self.operand(value, 0)?.plus(&self.operand(value, 1)?),
            Opcode::Sub => self.operand(value, 0)?.minus(&self.operand(value, 1)?),
            Opcode::Xor if value.operand(1).as_int() == Some(-1) => {
                self.operand(value, 0)?.map(|it| (-it).plus(-1))
            }
            Opcode::Mul => self.operand(value, 0)?.times(&self.operand(value, 1)?)?,
            Opcode::Shl => self.operand(value, 0)?.times(&self.power_of_two(value.operand(1))?)?,
            Opcode::Gep if value.operand_count() == 2 && value.operand(1).ty().bits() == bits => {
                let size = i128::from(self.module.size_of(value.gep_type()));
                self.operand(value, 0)?.plus(&self.operand(value, 1)?.times(&size.into())?)
            }
            Opcode::Trunc | Opcode::PtrToInt if value.operand(0).ty().bits() >= bits => {
                self.operand(value, 0)?
            }
            Opcode::ZExt if value.operand(0).ty() == Type::bool() => self.choice(value, (0, 1), false),
            Opcode::SExt if value.operand(0).ty() == Type::bool() => self.choice(value, (-1, 0), false),
            Opcode::ZExt | Opcode::SExt => self.exact(value.operand(0), opcode == Opcode::SExt)?,
            Opcode::LShr => {
                let divisor = self.power_of_two(value.operand(1))?;
                self.divide(value, value.operand(0), divisor)?.0
            }
            Opcode::UDiv | Opcode::URem => {
                let divisor = self.exact(value.operand(1), false)?;
                let (quotient, remainder) = self.divide(value, value.operand(0), divisor)?;
                if opcode == Opcode::UDiv { quotient } else { remainder }
            }
            Opcode::SDiv | Opcode::SRem | Opcode::AShr if self.is_known_positive(value.operand(0)) => {
                let divisor = match opcode {
                    Opcode::AShr => (1 << count()?).into(),
                    _ => value.operand(1).as_int().filter(|&divisor| divisor > 0)?.into(),
                };
                let needs = self.exact(value.operand(0), true)?.needs;
                let (quotient, remainder) = self.divide(value, value.operand(0), divisor)?;
                if opcode == Opcode::SRem { remainder } else { quotient }.needing(&needs)
            }
            Opcode::And => self.masked(value)?,
            Opcode::Phi if self.flow.loop_of(value.block()).is_some_and(|it| it.header == value.block()) => {
                self.counter(value)?
            }
            Opcode::Phi | Opcode::Select if value.ty().is_int() => self.chosen(value)?,
            Opcode::Load if value.is_simple() => self.field(value)?,
            Opcode::Call => self.of_call(value)?,
            _ => return None,
        })
    }

    fn operand(&mut self, value: Value, index: u32) -> Option<Expression> {
        self.congruent(value.operand(index))
    }

    fn is_known_positive(&mut self, value: Value) -> bool {
        self.exact(value, true).is_some_and(|it| self.is_never_negative(&it.value))
    }

    fn parameter(&mut self, argument: Value, offset: Option<u64>, ty: Type) -> Option<Expression> {
        let (kernel, bits) = (argument.param_owner(), ty.bits());
        let index = argument.param_index()?;
        let is_copy = kernel.attr(Slot::Param(index), "byval").is_some();
        (self.can_ask && ty.is_int() && bits.is_multiple_of(8) && is_copy == offset.is_some()).then(|| {
            self.uniform_atom(
                Uniform::Input(Input::Parameter { index, offset, bits }),
                range_of_type(bits, false),
            )
        })
    }

    /// A load from a parameter that is a struct, and that the kernel never changes.
    fn field(&mut self, load: Value) -> Option<Expression> {
        let (mut address, mut offset) = (load.operand(0), 0u64);
        while address.is_instruction() && address.is(Opcode::Gep) && address.operand_count() == 2 {
            let count = u32::try_from(address.operand(1).as_int()?).ok()?;
            offset =
                offset.checked_add(self.module.size_of(address.gep_type()).checked_mul(count.into())?)?;
            address = address.operand(0);
        }
        let kernel = load.block().function();
        let slot = Slot::Param(address.param_index()?);
        let size = self.module.size_of(kernel.attr(slot, "byval")?.type_value());
        let bytes = self.module.size_of(load.ty());
        let is_aligned = kernel.attr(slot, "align")?.int_value() >= bytes && offset.is_multiple_of(bytes);
        let is_fixed = kernel.attr(slot, "readonly").is_some() && offset.checked_add(bytes)? <= size;
        (is_fixed && is_aligned).then(|| self.parameter(address, Some(offset), load.ty()))?
    }

    fn power_of_two(&mut self, count: Value) -> Option<Expression> {
        let bits = count.ty().bits();
        if let Some(count) = count.as_uint() {
            return (count < bits.into()).then(|| (1 << count).into());
        }
        let count = self.exact(count, false).filter(|it| self.is_uniform(&it.value) && bits >= 32)?;
        self.can_be_tested(&count.value)
            .then(|| self.uniform_atom(Uniform::Power(count.value), (1, HUGE)).needing(&count.needs))
    }

    /// The quotient and the remainder of an unsigned integer, for an instruction `at` that has divided it.
    fn divide(
        &mut self,
        at: Value,
        dividend: Value,
        divisor: Expression,
    ) -> Option<(Expression, Expression)> {
        self.divide_biased(at, dividend, Expression::default(), divisor)
    }

    fn divide_biased(
        &mut self,
        at: Value,
        dividend: Value,
        bias: Expression,
        divisor: Expression,
    ) -> Option<(Expression, Expression)> {
        let is_extended = dividend.is_instruction() && dividend.is(Opcode::ZExt);
        let dividend = if is_extended { dividend.operand(0) } else { dividend };
        let congruent = self.congruent(dividend)?.value;
        if divisor.value.as_constant() == Some(0) {
            return None;
        } else if self.is_uniform(&congruent) && self.is_uniform(&divisor.value) {
            let whole = self.exact(dividend, false)?.plus(&bias).needing(&divisor.needs);
            if self.is_uniform(&whole.value)
                && let Some(quotient) = self.ratio(&whole.value, &divisor.value)
            {
                let quotient = quotient.needing(&whole.needs);
                return Some((quotient.clone(), whole.minus(&quotient.times(&divisor)?)));
            }
        }
        let key = (dividend, bias.value.clone(), divisor.value.clone());
        if !self.division_numbers.contains_key(&key) {
            let (number, rank) = (self.divisions.len(), self.rank(at));
            let (most, sizes) = (range_of_type(dividend.ty().bits(), false).1, self.range(&divisor.value));
            let is_vague = self.is_vague(&congruent) || self.is_vague(&divisor.value);
            let greatest = most / sizes.0.max(1) + i128::from(bias.value != 0.into());
            let quotient = self.add_atom(Meaning::Quotient(number), (0, greatest), rank + 1, is_vague);
            let remainder =
                self.add_atom(Meaning::Remainder(number), (0, sizes.1.max(1) - 1), rank, is_vague);
            self.divisions.push(Division { dividend, bias, divisor: divisor.clone(), quotient, remainder });
            self.division_numbers.insert(key.clone(), number);
        }
        let Division { quotient, remainder, divisor: first, .. } =
            self.divisions[self.division_numbers[&key]].clone();
        // A later instruction may have been the first to ask for it.
        self.lower_rank(quotient, self.rank(at) + 1);
        self.lower_rank(remainder, self.rank(at));
        let result = |atom: super::Atom| Expression::from(atom).needing(&divisor.needs).needing(&first.needs);
        Some((result(quotient), result(remainder)))
    }

    /// `div_ceil`, which adds one to a quotient if there is a remainder.
    fn division_rounded_up(&mut self, sum: Value) -> Option<Expression> {
        let (quotient, flag) = (sum.operand(0), sum.operand(1));
        let test = (flag.is_instruction() && flag.is(Opcode::ZExt)).then(|| flag.operand(0))?;
        let (remainder, IntCmp::Ne, zero) = comparison((test, true))? else { return None };
        if zero.as_uint() != Some(0) || !quotient.is_instruction() || !remainder.is_instruction() {
            return None;
        }
        let divisor = match (quotient.opcode()?, remainder.opcode()?) {
            (Opcode::UDiv, Opcode::URem) if quotient.operand(1) == remainder.operand(1) => {
                self.exact(quotient.operand(1), false)?
            }
            (Opcode::LShr, Opcode::And) => {
                let size = remainder.operand(1).as_uint()?.checked_add(1)? as i128;
                Some(self.power_of_two(quotient.operand(1))?).filter(|it| it.value == size.into())?
            }
            _ => return None,
        };
        let dividend = Some(quotient.operand(0)).filter(|&it| it == remainder.operand(0))?;
        Some(self.divide_biased(sum, dividend, divisor.offset(-1), divisor)?.0)
    }

    /// An `and`. With one run of ones it is a difference of remainders, and otherwise at most either operand.
    fn masked(&mut self, value: Value) -> Option<Expression> {
        let (source, bits) = (value.operand(0), value.ty().bits());
        let mask = value.operand(1).as_uint().filter(|&mask| mask != 0)?;
        let (low, high) = (mask.trailing_zeros(), mask.ilog2() + 1);
        if mask.count_ones() != high - low {
            return None;
        }
        if low == 0 && high < bits {
            return Some(self.divide(value, source, (1 << high).into())?.1);
        }
        // LLVM makes this of `n % 16 * 4`.
        if high < bits
            && source.is_instruction()
            && source.is(Opcode::Shl)
            && source.operand(1).as_uint() == Some(low.into())
        {
            let remainder = self.divide(value, source.operand(0), (1 << (high - low)).into())?.1;
            return remainder.times(&(1 << low).into());
        }
        let above = self.divide(value, source, (1 << low).into())?.0.times(&(1 << low).into())?;
        if high == bits {
            return Some(above);
        }
        let (number, scope) = (self.exact(source, false)?, self.scope_of(value));
        let is_whole =
            self.prove_all(&[number.map(|it| (-it).plus((1 << high) - 1))], &scope, Demand::Nothing);
        // LLVM also leaves out of a mask the high bits that only huge numbers have.
        let is_whole = is_whole.or_else(|| {
            let goal = number.map(|it| (-it).plus(super::SMALL - 1));
            (high >= 31).then(|| self.prove_all(&[goal], &scope, Demand::Loose))?
        });
        Some(above.needing(&is_whole?.needs))
    }

    fn choice(&mut self, value: Value, range: (i128, i128), is_vague: bool) -> Expression {
        self.add_atom(Meaning::Choice(value), range, self.rank(value), is_vague).into()
    }

    fn chosen(&mut self, value: Value) -> Option<Expression> {
        let is_phi = value.is(Opcode::Phi);
        let operands: Vec<_> = value.operands().skip((!is_phi).into()).collect();
        if operands.len() > 4 {
            return None;
        }
        let arms: Vec<_> = operands.into_iter().map(|it| self.congruent(it)).collect::<Option<_>>()?;
        if let [only] = &arms[..] {
            return Some(only.clone());
        }
        let ranges = arms.iter().map(|arm| self.range(&arm.value));
        let range = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let is_vague = arms.iter().any(|arm| self.is_vague(&arm.value));
        Some(arms.iter().fold(self.choice(value, range, is_vague), |all, arm| all.needing(&arm.needs)))
    }

    fn of_call(&mut self, call: Value) -> Option<Expression> {
        if let Some(name) = register_name(call) {
            return self.register(call, &name);
        }
        let name = intrinsic_name(call)?;
        if matches!(&*name, "ctpop" | "ctlz" | "cttz") {
            let range = (0, call.ty().bits().into());
            return Some(self.add_atom(Meaning::Opaque(call), range, self.rank(call), true).into());
        }
        let is_signed = matches!(&*name, "smin" | "smax");
        if !is_signed && !matches!(&*name, "umin" | "umax" | "usub.sat") {
            return None;
        }
        let (left, right) =
            (self.exact(call.operand(0), is_signed)?, self.exact(call.operand(1), is_signed)?);
        let of = if name == "usub.sat" { [left.minus(&right), 0.into()] } else { [left, right] };
        let (is_greatest, whole) = (!name.ends_with("min"), range_of_type(call.ty().bits(), is_signed));
        let pick = if is_greatest { i128::max } else { i128::min };
        let [a, b] = [0, 1].map(|index| self.range(&of[index].value));
        let range = (pick(a.0, b.0).max(whole.0), pick(a.1, b.1).min(whole.1));
        let is_vague = of.iter().any(|it| self.is_vague(&it.value));
        let needs = of[0].plus(&of[1]).needs;
        let atom = self.add_atom(Meaning::Extreme { is_greatest, of }, range, self.rank(call), is_vague);
        Some(Expression::from(atom).needing(&needs))
    }

    fn register(&mut self, call: Value, name: &str) -> Option<Expression> {
        let interval = special_register(call)?;
        let range = (interval.low.into(), interval.high.into());
        if name.starts_with("ntid.") || name.starts_with("nctaid.") {
            return Some(self.uniform_atom(Uniform::Input(Input::Shape(name.to_owned())), range));
        }
        let rank = ["ctaid.", "tid."].iter().position(|start| name.starts_with(start))? + 1;
        if !self.indices.contains_key(name) {
            let side = format!("n{name}");
            let sizes = register_range(call.block().function(), &side)?;
            let size =
                self.uniform_atom(Uniform::Input(Input::Shape(side)), (sizes.low.into(), sizes.high.into()));
            let atom = self.add_atom(Meaning::Index(size.value.atoms().next()?), range, rank, false);
            self.indices.insert(name.to_owned(), atom);
        }
        Some(self.indices[name].into())
    }
}
