//! The inequalities that hold in a block, because of the branches that lead to it.

use std::rc::Rc;

use super::atoms::Meaning;
use super::floats::Order;
use super::values::range_of_type;
use super::{Demand, Expression, Model, Polynomial, Trust};
use crate::analysis::{Term, comparison, terms};
use crate::llvm::{Block, IntCmp, Opcode, Value};

/// The facts of a scope. Past this, the oldest of those from checks goes, or else the oldest.
const MOST_FACTS: usize = 48;
/// How often a fact is restated.
const MOST_RESTATEMENTS: usize = 3;

/// A number that is not negative.
pub(super) struct Fact {
    pub(super) number: Expression,
    pub(super) trust: Trust,
    /// Whether another fact says the same in simpler terms.
    pub(super) is_restated: bool,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    /// The latest come last.
    pub(super) facts: Vec<Rc<Fact>>,
    pub(super) orders: Vec<Order>,
    /// Whether a thread gets here on some condition that the facts lack.
    pub(super) is_obscure: bool,
}

impl Scope {
    pub(super) fn extend(&mut self, facts: Vec<Rc<Fact>>) {
        self.facts.extend(facts);
        while self.facts.len() > MOST_FACTS {
            self.facts.remove(self.facts.iter().position(|it| it.trust != Trust::Reached).unwrap_or(0));
        }
    }
}

impl Model<'_> {
    pub(super) fn scope_of(&mut self, value: Value) -> Rc<Scope> {
        if value.is_instruction() { self.scope(value.block()) } else { Rc::default() }
    }

    pub(super) fn scope(&mut self, block: Block) -> Rc<Scope> {
        let above = std::iter::successors(Some(block), |&it| self.flow.immediate_dominator(it));
        let missing: Vec<_> = above.take_while(|it| !self.scopes.contains_key(it)).collect();
        for block in missing.into_iter().rev() {
            let scope = self.flow.immediate_dominator(block).map(|parent| self.scope_below(parent, block));
            self.scopes.insert(block, scope.unwrap_or_default());
        }
        Rc::clone(&self.scopes[&block])
    }

    fn scope_below(&mut self, parent: Block, block: Block) -> Rc<Scope> {
        let entries: Vec<_> =
            block.predecessors().filter(|&from| !self.flow.dominates(block, from)).collect();
        let mut scope =
            if entries == [parent] { self.scope_on_edge(parent, block) } else { self.scope(parent) };
        let always_follows = entries == [parent] || self.joins.get(&parent) == Some(&Some(block));
        let may_end_early = self.flow.loop_of(block).is_some_and(|target| {
            let leaves = |(_, to): &(Block, Block)| self.returning.contains(to);
            target.header == block && target.exits().filter(leaves).count() != 1
        });
        if (!always_follows || may_end_early) && !scope.is_obscure {
            Rc::make_mut(&mut scope).is_obscure = true;
        }
        scope
    }

    /// What holds on the way `from` a block `to` its successor.
    pub(super) fn scope_on_edge(&mut self, from: Block, to: Block) -> Rc<Scope> {
        let (scope, targets) = (self.scope(from), Vec::from_iter(from.successors()));
        let is_check = targets.iter().all(|&next| next == to || !self.returning.contains(&next));
        // Whichever trip a loop ends on, what follows it runs.
        let always_follows = self.joins.get(&from) == Some(&Some(to))
            && self.flow.loop_of(from).is_some_and(|target| !target.contains(to));
        match from.terminator().condition().filter(|_| targets[0] != targets[1]) {
            Some(_) if is_check && self.proved_checks.contains(&from) => scope,
            Some(_) if always_follows => scope,
            Some(condition) => Rc::new(self.scope_given(&scope, (condition, targets[0] == to), is_check)),
            None if is_check => scope,
            None => Rc::new(Scope { is_obscure: true, ..Scope::clone(&scope) }),
        }
    }

    /// A scope in which a condition holds too.
    pub(super) fn scope_given(&mut self, outer: &Scope, condition: Term, is_check: bool) -> Scope {
        let mut scope = outer.clone();
        // The terms come last to first, and an earlier one may be needed to read a later one.
        for term in terms(condition).into_iter().rev() {
            scope.orders.extend(Order::of(term));
            scope.orders.drain(..scope.orders.len().saturating_sub(MOST_FACTS));
            let numbers = self.inequalities(term, &scope).unwrap_or_default();
            let is_signed = comparison(term).is_some_and(|it| matches!(it.1, IntCmp::Slt | IntCmp::Sle));
            // A signed parameter that only chooses a path may well be negative, and so not small.
            let is_choice = is_signed && numbers.iter().all(|it| self.is_uniform(&it.value));
            let is_understood = !numbers.is_empty() && !numbers.iter().any(|it| self.is_vague(&it.value));
            scope.is_obscure |= !is_check && (!is_understood || is_choice);
            for number in numbers {
                let trust = if is_check || is_choice { Trust::Near } else { Trust::Reached };
                let chained =
                    if trust == Trust::Reached { self.chained(&number, &scope) } else { Vec::new() };
                for number in chained.into_iter().chain([number]) {
                    scope.extend(self.restatements(number, trust));
                }
            }
        }
        scope
    }

    /// What follows from a guard and an earlier one, as `row < n` does from `row <= column` and `column < n`.
    fn chained(&self, number: &Expression, scope: &Scope) -> Vec<Expression> {
        let indices = |it: &Expression| {
            Vec::from_iter(
                it.value.atoms().filter(|&it| matches!(self.variable(it).meaning, Meaning::Index(_))),
            )
        };
        let guards = scope.facts.iter().filter(|it| it.trust == Trust::Reached && !it.is_restated);
        let sums = guards.filter_map(|guard| {
            let sum = number.plus(&guard.number);
            let is_between = |it: &&Expression| {
                let own = indices(it);
                !own.is_empty() && !own.iter().any(|&it| sum.value.has(it))
            };
            let follows = [number, &guard.number].iter().any(is_between) && !indices(&sum).is_empty();
            follows.then_some(sum)
        });
        sums.collect()
    }

    /// The numbers that are not negative if a term holds.
    fn inequalities(&mut self, term: Term, scope: &Scope) -> Option<Vec<Expression>> {
        if term.0.is_instruction() && term.0.is(Opcode::Trunc) {
            // A `bool`: with its lowest bit set, a number is at least 1.
            return term.1.then(|| Some(vec![self.exact(term.0.operand(0), false)?.offset(-1)]))?;
        }
        let (left, predicate, right) =
            comparison(term).filter(|it| it.0.ty().is_int() && it.0.ty().bits() > 1)?;
        let (bits, is_signed) = (left.ty().bits(), matches!(predicate, IntCmp::Slt | IntCmp::Sle));
        let is_signed = is_signed || (predicate == IntCmp::Ne && right.as_int().is_some_and(|it| it < 0));
        let (low, high) = (self.exact(left, is_signed)?, self.exact(right, is_signed)?);
        let gap = high.minus(&low);
        match predicate {
            IntCmp::Eq => Some(vec![gap.map(|it| -it), gap]),
            IntCmp::Ne => [gap.map(|it| -it), gap].into_iter().find_map(|gap| {
                let verdict = self.prove_all(std::slice::from_ref(&gap), scope, Demand::Nothing)?;
                Some(vec![gap.offset(-1).needing(&verdict.needs)])
            }),
            _ => {
                let gap = gap.offset(-i128::from(matches!(predicate, IntCmp::Ult | IntCmp::Slt)));
                // As unsigned, a number just below 0 is greater than any positive one, so it fails the comparison.
                let (number, half) = (self.congruent(left)?, range_of_type(bits, true));
                if !is_signed
                    && number.value != low.value
                    && let Some(needs) = self.prove_within(&number, half, scope)
                    && let Some(more) = self.prove_within(&high, half, scope)
                {
                    let number = number.needing(&needs).needing(&more);
                    return Some(vec![gap.plus(&low).minus(&number), number, gap]);
                }
                Some(vec![gap])
            }
        }
    }

    /// A fact, and what it says of the numbers that its atoms are made from.
    pub(super) fn restatements(&mut self, number: Expression, trust: Trust) -> Vec<Rc<Fact>> {
        let (mut facts, mut pending) = (Vec::new(), vec![(number, 0)]);
        while let Some((number, depth)) = pending.pop() {
            let simpler = if depth < MOST_RESTATEMENTS { self.restate(&number) } else { None };
            facts.extend(self.rounded_down(&number).map(|number| Fact { number, trust, is_restated: false }));
            facts.push(Fact { number, trust, is_restated: simpler.is_some() });
            pending.extend(simpler.into_iter().flatten().map(|it| (it, depth + 1)));
        }
        facts.into_iter().map(Rc::new).collect()
    }

    fn restate(&mut self, number: &Expression) -> Option<Vec<Expression>> {
        number.value.atoms().find_map(|atom| {
            // The fact is `atom >= least`.
            let (factor, rest) = number.value.split(atom);
            let least = Some(number.map(|_| -&rest)).filter(|_| factor == 1.into())?;
            match self.variable(atom).meaning.clone() {
                Meaning::Quotient(division) => {
                    let divisor = self.divisions[division].divisor.clone();
                    Some(vec![self.dividend(division)?.minus(&least.times(&divisor)?)])
                }
                Meaning::Extreme { is_greatest: false, of } => Some(of.map(|it| it.minus(&least)).into()),
                Meaning::Extreme { is_greatest: true, of } => {
                    let is_too_low =
                        |it: &Expression| self.is_never_negative(&(&least.value - &it.value).plus(-1));
                    let low = of.iter().position(is_too_low)?;
                    Some(vec![of[1 - low].minus(&least).needing(&of[low].needs)])
                }
                _ => None,
            }
        })
    }

    /// If all that varies in a fact is a multiple of some number, the rest can be rounded down to one.
    fn rounded_down(&mut self, number: &Expression) -> Option<Expression> {
        let is_fixed = |term: &(super::Monomial, i128)| term.0.atoms().all(|it| self.uniform(it).is_some());
        let varying: Polynomial = number.value.terms().filter(|term| !is_fixed(term)).collect();
        let step = varying.terms().fold(0, |step, term| greatest_common_divisor(step, term.1.abs()));
        if step <= 1 {
            return None;
        }
        let steps = self.ratio(&(&number.value - &varying), &step.into())?;
        Some(steps.plus(&varying.over(&step.into())?.into()).needing(&number.needs))
    }

    /// The exact number that a division divides.
    pub(super) fn dividend(&mut self, division: usize) -> Option<Expression> {
        Some(self.exact(self.divisions[division].dividend, false)?.plus(&self.divisions[division].bias))
    }
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
