//! What intervals are good for: comparisons that are decided, and 64-bit arithmetic that fits 32 bits.
//!
//! A GPU's registers have 32 bits. A `usize` takes two, and two to four instructions for each operation.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::is_step;
use crate::analysis::{Flow, Ranges, intrinsic_name, is_tracked};
use crate::llvm::{Block, Builder, Opcode, Type, TypeKind, Value, ValueKind};

/// How many operations are followed back from a number that may be negative.
const DEEPEST: u32 = 5;

/// Replaces the comparisons whose result is known, and the special registers that launch bounds fix. Says whether there are any.
pub(crate) fn fold_known(function: Value) -> bool {
    let flow = Flow::of(function);
    let Some(ranges) = Ranges::of(&flow) else { return false };
    let constant = |value: Value| match value.opcode()? {
        // An assumption would be decided by itself, and lost.
        Opcode::ICmp if value.users().any(|it| intrinsic_name(it).is_some_and(|name| name == "assume")) => {
            None
        }
        Opcode::ICmp if is_tracked(value.operand(0)) => ranges.decides(value, value.block()).map(Value::bool),
        Opcode::Call if is_tracked(value) => {
            ranges.anywhere(value).filter(|it| it.low == it.high).map(|it| value.ty().constant(it.low.into()))
        }
        _ => None,
    };
    let instructions = flow.order.iter().flat_map(|block| block.instructions());
    let known: Vec<_> = instructions.filter_map(|value| Some((value, constant(value)?))).collect();
    known.iter().for_each(|&(value, constant)| value.replace_with(constant));
    !known.is_empty()
}

/// Computes in 32 bits what fits them. The old instructions are left for LLVM to remove.
pub(crate) fn narrow(function: Value) {
    let flow = Flow::of(function);
    flow.loops.iter().flat_map(|it| it.header.phis()).filter(|&it| is_wide(it)).for_each(define_start);
    let Some(ranges) = Ranges::of(&flow) else { return };
    let instructions = || flow.order.iter().flat_map(|block| block.instructions());
    // Whatever is past 32 bits compares with a smaller number as the greatest 32-bit one does.
    let is_small = |value: Value, user: Value| ranges.at(value, user.block()).is_some_and(|it| it.fits(31));
    let is_enough = |&(value, user): &(Value, Value)| {
        let compares = (user.is(Opcode::ICmp) && user.int_cmp() == user.int_cmp().unsigned())
            || intrinsic_name(user).is_some_and(|name| name == "umin");
        let other = || user.operand(u32::from(user.operand(0) == value));
        !user.is(Opcode::Phi) && (is_small(value, user) || (compares && is_small(other(), user)))
    };
    let uses = |value: Value| value.users().map(move |user| (value, user));
    let conversions: Vec<_> =
        instructions().filter(|&it| is_wide_conversion(it)).flat_map(uses).filter(is_enough).collect();
    if !conversions.is_empty() {
        convert_to_words(conversions);
        return narrow(function);
    }
    let plan: Vec<_> = instructions().filter_map(|value| Some((value, Form::of(&ranges, value)?))).collect();
    let fits = |it: &Value| {
        is_wide(it.operand(0)) && ranges.at(it.operand(0), it.block()).is_some_and(|it| it.fits(32))
    };
    let switches: Vec<_> = instructions().filter(|it| it.is(Opcode::Switch)).filter(fits).collect();
    let narrowed: FxHashSet<_> = plan.iter().map(|it| it.0).collect();
    let has_small_index = |&address: &Value| {
        is_step(&address) && {
            let index = address.operand(1);
            (is_wide_sum(index) || is_extended_before(index, address))
                && !narrowed.contains(&index)
                && is_small(index, address)
        }
    };
    let addresses: Vec<_> = instructions().filter(has_small_index).collect();
    rebuild(&flow, &plan);
    addresses.into_iter().for_each(narrow_index);
    switches.into_iter().for_each(|it| _ = narrow_switch(it));
}

/// What an `Option` holds is undefined while it is `None`, and so might have any size.
fn define_start(phi: Value) {
    for (index, _) in
        (0..).zip(phi.operands()).filter(|it| it.1.kind() == ValueKind::Undef).collect::<Vec<_>>()
    {
        phi.set_operand(index, Value::u64(0));
    }
}

/// Whether a value is a sum or a product in 64 bits, other than one that only gives an access its offset.
fn is_wide_sum(value: Value) -> bool {
    let is_sum =
        is_wide(value) && value.is_instruction() && matches!(value.opcode(), Some(Opcode::Add | Opcode::Mul));
    is_sum && !value.operand(1).is_constant()
}

/// Whether an index is a word that is extended ahead of its check. libnvvm would multiply it in 64 bits, unless a shift does.
fn is_extended_before(index: Value, address: Value) -> bool {
    let is_word = index.is_instruction() && index.is(Opcode::ZExt) && index.operand(0).ty() == Type::int(32);
    let is_multiplied =
        address.gep_type().kind() == TypeKind::Array && !address.gep_type().count().is_power_of_two();
    is_word
        && is_multiplied
        && is_wide(index)
        && !index.extends_positive()
        && index.block() != address.block()
}

/// Past its check, an index needs only its low half.
fn narrow_index(address: Value) {
    let b = Builder::before(address);
    let index = b.resize(LowHalves::default().before(address.operand(1), address), Type::int(64), true);
    address.set_operand(1, index);
}

/// Every `match` on an enum is a switch on 64 bits.
fn narrow_switch(switch: Value) -> Option<()> {
    let cases = switch.successors().enumerate().skip(1);
    let case = |(index, target)| Some((u32::try_from(switch.case_value(index).as_uint()?).ok()?, target));
    let cases: Vec<_> = cases.map(case).collect::<Option<_>>()?;
    let number = LowHalves::default().before(switch.operand(0), switch);
    let narrow = Builder::before(switch).switch(number, switch.successors().next()?);
    cases.into_iter().for_each(|(case, target)| narrow.add_case(Value::u32(case), target));
    narrow.set_metadata("llvm.loop", switch.metadata("llvm.loop"));
    switch.erase();
    Some(())
}

/// Whether an instruction converts a float to a `usize`, which takes four times as long as to a `u32`.
pub(super) fn is_wide_conversion(value: Value) -> bool {
    is_wide(value) && intrinsic_name(value).is_some_and(|name| name == "fptoui.sat")
}

/// Gives some users of such conversions one to 32 bits instead.
pub(super) fn convert_to_words(uses: Vec<(Value, Value)>) {
    let mut converted = FxHashMap::default();
    for (value, user) in uses {
        let convert = || {
            let (b, float) = (Builder::before(value), value.operand(0));
            b.resize(
                b.intrinsic("llvm.fptoui.sat", &[Type::int(32), float.ty()], &[float]),
                value.ty(),
                false,
            )
        };
        user.replace_operand(value, *converted.entry(value).or_insert_with(convert));
    }
}

/// Replaces 64-bit instructions, which are in the order of `flow`, by the same on 32 bits.
pub(super) fn rebuild(flow: &Flow, plan: &[(Value, Form)]) {
    let mut low_halves = LowHalves::default();
    let mut narrowed = Vec::new();
    for &(value, form) in plan {
        let narrow = low_halves.rebuild(value, form);
        low_halves.known.insert(value, narrow);
        narrowed.push((value, narrow, form));
    }
    for &(phi, narrow, _) in narrowed.iter().filter(|it| it.0.is(Opcode::Phi)) {
        for (value, from) in phi.incoming() {
            narrow.add_incoming(low_halves.of(value, flow, from), from);
        }
    }
    for (value, narrow, form) in narrowed {
        let b = Builder::before(if value.is(Opcode::Phi) { value.block().start() } else { value });
        let same =
            if value.ty() == narrow.ty() { narrow } else { b.resize(narrow, value.ty(), form.is_signed) };
        if form.is_small && same.is_instruction() && same.is(Opcode::ZExt) && same != narrow {
            same.set_extends_positive();
        }
        // A constant becomes the offset of an access only if its sum is known not to wrap.
        let is_offset =
            value.is(Opcode::Add) && value.operand(1).is_constant() && form.is_exact == [false; 2];
        for user in value.users().filter(|it| !(is_offset && it.is(Opcode::Gep))).collect::<Vec<_>>() {
            user.replace_operand(value, same);
        }
    }
}

/// What is known of an instruction that can be narrowed.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// Whether it does not wrap in 32 bits either, unsigned and signed.
    pub(super) is_exact: [bool; 2],
    /// Whether it and its operands fit 32 bits as signed numbers, and not as unsigned ones.
    pub(super) is_signed: bool,
    /// Whether its result fits them as a signed number in any case.
    pub(super) is_small: bool,
}

fn is_wide(value: Value) -> bool {
    value.ty() == Type::int(64)
}

/// The least and the greatest that a 64-bit integer can be, if it and its operands fit 32 bits as signed numbers.
fn signed_word(ranges: &Ranges<'_>, value: Value, block: Block, depth: u32) -> Option<(i128, i128)> {
    let interval = is_wide(value).then(|| ranges.at(value, block))??;
    let operand = |index| signed_word(ranges, value.operand(index), block, depth.checked_sub(1)?);
    let ends = |combine: fn(i128, i128) -> i128| {
        let ((a, b), (c, d)) = (operand(0)?, operand(1)?);
        let all = [combine(a, c), combine(a, d), combine(b, c), combine(b, d)];
        all.into_iter().min().zip(all.into_iter().max())
    };
    let (low, high) = match value.opcode().filter(|_| value.is_instruction()) {
        _ if interval.fits(31) => (interval.low.into(), interval.high.into()),
        Some(Opcode::Add) => ends(|x, y| x + y)?,
        Some(Opcode::Sub) => ends(|x, y| x - y)?,
        Some(Opcode::Mul) => ends(|x, y| x * y)?,
        Some(Opcode::Select) => operand(1).zip(operand(2)).map(|(x, y)| (x.0.min(y.0), x.1.max(y.1)))?,
        Some(Opcode::SExt) => Some(1 << (value.operand(0).ty().bits() - 1)).map(|half| (-half, half - 1))?,
        // What LLVM makes of a narrower number's sign.
        Some(Opcode::AShr) => {
            Some(1 << 63_u128.checked_sub(value.operand(1).as_uint()?)?).map(|half| (-half, half - 1))?
        }
        _ => value.as_int().map(|it| (it, it))?,
    };
    (low >= i32::MIN.into() && high <= i32::MAX.into()).then_some((low, high))
}

impl Form {
    fn of(ranges: &Ranges<'_>, value: Value) -> Option<Self> {
        let operands_fit = |bits| {
            let mut operands = value.operands().filter(|&it| is_wide(it));
            operands.all(|operand| ranges.at(operand, value.block()).is_some_and(|it| it.fits(bits)))
        };
        let fits = |bits| is_wide(value) && ranges.at(value, value.block()).is_some_and(|it| it.fits(bits));
        let count_fits = || ranges.at(value.operand(1), value.block()).is_some_and(|count| count.fits(5));
        let stays_wide = |user: Value| {
            matches!(user.opcode(), Some(Opcode::Add | Opcode::Mul))
                && !ranges.anywhere(user).is_some_and(|it| it.fits(32))
        };
        let is_index = || value.users().all(|it| it.is(Opcode::Gep)) || value.users().any(stays_wide);
        let can_narrow = match value.opcode()? {
            // As 64 bits, the constant becomes the offset of a load or store, or a step from the row before.
            Opcode::Add | Opcode::Or if value.operand(1).is_constant() && is_index() => return None,
            // The low half of these needs only the low halves of their operands.
            Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor => fits(32),
            Opcode::Phi | Opcode::Select => fits(32),
            Opcode::Shl => fits(32) && count_fits(),
            Opcode::LShr => is_wide(value) && operands_fit(32) && count_fits(),
            Opcode::UDiv | Opcode::URem => is_wide(value) && operands_fit(32),
            Opcode::ICmp | Opcode::UiToFp | Opcode::SiToFp => is_wide(value.operand(0)) && operands_fit(32),
            Opcode::Call => {
                let name = intrinsic_name(value).unwrap_or_default();
                is_wide(value) && matches!(&*name, "umin" | "umax" | "usub.sat") && operands_fit(32)
            }
            _ => false,
        };
        if !can_narrow {
            return Self::signed(ranges, value);
        }
        Some(Self {
            is_exact: [32, 31].map(|bits| !value.is(Opcode::Phi) && fits(bits) && operands_fit(bits)),
            is_signed: false,
            is_small: fits(31),
        })
    }

    /// For a number that may be negative, as a difference or an offset is. Extending its sign keeps both of its orders.
    fn signed(ranges: &Ranges<'_>, value: Value) -> Option<Self> {
        let is_word = |it: Value| signed_word(ranges, it, value.block(), DEEPEST).is_some();
        let (can_narrow, is_exact) = match value.opcode()? {
            Opcode::ICmp | Opcode::SiToFp => (value.operands().all(is_word), false),
            opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Select) => {
                (is_word(value), opcode != Opcode::Select)
            }
            _ => return None,
        };
        can_narrow.then_some(Self { is_exact: [false, is_exact], is_signed: true, is_small: false })
    }
}

#[derive(Default)]
struct LowHalves {
    known: FxHashMap<Value, Value>,
}

impl LowHalves {
    /// The low half of a value that a phi gets `from` a block.
    fn of(&self, value: Value, flow: &Flow, from: Block) -> Value {
        if flow.is_reachable(from) { self.before(value, from.terminator()) } else { Type::int(32).zero() }
    }

    fn before(&self, value: Value, user: Value) -> Value {
        let is_extension = value.is_instruction() && (value.is(Opcode::ZExt) || value.is(Opcode::SExt));
        let source = if is_extension { value.operand(0) } else { value };
        let truncated = || Builder::before(user).resize(source, Type::int(32), value.is(Opcode::SExt));
        self.known.get(&value).copied().unwrap_or_else(truncated)
    }

    /// The same instruction on 32 bits. A phi gets its values later.
    fn rebuild(&self, value: Value, Form { is_exact: [unsigned, signed], is_signed, .. }: Form) -> Value {
        let (b, operand) = (Builder::before(value), |index| self.before(value.operand(index), value));
        match value.opcode().expect("it is an instruction") {
            Opcode::Phi => b.phi(Type::int(32), &[]),
            Opcode::Select => b.select(value.operand(0), operand(1), operand(2)),
            Opcode::ICmp if is_signed => b.icmp(value.int_cmp(), operand(0), operand(1)),
            Opcode::ICmp => b.icmp(value.int_cmp().unsigned(), operand(0), operand(1)),
            Opcode::SiToFp if is_signed => b.cast(Opcode::SiToFp, operand(0), value.ty()),
            Opcode::UiToFp | Opcode::SiToFp => b.cast(Opcode::UiToFp, operand(0), value.ty()),
            Opcode::Call => b.math(
                &format!("llvm.{}", intrinsic_name(value).unwrap_or_default()),
                &[operand(0), operand(1)],
            ),
            opcode => b.binary(opcode, operand(0), operand(1)).no_wrap(unsigned, signed),
        }
    }
}
