//! A kernel's integers as polynomials, and the conditions on a launch under which they stay within bounds.
//!
//! The atoms of the polynomials are either the same for the whole grid (parameters, lengths, the launch's shape) or vary
//! (a thread's index, a loop's trip, a loaded value). To show that a polynomial is not negative, each varying atom gives
//! way to one of its bounds, until an inequality between the others is left. That is a condition on the launch.
//!
//! Every result is sound if its conditions hold. Whether real launches meet them is only a matter of speed, and [`Trust`]
//! is there to make it likely.

mod atoms;
mod facts;
mod floats;
mod polynomial;
mod precondition;
mod prover;
mod trips;
mod values;

use std::rc::Rc;

use atoms::{Division, Meaning, Variable};
pub(crate) use atoms::{Input, Uniform};
use facts::{Fact, Scope};
use indexmap::IndexSet;
pub(crate) use polynomial::{Atom, Monomial, Polynomial};
pub(crate) use precondition::{Clause, Precondition};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Flow, Term, comparison, joins, returning_blocks};
use crate::llvm::{Block, IntCmp, Module, Slot, Type, Value};

/// Inputs and indices are assumed to be below this, as a C++ kernel's `int`s are.
pub(crate) const SMALL: i128 = 1 << 31;
/// The steps that all proofs about a kernel may take together, for each of its instructions.
const STEPS_PER_INSTRUCTION: usize = 40;
/// How far translations and proofs may nest.
const DEEPEST: usize = 160;

/// The clauses that a result rests on, by their numbers in the model.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs(Vec<usize>);

impl Needs {
    pub(crate) fn add(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.0.sort_unstable();
        self.0.dedup();
    }
}

/// A polynomial that stands for something if its needs are met.
#[derive(Clone, Debug, Default)]
struct Expression {
    value: Polynomial,
    needs: Needs,
}

impl<Source: Into<Polynomial>> From<Source> for Expression {
    fn from(value: Source) -> Self {
        Self { value: value.into(), needs: Needs::default() }
    }
}

impl Expression {
    fn needing(mut self, needs: &Needs) -> Self {
        self.needs.add(needs);
        self
    }

    fn map(&self, change: impl FnOnce(&Polynomial) -> Polynomial) -> Self {
        Self { value: change(&self.value), needs: self.needs.clone() }
    }

    fn plus(&self, other: &Self) -> Self {
        self.map(|value| value + &other.value).needing(&other.needs)
    }

    fn minus(&self, other: &Self) -> Self {
        self.map(|value| value - &other.value).needing(&other.needs)
    }

    fn offset(&self, constant: i128) -> Self {
        self.map(|value| value.plus(constant))
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let value = self.value.times(&other.value)?;
        Some(Self { value, needs: self.needs.clone() }.needing(&other.needs))
    }
}

/// How close a bound comes to the values that really occur.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trust {
    /// Some thread is likely to reach it: it is a guard of the program's, or the end of a loop or of the grid.
    Reached,
    /// It is of the right size, as the length of a slice is for an index that has passed its check.
    Near,
    /// It may be far off, as the greatest number of a type is.
    Far,
}

/// What a proof may ask of the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Demand {
    /// Only what the program cannot run without.
    Tight,
    /// That some sizes are small.
    Loose,
    /// No more than its bounds need.
    Nothing,
}

/// That a check passes.
pub(crate) struct Verdict {
    pub(crate) needs: Needs,
    /// Whether a condition that is not understood may be what keeps the index in bounds.
    pub(crate) is_doubtful: bool,
}

/// What is known of one kernel. It is worked out on demand.
pub(crate) struct Model<'a> {
    module: &'a Module,
    flow: &'a Flow,
    /// Whether the code stands behind a test of the launch. Otherwise a parameter is any number.
    can_ask: bool,
    position: FxHashMap<Value, usize>,
    returning: FxHashSet<Block>,
    joins: FxHashMap<Block, Option<Block>>,

    variables: Vec<Variable>,
    uniforms: FxHashMap<Uniform, Atom>,
    divisions: Vec<Division>,
    division_numbers: FxHashMap<(Value, Polynomial, Polynomial), usize>,
    clauses: IndexSet<Clause>,

    congruent: FxHashMap<Value, Expression>,
    exact: FxHashMap<(Value, bool), Expression>,
    indices: FxHashMap<String, Atom>,
    trips: FxHashMap<Block, Atom>,
    trip_facts: FxHashMap<Block, Vec<Rc<Fact>>>,
    scopes: FxHashMap<Block, Rc<Scope>>,
    /// The blocks whose checks follow from the other facts.
    proved_checks: FxHashSet<Block>,
    depth: usize,
    steps_left: usize,
    steps_left_in_proof: usize,
}

impl<'a> Model<'a> {
    /// A model of the code from `start` on. Every cycle of the kernel must be one of `flow`'s loops.
    pub(crate) fn new(module: &'a Module, flow: &'a Flow, start: Block) -> Self {
        let position: FxHashMap<_, _> =
            flow.order.iter().flat_map(|block| block.instructions()).zip(0..).collect();
        Self {
            module,
            flow,
            can_ask: start != flow.order[0],
            steps_left: STEPS_PER_INSTRUCTION * (position.len() + 1000),
            position,
            joins: joins(flow),
            returning: returning_blocks(flow.order[0].function()),
            variables: Vec::new(),
            uniforms: FxHashMap::default(),
            divisions: Vec::new(),
            division_numbers: FxHashMap::default(),
            clauses: IndexSet::new(),
            congruent: FxHashMap::default(),
            exact: FxHashMap::default(),
            indices: FxHashMap::default(),
            trips: FxHashMap::default(),
            trip_facts: FxHashMap::default(),
            scopes: FxHashMap::from_iter([(start, Rc::default())]),
            proved_checks: FxHashSet::default(),
            depth: 0,
            steps_left_in_proof: 0,
        }
    }

    /// What it takes for a term of the check that ends `block` to hold.
    pub(crate) fn verdict(&mut self, term: Term, block: Block) -> Option<Verdict> {
        let (left, predicate, right) = comparison(term).filter(|it| it.0.ty().is_int())?;
        let (scope, bits) = (self.scope(block), left.ty().bits());
        let is_signed = matches!(predicate, IntCmp::Slt | IntCmp::Sle);
        let below = |this: &mut Self, left: Value, right: Value, gap: i128| {
            // A number that lies between the least of its type and another of that type has not wrapped.
            let (index, bound) = (this.congruent(left)?, this.exact(right, is_signed)?);
            let least = values::range_of_type(bits, is_signed).0;
            let goals = [bound.minus(&index).offset(-gap), index.offset(-least)];
            this.prove_all(&goals, &scope, Demand::Tight)
        };
        match predicate {
            IntCmp::Eq => {
                let difference = self.congruent(left)?.minus(&self.congruent(right)?);
                self.prove_all(&[difference.map(|it| -it), difference], &scope, Demand::Tight)
            }
            // A length or a divisor is the greater side; LLVM puts a constant on the right.
            IntCmp::Ne if right.as_int().is_some_and(|it| it < 0) => below(self, left, right, 1),
            IntCmp::Ne if right.is_constant() => {
                let is_uniform = self.congruent(left).is_some_and(|it| self.is_uniform(&it.value));
                let (first, second) = if is_uniform { (right, left) } else { (left, right) };
                below(self, first, second, 1).or_else(|| below(self, second, first, 1))
            }
            IntCmp::Ne => None,
            _ => below(self, left, right, matches!(predicate, IntCmp::Ult | IntCmp::Slt).into()),
        }
    }

    /// Leaves out of the facts of later blocks a check that adds nothing to them.
    pub(crate) fn forget_check(&mut self, block: Block) {
        self.proved_checks.insert(block);
    }

    /// Whether, in every launch, an address that is used in `block` lies this many bytes past `base`.
    pub(crate) fn is_offset_within(
        &mut self,
        address: Value,
        base: Value,
        (low, high): (u64, u64),
        block: Block,
    ) -> bool {
        let Some((address, base)) = self.congruent(address).zip(self.congruent(base)) else { return false };
        let (offset, scope) = (address.minus(&base), self.scope(block));
        let goals = [offset.offset(-i128::from(low)), offset.map(|it| (-it).plus(high.into()))];
        self.prove_all(&goals, &scope, Demand::Nothing).is_some_and(|it| it.needs.0.is_empty())
    }

    /// Whether, in every launch, some bytes that are used in `block` end within a number of elements of some size from `base`.
    pub(crate) fn ends_within(
        &mut self,
        (address, bytes): (Value, i128),
        base: Value,
        (count, size): (Value, u64),
        block: Block,
    ) -> bool {
        let mut prove = || {
            let offset = self.congruent(address)?.minus(&self.congruent(base)?);
            let room = self.exact(count, false)?.times(&i128::from(size).into())?;
            let (goals, scope) = ([room.minus(&offset).offset(-bytes), offset], self.scope(block));
            self.prove_all(&goals, &scope, Demand::Nothing)
        };
        prove().is_some_and(|it| it.needs.0.is_empty())
    }

    /// The parameter that an address is made from, the bytes that it lies past that, and what it takes to say so.
    pub(crate) fn in_buffer(&mut self, address: Value) -> Option<(usize, Polynomial, Needs)> {
        let Expression { value, needs } = self.congruent(address)?;
        let kernel = self.flow.order[0].function();
        let parameter = |atom| {
            let Meaning::Opaque(pointer) = self.variable(atom).meaning else { return None };
            let index = pointer.param_index().filter(|_| pointer.ty() == Type::ptr())?;
            let (factor, offset) = value.split(atom);
            (factor == 1.into() && kernel.attr(Slot::Param(index), "byval").is_none())
                .then_some((index, offset))
        };
        let (index, offset) = value.atoms().find_map(parameter)?;
        Some((index, offset, needs))
    }

    /// What it takes for an integer, read as signed, to fit 32 bits in a block; and whether it is then never negative.
    pub(crate) fn smallness(&mut self, value: Value, block: Block) -> Option<(Needs, bool)> {
        let scope = self.scope(block);
        let number = self.congruent(value)?;
        let below = self.prove_all(&[number.map(|it| (-it).plus(SMALL - 1))], &scope, Demand::Loose)?;
        let positive = self.prove_all(std::slice::from_ref(&number), &scope, Demand::Nothing);
        let is_positive = positive.is_some();
        let mut above =
            positive.or_else(|| self.prove_all(&[number.offset(SMALL)], &scope, Demand::Loose))?;
        above.needs.add(&below.needs);
        Some((above.needs, is_positive))
    }

    /// What it takes for a small integer not to be negative in a block.
    pub(crate) fn positiveness(&mut self, value: Value, block: Block) -> Option<Needs> {
        let (number, scope) = (self.congruent(value)?, self.scope(block));
        self.prove_all(&[number], &scope, Demand::Tight).filter(|it| !it.is_doubtful).map(|it| it.needs)
    }

    /// The parameters that a value is a plain sum of, with the thread's index and loops' counters. A hash is no such sum.
    pub(crate) fn summands(&mut self, value: Value) -> Option<Vec<Input>> {
        let number = self.congruent(value)?.value;
        let inputs = |monomial: Monomial| monomial.atoms().filter_map(|atom| self.input(atom));
        let is_plain = |(monomial, factor): (Monomial, i128)| {
            factor.abs() <= 1 << 12
                && monomial.atoms().filter(|&it| !self.is_uniform(&it.into())).count() <= 1
        };
        number.terms().all(is_plain).then(|| number.terms().flat_map(|term| inputs(term.0)).collect())
    }

    fn require(&mut self, clause: Clause) -> Needs {
        Needs(vec![self.clauses.insert_full(clause).0])
    }
}
