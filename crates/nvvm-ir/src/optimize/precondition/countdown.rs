//! Ends the fast body's counted loops on a 32-bit countdown, which is the form that both libnvvm and ptxas unroll.

use rustc_hash::FxHashSet;

use crate::analysis::symbolic::{Model, Needs};
use crate::analysis::{Counter, Flow, Loop, Term, comparison, terms};
use crate::llvm::{Block, Builder, IntCmp, Opcode, Type, Value};
use crate::optimize::checks::copy::{Copies, incoming_from};

/// A longer loop is not unrolled enough to pay for dividing by a step that is no constant.
const LARGEST_DIVIDED: usize = 60;
/// Unless one of its other tests allows this many trips.
const MANY_TRIPS: i128 = 32;

/// A loop that goes on while all its tests hold. One over a `zip` has a test for each side.
pub(super) struct Countdown<'a> {
    target: &'a Loop,
    entry: Block,
    tests: Vec<Test>,
}

/// That `left` is below `right`, or not above it, or not yet equal to it. The gap closes by the same on each trip.
struct Test {
    left: Value,
    predicate: IntCmp,
    right: Value,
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
        let terms = terms((latch.terminator().condition().filter(|_| is_simple)?, stays_if_true(target)));
        let mut own = Needs::default();
        let is_counted = matches!(terms[..], [term] if comparison(term)?.1 == IntCmp::Ne);
        let tests = terms.into_iter().map(|term| Test::of(model, target, term, &mut own));
        let tests: Vec<_> = (!is_counted).then_some(tests)?.collect::<Option<_>>()?;
        let pays = tests.iter().all(|it| it.step.is_some())
            || target.instructions().count() <= LARGEST_DIVIDED
            || tests.iter().any(|it| it.constant_trips(target) >= Some(MANY_TRIPS));
        pays.then(|| {
            needs.add(&own);
            Countdown { target, entry, tests }
        })
    };
    flow.loops.iter().filter_map(countdown).collect()
}

fn stays_if_true(target: &Loop) -> bool {
    target.latches[0].successors().next() == Some(target.header)
}

impl Countdown<'_> {
    /// The instructions that it is worth. A loop with several tests is otherwise not unrolled at all.
    pub(super) fn saving(&self, weight: impl Fn(Block) -> usize) -> usize {
        8 * (self.tests.len() - 1) * weight(self.target.header)
    }

    pub(super) fn apply(&self) {
        let (target, latch) = (self.target, self.target.latches[0]);
        let b = Builder::before(self.entry.terminator());
        let repeats = self.tests.iter().map(|it| it.repeats(&b, target, self.entry));
        let repeats = repeats.reduce(|least, next| b.math("llvm.umin", &[least, next]));
        let trips = b.add(repeats.expect("a condition has a term"), Value::u32(1));

        let count = Builder::before(target.header.start()).phi(Type::int(32), &[(trips, self.entry)]);
        let b = Builder::before(latch.terminator());
        let rest = b.sub(count, Value::u32(1));
        count.add_incoming(rest, latch);
        let predicate = if stays_if_true(target) { IntCmp::Ne } else { IntCmp::Eq };
        latch.terminator().set_operand(0, b.icmp(predicate, rest, Value::u32(0)));
    }
}

impl Test {
    fn of(model: &mut Model<'_>, target: &Loop, term: Term, needs: &mut Needs) -> Option<Self> {
        let (left, predicate, right) =
            comparison(term).filter(|it| it.0.ty().is_int() && it.0.ty().bits() >= 32)?;
        let (own, step) = model.steady_count(target, term)?;
        needs.add(&own);
        if predicate != IntCmp::Ne {
            return Some(Self { left, predicate, right, step });
        }
        let (moving, end) = if target.is_outside(right) { (left, right) } else { (right, left) };
        let step = Counter::of(target, moving).filter(|_| target.is_outside(end))?.step?;
        let (left, right) = if step > 0 { (moving, end) } else { (end, moving) };
        // Longer steps could wrap 32 bits on the way.
        let step = u32::try_from(step.abs()).ok().filter(|&it| it == 1 || left.ty().bits() == 64)?;
        Some(Self { left, predicate, right, step: Some(step) })
    }

    fn constant_trips(&self, target: &Loop) -> Option<i128> {
        let start = |side: Value| Counter::of(target, side).map_or(side, |it| it.start).as_int();
        Some((start(self.right)? - start(self.left)?) / i128::from(self.step?))
    }

    /// How often it lets the loop go back to its header.
    fn repeats(&self, b: &Builder, target: &Loop, entry: Block) -> Value {
        let word = |value| b.resize(value, Type::int(32), false);
        let gap = |trip: &mut Trip<'_>| b.sub(trip.value(self.right), trip.value(self.left));
        let mut first = Trip { b, target, entry, before: None, copies: Copies::default() };
        let first_gap = gap(&mut first);
        if let (IntCmp::Ne, Some(step)) = (self.predicate, self.step) {
            return word(b.binary(Opcode::UDiv, first_gap, first_gap.ty().constant(step.into())));
        }
        let first_gap = word(first_gap);
        let step = self.step.map(Value::u32).unwrap_or_else(|| {
            let mut second =
                Trip { before: Some(Box::new(first)), copies: Copies::default(), b, target, entry };
            // The step is positive only where the loop runs.
            b.math("llvm.umax", &[b.freeze(b.sub(first_gap, word(gap(&mut second)))), Value::u32(1)])
        });
        let is_strict = matches!(self.predicate, IntCmp::Ult | IntCmp::Slt);
        b.binary(Opcode::UDiv, b.sub(b.add(first_gap, step), Value::u32(is_strict.into())), step)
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
