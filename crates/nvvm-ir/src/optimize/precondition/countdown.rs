//! Ends the fast body's counted loops on a 32-bit countdown, which is the form that both libnvvm and ptxas unroll.

use rustc_hash::FxHashSet;

use crate::analysis::symbolic::{Model, Needs};
use crate::analysis::{Flow, Loop, comparison};
use crate::llvm::{Block, Builder, IntCmp, Opcode, Type, Value};
use crate::optimize::checks::copy::{Copies, incoming_from};

/// A longer loop is not unrolled enough to pay for dividing by a step that is no constant.
const LARGEST_DIVIDED: usize = 60;

/// A loop that goes on while `left` is below `right`, or not above it, where the gap closes by the same on each trip.
pub(super) struct Countdown<'a> {
    target: &'a Loop,
    entry: Block,
    test: (Value, IntCmp, Value),
    /// What closes the gap, if it is a constant.
    step: Option<u32>,
}

/// The innermost loops that have no way out but their latch, once the checks in `proved` are gone.
pub(super) fn plan<'a>(
    model: &mut Model<'_>,
    flow: &'a Flow,
    start: Block,
    proved: &FxHashSet<Block>,
    needs: &mut Needs,
) -> Vec<Countdown<'a>> {
    let countdown = |target: &'a Loop| {
        let &[latch] = &target.latches[..] else { return None };
        let entry = target.entry()?;
        let is_simple = flow.dominates(start, latch)
            && flow.is_innermost(target)
            && !target.must_stay_rolled()
            && target.exits().all(|(from, _)| from == latch || proved.contains(&from));
        let term = (latch.terminator().condition().filter(|_| is_simple)?, stays_if_true(target));
        let test = comparison(term)
            .filter(|it| it.1 != IntCmp::Ne && it.0.ty().is_int() && it.0.ty().bits() >= 32)?;
        let (own, step) = model.steady_count(target, term)?;
        (step.is_some() || target.instructions().count() <= LARGEST_DIVIDED).then(|| {
            needs.add(&own);
            Countdown { target, entry, test, step }
        })
    };
    flow.loops.iter().filter_map(countdown).collect()
}

fn stays_if_true(target: &Loop) -> bool {
    target.latches[0].successors().next() == Some(target.header)
}

impl Countdown<'_> {
    pub(super) fn apply(&self) {
        let (target, latch, (left, predicate, right)) = (self.target, self.target.latches[0], self.test);
        let b = Builder::before(self.entry.terminator());
        let gap =
            |trip: &mut Trip<'_>| b.resize(b.sub(trip.value(right), trip.value(left)), Type::int(32), false);
        let mut first = Trip { b: &b, target, entry: self.entry, before: None, copies: Copies::default() };
        let first_gap = gap(&mut first);
        let step = self.step.map(Value::u32).unwrap_or_else(|| {
            let mut second = Trip {
                before: Some(Box::new(first)),
                copies: Copies::default(),
                b: &b,
                target,
                entry: self.entry,
            };
            // The step is positive only where the loop runs.
            b.math("llvm.umax", &[b.freeze(b.sub(first_gap, gap(&mut second))), Value::u32(1)])
        });
        let room =
            b.sub(b.add(first_gap, step), Value::u32(matches!(predicate, IntCmp::Ult | IntCmp::Slt).into()));
        let trips = b.add(b.binary(Opcode::UDiv, room, step), Value::u32(1));

        let count = Builder::before(target.header.start()).phi(Type::int(32), &[(trips, self.entry)]);
        let b = Builder::before(latch.terminator());
        let rest = b.sub(count, Value::u32(1));
        count.add_incoming(rest, latch);
        let predicate = if stays_if_true(target) { IntCmp::Ne } else { IntCmp::Eq };
        latch.terminator().set_operand(0, b.icmp(predicate, rest, Value::u32(0)));
    }
}

/// Computes ahead of a loop what its arithmetic gives on one trip.
struct Trip<'a> {
    b: &'a Builder,
    target: &'a Loop,
    entry: Block,
    before: Option<Box<Self>>,
    copies: Copies,
}

impl Trip<'_> {
    fn value(&mut self, value: Value) -> Value {
        if value.is_instruction()
            && self.target.contains(value.block())
            && !self.copies.0.contains_key(&value)
        {
            if value.is(Opcode::Phi) {
                let carried = match &mut self.before {
                    Some(before) => before.value(incoming_from(value, self.target.latches[0])),
                    None => incoming_from(value, self.entry),
                };
                self.copies.0.insert(value, carried);
            } else {
                let operands: Vec<_> = value.operands().map(|operand| self.value(operand)).collect();
                // An `or` is a sum here, but only on a trip that is really made.
                let opcode = value.opcode().filter(|&it| it != Opcode::Or).unwrap_or(Opcode::Add);
                self.copies.0.insert(value, self.b.binary(opcode, operands[0], operands[1]));
            }
        }
        self.copies.get(value)
    }
}
