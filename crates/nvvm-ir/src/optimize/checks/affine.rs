//! Values that change by the same amount on each trip of a loop, and tests ahead of it on all their values.
//!
//! Everything is computed in front of the loop, with wrapping arithmetic. What a result depends on is not proved
//! here but collected in [`Analysis::assumptions`], to be tested at run time.

use rustc_hash::FxHashMap;

use super::comparison;
use super::copy::incoming_from;
use crate::analysis::Loop;
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value};

/// `first + trip * step`, wrapping. A pointer counts as its address.
#[derive(Clone, Copy)]
struct Affine {
    first: Value,
    step: Value,
}

impl Affine {
    fn is_invariant(self) -> bool {
        self.step.as_uint() == Some(0)
    }
}

#[derive(Clone)]
pub(super) struct Analysis<'a> {
    module: &'a Module,
    target: &'a Loop,
    preheader: Block,
    b: &'a Builder,
    /// The number of the last trip, from 0, as an `i64` below 2^31. Unknown while it is being worked out.
    pub(super) last_trip: Option<Value>,
    pub(super) assumptions: Vec<Value>,
    /// Whether a result relies on a flag, which holds only as long as no check has failed.
    pub(super) trusts_flags: bool,
    known: FxHashMap<Value, Option<Affine>>,
}

fn wide() -> Type {
    Type::int(64)
}

impl<'a> Analysis<'a> {
    pub(super) fn new(module: &'a Module, target: &'a Loop, preheader: Block, b: &'a Builder) -> Self {
        let (assumptions, known) = <_>::default();
        Self { module, target, preheader, b, last_trip: None, assumptions, trusts_flags: false, known }
    }

    /// It adds instructions in front of the loop.
    pub(super) fn builder(&self) -> &'a Builder {
        self.b
    }

    /// Runs `step`, and forgets what it assumed if it fails.
    pub(super) fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = self.clone();
        let result = step(&mut trial)?;
        *self = trial;
        Some(result)
    }

    fn assume(&mut self, predicate: IntCmp, left: Value, right: Value) {
        self.assumptions.push(self.b.icmp(predicate, left, right));
    }

    /// Assumes that an `i64` is not negative and fits `bits` bits.
    fn assume_fits(&mut self, value: Value, bits: u32) {
        self.assume(IntCmp::Ult, value, Value::u64(1 << bits));
    }

    fn affine(&mut self, value: Value) -> Option<Affine> {
        if !matches!(value.ty().bits(), 1..=64) || value.ty().float_width().is_some() {
            return None;
        }
        if self.target.is_outside(value) {
            let first = self.b.reinterpret(value, Type::int(value.ty().bits()));
            return Some(Affine { first, step: first.ty().zero() });
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        self.known.insert(value, None);
        let result = self.compute(value);
        self.known.insert(value, result);
        result
    }

    fn compute(&mut self, value: Value) -> Option<Affine> {
        let (b, opcode) = (self.b, value.opcode()?);
        if opcode == Opcode::Phi && value.block() == self.target.header {
            return self.counter(value);
        }
        let module = self.module;
        let mut operand = |index| self.affine(value.operand(index));
        let both = |opcode, x: Affine, y: Affine| Affine {
            first: b.binary(opcode, x.first, y.first),
            step: b.binary(opcode, x.step, y.step),
        };
        let scaled = |x: Affine, by| Affine {
            first: b.mul(x.first, by),
            step: if x.is_invariant() { x.step } else { b.mul(x.step, by) },
        };
        Some(match opcode {
            Opcode::Add | Opcode::Sub => both(opcode, operand(0)?, operand(1)?),
            Opcode::Or if value.is_disjoint() => {
                let sum = both(Opcode::Add, operand(0)?, operand(1)?);
                self.trusts_flags = true;
                sum
            }
            Opcode::Xor if value.operand(1).as_int() == Some(-1) => {
                both(Opcode::Sub, operand(1)?, operand(0)?)
            }
            Opcode::Mul => match (operand(0)?, operand(1)?) {
                (x, factor) | (factor, x) if factor.is_invariant() => scaled(x, factor.first),
                _ => return None,
            },
            Opcode::Shl => {
                let count = value.operand(1).as_uint().filter(|&count| count < value.ty().bits().into())?;
                scaled(operand(0)?, value.ty().constant(1 << count))
            }
            Opcode::Gep if value.operand_count() == 2 && value.operand(1).ty() == wide() => {
                let (base, index) = (operand(0)?, operand(1)?);
                both(Opcode::Add, base, scaled(index, Value::u64(module.size_of(value.gep_type()))))
            }
            Opcode::Trunc => {
                let x = operand(0)?;
                Affine {
                    first: b.resize(x.first, value.ty(), false),
                    step: b.resize(x.step, value.ty(), false),
                }
            }
            Opcode::ZExt | Opcode::SExt => {
                let x = operand(0)?;
                self.last_value(x)?;
                Affine {
                    first: b.resize(x.first, value.ty(), false),
                    step: b.resize(x.step, value.ty(), true),
                }
            }
            _ => return None,
        })
    }

    fn counter(&mut self, phi: Value) -> Option<Affine> {
        let first = self.affine(incoming_from(phi, self.preheader))?.first;
        let next = incoming_from(phi, self.target.latches[0]);
        if let Some(step) = self.distance(phi, next) {
            return Some(Affine { first, step });
        }
        // It may trail another counter by one trip.
        let ahead = self.affine(next)?;
        self.assume(IntCmp::Eq, self.b.add(first, ahead.step), ahead.first);
        Some(Affine { first, step: ahead.step })
    }

    /// What `value` adds to `phi`, if that is the same on each trip.
    fn distance(&mut self, phi: Value, value: Value) -> Option<Value> {
        let b = self.b;
        if value == phi {
            return Some(Type::int(phi.ty().bits()).zero());
        }
        let opcode =
            value.opcode().filter(|_| !self.target.is_outside(value) && value.operand_count() == 2)?;
        let (x, y) = (value.operand(0), value.operand(1));
        match opcode {
            Opcode::Add if self.target.is_outside(x) => Some(b.add(self.distance(phi, y)?, x)),
            Opcode::Add | Opcode::Sub if self.target.is_outside(y) => {
                Some(b.binary(opcode, self.distance(phi, x)?, y))
            }
            Opcode::Gep if self.target.is_outside(y) && y.ty() == wide() => Some(
                b.add(self.distance(phi, x)?, b.mul(y, Value::u64(self.module.size_of(value.gep_type())))),
            ),
            _ => None,
        }
    }

    /// The value on the last trip. It assumes that the value stays in the lower half of its type, never wrapping.
    fn last_value(&mut self, x: Affine) -> Option<Value> {
        let (b, ty) = (self.b, x.first.ty());
        let step = b.resize(x.step, wide(), true);
        // With both factors below 2^31, the product is exact and too small to wrap around into range again.
        let small_step = b.resize(b.resize(step, Type::int(32), false), wide(), true);
        self.assume(IntCmp::Eq, step, small_step);
        let first = b.resize(x.first, wide(), false);
        let last = b.add(first, b.mul(self.last_trip?, small_step));
        self.assume_fits(b.or(first, last), ty.bits() - 1);
        Some(b.resize(last, ty, false))
    }

    /// Assumes that a term of a check holds on every trip.
    pub(super) fn require(&mut self, term: (Value, bool)) -> Option<()> {
        if self.target.is_outside(term.0) {
            self.assume(IntCmp::Eq, term.0, Value::bool(term.1));
            return Some(());
        }
        self.require_order(comparison(term)?)
    }

    /// Assumes that a comparison holds on every trip.
    pub(super) fn require_order(&mut self, (left, predicate, right): (Value, IntCmp, Value)) -> Option<()> {
        let b = self.b;
        let (left, right) = (self.affine(left)?, self.affine(right)?);
        let mut last = |x: Affine| if x.is_invariant() { Some(x.first) } else { self.last_value(x) };
        let (left_last, right_last) = (last(left)?, last(right)?);
        // Both sides move in straight lines, so an order that holds at both ends holds between them.
        let at_both_ends = |predicate| {
            b.and(b.icmp(predicate, left.first, right.first), b.icmp(predicate, left_last, right_last))
        };
        self.assumptions.push(match predicate {
            IntCmp::Ne => b.or(at_both_ends(IntCmp::Ult), at_both_ends(IntCmp::Ugt)),
            _ => at_both_ends(predicate),
        });
        Some(())
    }

    /// Sets [`last_trip`](Self::last_trip) to the first trip on which `term` does not hold.
    pub(super) fn count_trips(&mut self, term: (Value, bool)) -> Option<()> {
        let b = self.b;
        let (left, predicate, right) = comparison(term)?;
        let (left, right) = (self.affine(left)?, self.affine(right)?);
        let (gap, closing) = (b.sub(right.first, left.first), b.sub(left.step, right.step));
        let trips = match predicate {
            IntCmp::Ne => {
                let speed = closing.as_int().filter(|&speed| speed != 0)?;
                let distance = b.resize(if speed < 0 { b.neg(gap) } else { gap }, wide(), false);
                let speed = Value::u64(speed.unsigned_abs() as u64);
                self.assume(IntCmp::Eq, b.binary(Opcode::URem, distance, speed), Value::u64(0));
                b.binary(Opcode::UDiv, distance, speed)
            }
            IntCmp::Eq => return None,
            _ => {
                let (holds, short) = (b.icmp(predicate, left.first, right.first), Type::int(32));
                let is_strict = matches!(predicate, IntCmp::Ult | IntCmp::Slt);
                let room = b.select(
                    holds,
                    b.sub(b.resize(gap, wide(), false), Value::u64(is_strict.into())),
                    Value::u64(0),
                );
                self.assume_fits(room, 32);
                self.assume_fits(b.sub(b.resize(closing, wide(), true), Value::u64(1)), 31);
                let divisor =
                    b.math("llvm.umax", &[b.freeze(b.resize(closing, short, false)), Value::u32(1)]);
                let more =
                    b.resize(b.binary(Opcode::UDiv, b.resize(room, short, false), divisor), wide(), false);
                b.add(more, b.resize(holds, wide(), false))
            }
        };
        self.assume_fits(trips, 31);
        self.last_trip = Some(b.and(trips, Value::u64(i32::MAX as u64)));
        if predicate != IntCmp::Ne {
            // The count is right only if neither side wraps on the way.
            self.last_value(left)?;
            self.last_value(right)?;
        }
        self.known.retain(|_, known| known.is_some());
        Some(())
    }
}
