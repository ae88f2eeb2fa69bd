//! A loop's counters as polynomials in its trips, and the bounds that its exits put on those.
//!
//! A bound is shown by induction. If the test that keeps the loop going held on the trip before, as a relation between
//! whole numbers, then its operands do not wrap on this trip; so if the loop goes on, the test holds on this one too.

use std::rc::Rc;

use super::atoms::{HUGE, Meaning};
use super::facts::{Fact, Scope};
use super::values::range_of_type;
use super::{Atom, Demand, Expression, Model, Needs, Polynomial, SMALL, Trust};
use crate::analysis::{Loop, Term, comparison, terms};
use crate::llvm::{Block, IntCmp, Opcode, Type, Value};

/// The most instructions between a counter and its next value, or a test of it.
const DEEPEST: usize = 6;
/// The most exits of a loop that are looked at.
const MOST_EXITS: usize = 6;

/// The value that a phi of a loop's header starts with, and the one that it takes next.
pub(super) fn start_and_next(target: &Loop, phi: Value) -> Option<(Value, Value)> {
    let (inside, outside): (Vec<_>, Vec<_>) =
        phi.incoming().into_iter().partition(|it| target.contains(it.1));
    let only =
        |edges: &[(Value, Block)]| Some(edges.first()?.0).filter(|&one| edges.iter().all(|it| it.0 == one));
    only(&outside).zip(only(&inside))
}

/// Whether a value is made of a loop's phis and of what the loop does not change, by adding and multiplying.
fn is_arithmetic(target: &Loop, value: Value, depth: usize) -> bool {
    target.is_outside(value)
        || match value.opcode() {
            Some(Opcode::Phi) => value.block() == target.header,
            Some(Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Or | Opcode::Gep) => {
                depth > 0 && value.operands().all(|operand| is_arithmetic(target, operand, depth - 1))
            }
            _ => false,
        }
}

impl Model<'_> {
    /// A phi of a loop's header, if each trip adds the same to it.
    pub(super) fn counter(&mut self, phi: Value) -> Option<Expression> {
        let target = self.flow.loop_of(phi.block())?;
        let (start, next) = start_and_next(target, phi)?;
        let step = self.distance(target, phi, next, DEEPEST)?;
        // What guards say of a sum that may have wrapped, they say of its exact value.
        let first = self.congruent(start)?;
        let is_loose =
            start.ty() == Type::int(64) && first.value.constant_term() > 0 && self.is_vague(&first.value);
        let first = if is_loose { self.exact(start, false)? } else { first };
        Some(first.plus(&step.times(&self.trips(target.header).into())?))
    }

    /// What `value` adds to `phi`, if the loop does not change that.
    fn distance(&mut self, target: &Loop, phi: Value, value: Value, depth: usize) -> Option<Expression> {
        if value == phi {
            return Some(Expression::default());
        } else if depth == 0 || target.is_outside(value) || value.operand_count() != 2 {
            return None;
        }
        let (left, right) = (value.operand(0), value.operand(1));
        let (moving, fixed, factor) = match value.opcode()? {
            Opcode::Add if target.is_outside(left) => (right, left, 1),
            Opcode::Add => (left, right, 1),
            Opcode::Or if value.is_disjoint() => (left, right, 1),
            Opcode::Sub => (left, right, -1),
            Opcode::Gep if right.ty().bits() == value.ty().bits() => {
                (left, right, self.module.size_of(value.gep_type()).into())
            }
            _ => return None,
        };
        let so_far = target.is_outside(fixed).then(|| self.distance(target, phi, moving, depth - 1))??;
        Some(so_far.plus(&self.congruent(fixed)?.times(&factor.into())?))
    }

    fn trips(&mut self, header: Block) -> Atom {
        if !self.trips.contains_key(&header) {
            let rank = self.rank(header.first().expect("it has a phi")) - 1;
            let atom = self.add_atom(Meaning::Trips(header), (0, HUGE), rank, false);
            self.trips.insert(header, atom);
        }
        self.trips[&header]
    }

    /// What holds of the trips that a loop has made, wherever its counters can be used.
    pub(super) fn trip_facts(&mut self, header: Block) -> Vec<Rc<Fact>> {
        if let Some(known) = self.trip_facts.get(&header) {
            return known.clone();
        }
        self.trip_facts.insert(header, Vec::new());
        let (flow, mut facts) = (self.flow, Vec::new());
        let target = flow.loop_of(header).expect("it is a header");
        let on_every_trip =
            |&(from, _): &(Block, Block)| target.latches.iter().all(|&it| flow.dominates(from, it));
        let mut exits: Vec<_> = target.exits().filter(on_every_trip).collect();
        exits.sort_by_key(|(_, to)| !self.returning.contains(to));
        for (from, to) in exits.into_iter().take(MOST_EXITS) {
            let Some(condition) = from.terminator().condition() else { continue };
            let trust = if self.returning.contains(&to) { Trust::Reached } else { Trust::Near };
            for term in terms((condition, from.successors().next() != Some(to))) {
                let bound = self.bound_by(target, term);
                facts.extend(bound.into_iter().flat_map(|it| self.restatements(it, trust)));
            }
        }
        self.trip_facts.insert(header, facts.clone());
        facts
    }

    /// What it takes for the gap in the comparison that keeps a loop going to close by the same on each trip, and for 32
    /// bits to hold it and the count; and that step, if it is a constant.
    pub(crate) fn steady_count(&mut self, target: &Loop, term: Term) -> Option<(Needs, Option<u32>)> {
        let (bound, scope) = (self.bound_by(target, term)?, self.scope(target.header));
        let trips = self.trips(target.header);
        let (factor, room) = bound.value.split(trips);
        let mut needs = self.prove_within(&bound.map(|_| room), (0, (1 << 32) - 2), &scope)?;
        let step = Some(-&factor).filter(|it| !it.has(trips))?;
        needs.add(&self.prove_within(&step.clone().into(), (1, SMALL - 1), &scope)?);
        Some((needs, step.as_constant().map(|it| it as u32)))
    }

    /// A number that is not negative on any trip, because `term` held on the one before.
    fn bound_by(&mut self, target: &Loop, term: Term) -> Option<Expression> {
        let (left, predicate, right) = comparison(term)?;
        if predicate == IntCmp::Eq || ![left, right].iter().all(|&it| is_arithmetic(target, it, DEEPEST)) {
            return None;
        }
        let (trips, mut scope) = (self.trips(target.header), Scope::clone(&self.scope(target.header)));
        let is_signed = matches!(predicate, IntCmp::Slt | IntCmp::Sle);
        let mut range = range_of_type(left.ty().bits().min(64), is_signed);
        // LLVM makes such comparisons of unsigned numbers just below the top, which are in the order of negative ones.
        if !is_signed && [left, right].iter().any(|it| it.as_int().is_some_and(|constant| constant < 0)) {
            range = (-range.1 - 1, -1);
        }
        let mut side = |value: Value| {
            let is_fixed = target.is_outside(value) && value.ty().is_int() && range.1 > 0;
            let number = if is_fixed { self.exact(value, is_signed) } else { self.congruent(value) }?;
            let is_counted = |atom| atom == trips || self.variable(atom).rank < self.variable(trips).rank;
            let is_counted = number.value.atoms().all(is_counted);
            is_counted.then_some((number, is_fixed))
        };
        let sides = [side(left)?, side(right)?];
        let gap = sides[1].0.minus(&sides[0].0);
        let step = gap.value.split(trips).0;
        let on_trip = |number: &Expression, trip: &Polynomial| {
            Some(Expression { value: number.value.with(trips, trip)?, needs: number.needs.clone() })
        };
        let before = Polynomial::from(trips).plus(-1);

        if predicate == IntCmp::Ne {
            // The gap closes by the same on each trip. If that divides it, the loop ends no later than the gap is 0.
            let step = step.as_constant().filter(|&step| step != 0)?;
            let left = Expression { value: gap.value.over(&(-step).into())?, needs: gap.needs };
            let start = self.prove_all(&[on_trip(&left, &(-1).into())?.offset(-1)], &scope, Demand::Tight)?;
            return Some(on_trip(&left, &before)?.offset(-1).needing(&start.needs));
        } else if step.leading_sign() >= 0 {
            return None;
        }
        let holds = gap.offset(-i128::from(matches!(predicate, IntCmp::Ult | IntCmp::Slt)));
        let start = self.prove_all(&[on_trip(&holds, &(-1).into())?], &scope, Demand::Tight)?;
        let mut bound = on_trip(&holds, &before)?.needing(&start.needs);
        scope.extend(self.restatements(bound.clone(), Trust::Reached));
        for (number, _) in sides.iter().filter(|(_, is_fixed)| !is_fixed) {
            bound.needs.add(&self.prove_within(number, range, &scope)?);
        }
        Some(bound)
    }
}
