//! Shows that a polynomial is not negative, by putting bounds in place of its varying atoms, the latest first.

use std::rc::Rc;

use super::atoms::{HUGE, Meaning};
use super::facts::{Fact, Scope};
use super::trips::start_and_next;
use super::{
    Atom, Clause, DEEPEST, Demand, Expression, Input, Model, Monomial, Needs, Polynomial, SMALL, Trust,
    Verdict,
};
use crate::analysis::intrinsic_name;
use crate::llvm::{Builder, Opcode, Value};

/// The steps that one proof may take.
const MOST_STEPS: usize = 1000;
const MOST_FREE_STEPS: usize = 24;
/// The most clauses that the choice between two proofs may come to.
const MOST_CLAUSES: usize = 8;

#[derive(Clone, Default)]
struct Proof {
    /// What is left of the goal.
    clauses: Vec<Clause>,
    /// What the bounds rest on.
    needs: Needs,
    is_doubtful: bool,
    /// Whether it has used a bound that no thread need reach.
    is_rough: bool,
}

impl Proof {
    fn needing(mut self, needs: &Needs) -> Self {
        self.needs.add(needs);
        self
    }

    fn and(mut self, other: Self) -> Self {
        self.is_doubtful |= other.is_doubtful;
        self.is_rough |= other.is_rough;
        self.clauses.extend(other.clauses);
        self.clauses.sort();
        self.clauses.dedup();
        self.needing(&other.needs)
    }

    fn or(self, other: Self) -> Self {
        if other.clauses.is_empty() {
            return other;
        }
        let pairs = self.clauses.iter().flat_map(|one| other.clauses.iter().map(|another| one.or(another)));
        match pairs.collect::<Option<Vec<_>>>() {
            Some(clauses) if clauses.len() <= MOST_CLAUSES => {
                Self { clauses, is_doubtful: self.is_doubtful && other.is_doubtful, ..self }
                    .needing(&other.needs)
            }
            _ => self,
        }
    }
}

/// Where a search stands.
#[derive(Clone, Copy)]
struct Path<'s> {
    scope: &'s Scope,
    demand: Demand,
    /// The bound that was used last, and the path to it. None is used twice.
    used: Option<(&'s Polynomial, &'s Path<'s>)>,
}

impl Path<'_> {
    fn has_used(&self, bound: &Polynomial) -> bool {
        std::iter::successors(self.used, |(_, path)| path.used).any(|(it, _)| it == bound || *it == -bound)
    }
}

impl Model<'_> {
    /// What it takes for none of some numbers to be negative.
    pub(super) fn prove_all(
        &mut self,
        goals: &[Expression],
        scope: &Scope,
        demand: Demand,
    ) -> Option<Verdict> {
        let outer = std::mem::replace(&mut self.steps_left_in_proof, MOST_STEPS);
        let proof = goals.iter().try_fold(Proof::default(), |so_far, goal| {
            Some(
                so_far
                    .and(self.search(&goal.value, Path { scope, demand, used: None })?)
                    .needing(&goal.needs),
            )
        });
        self.steps_left_in_proof = outer;
        // A length of a million is a fair bound for a part of its slice, but its square is none for anything.
        let proof = proof.filter(|it| {
            !it.is_rough || !it.clauses.iter().any(|it| it.numbers().iter().all(|it| self.has_square(it)))
        });
        proof.map(|proof| Verdict { is_doubtful: proof.is_doubtful, needs: self.settle(proof) })
    }

    /// What it takes for a number to lie in a range.
    pub(super) fn prove_within(
        &mut self,
        number: &Expression,
        range: (i128, i128),
        scope: &Scope,
    ) -> Option<Needs> {
        let mut needs = Needs::default();
        for (sign, end) in [(1, range.0), (-1, range.1)] {
            let number = number.times(&sign.into())?;
            let verdict =
                self.prove_all(&[number.offset(-sign * end)], scope, Demand::Nothing).or_else(|| {
                    let demand = if end.abs() < SMALL / 16 { Demand::Tight } else { Demand::Loose };
                    self.prove_all(&[number.offset(-sign * end.clamp(-SMALL, SMALL - 1))], scope, demand)
                });
            needs.add(&verdict.filter(|it| !it.is_doubtful)?.needs);
        }
        Some(needs)
    }

    fn settle(&mut self, mut proof: Proof) -> Needs {
        proof.clauses.into_iter().for_each(|clause| proof.needs.add(&self.require(clause)));
        proof.needs
    }

    fn search(&mut self, goal: &Polynomial, path: Path<'_>) -> Option<Proof> {
        let (least, greatest) = self.range(goal);
        if least >= 0 {
            return Some(Proof::default());
        } else if greatest < 0 || !goal.is_manageable() {
            return None;
        }
        self.steps_left_in_proof = self.steps_left_in_proof.checked_sub(1)?;
        self.steps_left = self.steps_left.checked_sub(1)?;
        let latest = goal.atoms().map(|atom| (self.variable(atom).rank, atom)).max();
        let Some((1.., atom)) = latest else { return self.conclude(goal, path) };
        // A proof that asks nothing is short if there is one, and mostly there is none.
        let is_limited = path.demand == Demand::Nothing;
        let kept = if is_limited { self.steps_left_in_proof.saturating_sub(MOST_FREE_STEPS) } else { 0 };
        (self.depth, self.steps_left_in_proof) = (self.depth + 1, self.steps_left_in_proof - kept);
        let proof = (self.depth < DEEPEST).then(|| self.eliminate(goal, atom, path)).flatten();
        (self.depth, self.steps_left_in_proof) = (self.depth - 1, self.steps_left_in_proof + kept);
        proof
    }

    fn eliminate(&mut self, goal: &Polynomial, atom: Atom, path: Path<'_>) -> Option<Proof> {
        let factor = goal.split(atom).0;
        let sign = factor.leading_sign();
        let on_atom = |fact: &&Rc<Fact>| fact.number.value.split(atom).0.leading_sign() == sign;
        let guards: Vec<_> = path.scope.facts.iter().rev().filter(on_atom).cloned().collect();
        if let Some(proof) = self.by_one_fact(goal, atom, &guards) {
            return Some(proof);
        }
        let is_index = matches!(self.variable(atom).meaning, Meaning::Index(_));
        // A fact that brings in no other varying atom is the one that was written to protect this index.
        let fits = |fact: &Rc<Fact>| {
            let is_harmless = |it| {
                goal.has(it)
                    || !matches!(
                        self.variable(it).meaning,
                        Meaning::Index(_) | Meaning::Trips(_) | Meaning::Opaque(_)
                    )
            };
            fact.trust == Trust::Reached && !fact.is_restated && fact.number.value.atoms().all(is_harmless)
        };
        let (fitting, others): (Vec<_>, Vec<_>) = guards.into_iter().partition(fits);

        let mut best = self.try_bounds(goal, atom, &fitting, None, path);
        let is_guarded = best.is_some();
        if !is_settled(best.as_ref(), path) && (!is_guarded || !is_index || is_against_constant(goal)) {
            best = self.by_definition(goal, atom, sign, best, path);
        }
        if !is_guarded && !is_settled(best.as_ref(), path) {
            let links = self.links(atom, path.scope);
            // Of two proofs that are too wide to join, the first is kept.
            best = either(self.try_bounds(goal, atom, &links, None, path), best);
            best = self.try_bounds(goal, atom, &others, best, path);
        }
        best.or_else(|| {
            let (range, is_vague) = (self.variable(atom).range, self.variable(atom).is_vague);
            let end = Some(if sign > 0 { range.0 } else { range.1 }).filter(|end| end.abs() < HUGE)?;
            let is_reached = sign > 0 && !is_vague;
            let number = Expression::from(atom).offset(-end).times(&sign.into())?;
            self.try_bound(goal, atom, &number, if is_reached { Trust::Reached } else { Trust::Far }, path)
        })
    }

    /// Finds a fact that says all. A search might pass it over, and end in a condition that no launch meets.
    fn by_one_fact(&mut self, goal: &Polynomial, atom: Atom, guards: &[Rc<Fact>]) -> Option<Proof> {
        let trips = match self.variable(atom).meaning {
            Meaning::Trips(header) => self.trip_facts(header),
            _ => Vec::new(),
        };
        let factor = goal.split(atom).0;
        guards.iter().chain(&trips).find_map(|fact| {
            let multiple =
                factor.over(&fact.number.value.split(atom).0).filter(|it| self.is_never_negative(it))?;
            let rest = goal - &multiple.times(&fact.number.value)?;
            self.is_never_negative(&rest).then(|| Proof::default().needing(&fact.number.needs))
        })
    }

    fn try_bounds(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        facts: &[Rc<Fact>],
        mut best: Option<Proof>,
        path: Path<'_>,
    ) -> Option<Proof> {
        // From below, a quotient's own guard says more than that it is not negative.
        let is_from_above = goal.split(atom).0.leading_sign() < 0;
        for fact in facts {
            let is_second_best = (fact.is_restated && is_from_above) || fact.trust != Trust::Reached;
            if !is_settled(best.as_ref(), path) && (!is_second_best || best.is_none()) {
                best = either(best, self.try_bound(goal, atom, &fact.number, fact.trust, path));
            }
        }
        best
    }

    /// Takes from the goal the multiple of a number, itself not negative, that leaves it without `atom`.
    fn try_bound(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        bound: &Expression,
        trust: Trust,
        path: Path<'_>,
    ) -> Option<Proof> {
        let ((factor, _), (own, rest)) = (goal.split(atom), bound.value.split(atom));
        if path.has_used(&bound.value) || own.has(atom) || own.leading_sign() != factor.leading_sign() {
            return None;
        }
        let demand = match (trust, path.demand) {
            (Trust::Reached, demand) | (Trust::Near, demand @ Demand::Loose) => demand,
            (Trust::Far, Demand::Loose) if factor.as_constant().is_some() || factor.leading_sign() > 0 => {
                Demand::Loose
            }
            _ => Demand::Nothing,
        };
        let onward = Path { demand, used: Some((&bound.value, &path)), ..path };
        let is_bound = goal.atoms().any(|it| matches!(self.variable(it).meaning, Meaning::Unknown));
        let scale = own.as_constant().map(i128::abs).filter(|_| factor.as_constant().is_some() && !is_bound);
        let scaled = match (factor.over(&own), scale) {
            (Some(multiple), _) => Some((goal.clone(), multiple)),
            // A whole number is not negative if `scale` times it is above `-scale`.
            (None, Some(scale)) => goal
                .times(&scale.into())
                .map(|it| (it.plus(scale - 1), factor.as_constant().unwrap_or(0).abs().into())),
            (None, None) => None,
        };
        let is_exact = scale.is_some() && factor.as_constant().is_some_and(|it| it.abs() == 1);
        let mut best = scaled.and_then(|(goal, multiple)| {
            let needs = self.side_condition(&multiple, path)?;
            Some(self.search(&(&goal - &multiple.times(&bound.value)?), onward)?.needing(&needs))
        });
        // A size need not be close, and a quotient is at most its dividend.
        if best.is_none()
            && path.demand == Demand::Loose
            && own.leading_sign() < 0
            && !is_bound
            && factor.as_constant().is_some_and(|it| it >= -4)
        {
            let needs =
                self.side_condition(&(-&own).plus(-1), path).filter(|_| self.variable(atom).range.0 >= 0);
            best =
                needs.and_then(|needs| Some(self.search(&goal.with(atom, &rest)?, onward)?.needing(&needs)));
        }
        // Rounding down may give a closer bound than the multiple does.
        let may_round = own.leading_sign() < 0 && own != (-1).into() && self.is_uniform(&own) && !is_exact;
        let is_quotient = matches!(self.variable(atom).meaning, Meaning::Quotient(_));
        let would_gain = path.demand == Demand::Tight && (is_quotient || self.is_uniform(&rest));
        if may_round && !is_settled(best.as_ref(), path) && (best.is_none() || would_gain) {
            best = either(self.by_ratio(goal, atom, &rest, &-&own, onward), best);
        }
        best.map(|it| Proof { is_rough: it.is_rough || trust != Trust::Reached, ..it }.needing(&bound.needs))
    }

    /// What it takes for a factor to have the sign that it seems to have.
    fn side_condition(&mut self, positive: &Polynomial, path: Path<'_>) -> Option<Needs> {
        let proof = self.search(positive, Path { demand: Demand::Tight, ..path })?;
        Some(self.settle(proof))
    }

    /// Goes on from `atom * divisor <= most`, by finding uniform bounds of `most`.
    fn by_ratio(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        most: &Polynomial,
        divisor: &Polynomial,
        path: Path<'_>,
    ) -> Option<Proof> {
        let (factor, rest) = goal.split(atom);
        let mut needs = self.side_condition(&-&factor, path).filter(|_| !factor.has(atom))?;
        needs.add(&self.side_condition(&divisor.plus(-1), path)?);
        let unknown = self.add_atom(Meaning::Unknown, (-HUGE, HUGE), 0, false);
        let demand = if path.demand == Demand::Tight { Demand::Tight } else { Demand::Loose };
        let bounds = self.search(&(&unknown.into() - most), Path { demand, ..path })?;
        let mut all = Proof { clauses: Vec::new(), needs, ..bounds }.needing(&bounds.needs);
        for clause in &bounds.clauses {
            let mut best = None;
            for number in clause.numbers() {
                let Some(greatest) = self.ratio(&(&unknown.into() - number), divisor) else { continue };
                let proof = factor.times(&greatest.value).and_then(|it| self.search(&(&it + &rest), path));
                best = either(best, proof.map(|it| it.needing(&greatest.needs)));
            }
            all = all.and(best?);
        }
        Some(all).filter(|_| !bounds.clauses.is_empty())
    }

    /// `dividend = quotient * divisor + remainder`, as two facts.
    fn link(&mut self, division: usize) -> Option<[Rc<Fact>; 2]> {
        let found = self.divisions[division].clone();
        let whole = found.divisor.times(&found.quotient.into())?.plus(&found.remainder.into());
        let zero = self.dividend(division)?.minus(&whole);
        Some([zero.map(|it| -it), zero].map(reached))
    }

    /// Whether a goal falls with a dividend as it rises with the remainder.
    fn is_taken_from_dividend(&mut self, goal: &Polynomial, division: usize) -> bool {
        let dividend = self.dividend(division).map(|it| it.value).unwrap_or_default();
        dividend.atoms().any(|it| !self.is_uniform(&it.into()) && goal.split(it).0.leading_sign() < 0)
    }

    /// The links that lead from an atom to the quotients and remainders of which a scope knows something.
    fn links(&mut self, atom: Atom, scope: &Scope) -> Vec<Rc<Fact>> {
        // That a lane is below a loop's end says nothing of the other indices.
        let is_lane = |atom| match self.variable(atom).meaning {
            Meaning::Remainder(division) => self.divisions[division].divisor.value.as_constant().is_some(),
            _ => false,
        };
        let starts_loop = |number: &Polynomial| number.atoms().any(is_lane) && !number.atoms().all(is_lane);
        let guards = scope
            .facts
            .iter()
            .filter(|fact| fact.trust == Trust::Reached && !starts_loop(&fact.number.value));
        let division = |it: Atom| match self.variable(it).meaning {
            Meaning::Quotient(division) | Meaning::Remainder(division) => Some(division),
            _ => None,
        };
        let mut divisions: Vec<_> =
            guards.flat_map(|fact| fact.number.value.atoms()).filter_map(division).collect();
        divisions.retain(|&it| {
            self.congruent.get(&self.divisions[it].dividend).is_some_and(|it| it.value.has(atom))
        });
        divisions.sort_unstable();
        divisions.dedup();
        divisions.into_iter().filter_map(|division| self.link(division)).flatten().collect()
    }

    /// Uses what an atom is, whatever the scope says of it.
    fn by_definition(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        sign: i128,
        best: Option<Proof>,
        path: Path<'_>,
    ) -> Option<Proof> {
        let (own, is_vague) = (Expression::from(atom), self.variable(atom).is_vague);
        let proof = match self.variable(atom).meaning.clone() {
            Meaning::Index(_) | Meaning::Trips(_) if sign > 0 => {
                self.try_bound(goal, atom, &own, Trust::Reached, path)
            }
            Meaning::Index(size) => self.try_bound(
                goal,
                atom,
                &Expression::from(size).minus(&own).offset(-1),
                Trust::Reached,
                path,
            ),
            Meaning::Trips(header) => {
                let mut facts = self.trip_facts(header);
                facts.sort_by_key(|fact| (fact.trust != Trust::Reached, fact.is_restated));
                self.try_bounds(goal, atom, &facts, None, path)
            }
            Meaning::Quotient(division) => {
                let (divisor, dividend) = (self.divisions[division].divisor.clone(), self.dividend(division));
                let rest =
                    dividend.zip(divisor.times(&own)).map(|(dividend, multiple)| dividend.minus(&multiple));
                let bound = rest.map(|rest| if sign < 0 { rest } else { divisor.offset(-1).minus(&rest) });
                let by_rest = bound.and_then(|it| self.try_bound(goal, atom, &it, Trust::Reached, path));
                let by_link = |this: &mut Self| {
                    let link =
                        this.link(division).filter(|_| goal.has(this.divisions[division].remainder))?;
                    this.try_bounds(goal, atom, &link, None, path)
                };
                let by_zero =
                    (sign > 0).then(|| self.try_bound(goal, atom, &own, Trust::Reached, path)).flatten();
                [by_link(self), by_rest].into_iter().fold(by_zero, |best, next| {
                    if is_settled(best.as_ref(), path) { best } else { either(best, next) }
                })
            }
            Meaning::Remainder(division) if sign < 0 => {
                let divisor = self.divisions[division].divisor.clone();
                // A constant mask on data says what fits a field, and not what is in it.
                let is_field = is_vague && divisor.value.as_constant().is_some();
                let trust = if is_field { Trust::Far } else { Trust::Reached };
                let by_divisor = self.try_bound(goal, atom, &divisor.minus(&own).offset(-1), trust, path);
                let is_wide = divisor.value.as_constant().is_some_and(|size| size > 1024);
                if by_divisor.is_none() || is_wide {
                    let bound = self.dividend(division).map(|it| it.minus(&own));
                    either(
                        by_divisor,
                        bound.and_then(|it| self.try_bound(goal, atom, &it, Trust::Reached, path)),
                    )
                } else {
                    by_divisor
                }
            }
            // In `i - i % n`, the remainder is not 0 where `i` is greatest.
            Meaning::Remainder(division)
                if path.demand == Demand::Tight && self.is_taken_from_dividend(goal, division) =>
            {
                let by_zero = self.try_bound(goal, atom, &own, Trust::Reached, path);
                self.link(division).and_then(|link| self.try_bounds(goal, atom, &link, by_zero, path))
            }
            Meaning::Extreme { is_greatest, of } if is_greatest == (sign > 0) => {
                let bounds = of.map(|it| reached(if is_greatest { own.minus(&it) } else { it.minus(&own) }));
                self.try_bounds(goal, atom, &bounds, None, path)
            }
            Meaning::Extreme { is_greatest, of } => (0..2).try_fold(Proof::default(), |so_far, index| {
                let (taken, other, mut scope) = (&of[index], &of[1 - index], path.scope.clone());
                let lead = if is_greatest { taken.minus(other) } else { other.minus(taken) };
                scope.extend(vec![reached(lead)]);
                Some(so_far.and(self.in_case(goal, atom, taken, &scope, path)?))
            }),
            Meaning::Choice(value) => self.by_cases(goal, atom, value, path),
            Meaning::Wrapped(number) => {
                // Wrapping brings a number that is not below the range down, and one that is not above it up.
                let range = self.variable(atom).range;
                let room =
                    if sign < 0 { number.offset(-range.0) } else { number.map(|it| (-it).plus(range.1)) };
                let bound = number.minus(&own).times(&(-sign).into());
                let is_inside = self.search(&room.value, Path { demand: Demand::Nothing, ..path });
                is_inside.zip(bound).and_then(|(inside, bound)| {
                    self.try_bound(goal, atom, &bound.needing(&inside.needs), Trust::Reached, path)
                })
            }
            Meaning::Opaque(value) if sign < 0 => {
                let bounds = self.ceilings(value, path.scope).into_iter().map(|(ceiling, trust)| {
                    Rc::new(Fact { number: ceiling.minus(&own), trust, is_restated: false })
                });
                self.try_bounds(goal, atom, &bounds.collect::<Vec<_>>(), None, path)
            }
            _ => None,
        };
        either(best, proof)
    }

    /// The numbers that an opaque value is known not to exceed.
    fn ceilings(&mut self, value: Value, scope: &Scope) -> Vec<(Expression, Trust)> {
        if intrinsic_name(value).is_some_and(|name| name == "fptoui.sat") {
            return self
                .float_ceilings(value.operand(0), scope)
                .into_iter()
                .map(|it| (it, Trust::Reached))
                .collect();
        }
        let operands: Vec<_> = match value.opcode().filter(|_| value.is_instruction()) {
            Some(Opcode::And) => value.operands().collect(),
            Some(Opcode::LShr | Opcode::UDiv) => vec![value.operand(0)],
            Some(Opcode::Phi) => {
                let target = self.flow.loop_of(value.block()).filter(|it| it.header == value.block());
                let shrinks = |next: Value| {
                    next.is_instruction()
                        && (next.is(Opcode::LShr) || next.is(Opcode::UDiv))
                        && next.operand(0) == value
                };
                target
                    .and_then(|it| start_and_next(it, value))
                    .filter(|it| shrinks(it.1))
                    .map(|it| it.0)
                    .into_iter()
                    .collect()
            }
            _ => Vec::new(),
        };
        let ceiling = |operand: Value| {
            let number = self.exact(operand, false)?;
            let is_mask = value.is(Opcode::And) && self.is_uniform(&number.value);
            let trust = if is_mask { Trust::Reached } else { Trust::Near };
            Some((number, if operand.is_constant() { Trust::Far } else { trust }))
        };
        operands.into_iter().filter_map(ceiling).collect()
    }

    fn by_cases(&mut self, goal: &Polynomial, atom: Atom, value: Value, path: Path<'_>) -> Option<Proof> {
        let mut cases = Vec::new();
        if value.is(Opcode::Phi) {
            for (arm, from) in value.incoming().into_iter().filter(|it| self.flow.is_reachable(it.1)) {
                let (before, mut scope) = (self.scope_on_edge(from, value.block()), path.scope.clone());
                let is_new = |fact: &&Rc<Fact>| !path.scope.facts.iter().any(|it| Rc::ptr_eq(it, fact));
                scope.extend(before.facts.iter().filter(is_new).cloned().collect());
                scope.is_obscure |= before.is_obscure;
                cases.push((arm, scope));
            }
        } else {
            for holds in [true, false] {
                let arm = match value.opcode()? {
                    Opcode::Select => value.operand(2 - u32::from(holds)),
                    extension => Builder::before(value).cast(extension, Value::bool(holds), value.ty()),
                };
                cases.push((arm, self.scope_given(path.scope, (value.operand(0), holds), false)));
            }
        }
        cases.into_iter().try_fold(Proof::default(), |so_far, (arm, mut scope)| {
            let arm = self.congruent(arm)?;
            // A case that is chosen by a remainder, as at a periodic border, may never meet the extremes of its arm.
            let is_new = |fact: &&Rc<Fact>| !path.scope.facts.iter().any(|it| Rc::ptr_eq(it, fact));
            let is_apart = |it: Atom| {
                matches!(self.variable(it).meaning, Meaning::Remainder(_))
                    && !arm.value.has(it)
                    && !goal.has(it)
            };
            let is_unrelated =
                scope.facts.iter().filter(is_new).any(|it| it.number.value.atoms().any(is_apart));
            scope.is_obscure |= is_unrelated;
            Some(so_far.and(self.in_case(goal, atom, &arm, &scope, path)?))
        })
    }

    /// Goes on in a scope in which `atom` is `value`.
    fn in_case(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        value: &Expression,
        scope: &Scope,
        path: Path<'_>,
    ) -> Option<Proof> {
        for new in scope.facts.iter().filter(|new| !path.scope.facts.iter().any(|it| Rc::ptr_eq(it, new))) {
            let contradicts = |other: &Polynomial| self.range(&(&new.number.value + other)).1 < 0;
            if contradicts(&0.into()) {
                return Some(Proof::default().needing(&new.number.needs));
            } else if let Some(old) = path.scope.facts.iter().find(|old| contradicts(&old.number.value)) {
                return Some(Proof::default().needing(&new.number.needs).needing(&old.number.needs));
            }
        }
        Some(self.search(&goal.with(atom, &value.value)?, Path { scope, ..path })?.needing(&value.needs))
    }

    /// Makes a clause of a goal in which nothing varies.
    fn conclude(&mut self, goal: &Polynomial, path: Path<'_>) -> Option<Proof> {
        let uniform: Vec<_> =
            path.scope.facts.iter().filter(|it| self.is_uniform(&it.number.value)).collect();
        if let Some(fact) = uniform.iter().find(|fact| self.is_never_negative(&(goal - &fact.number.value))) {
            return Some(Proof::default().needing(&fact.number.needs));
        }
        let is_bound = !self.is_uniform(goal);
        let is_shape = |atom| matches!(self.input(atom), Some(Input::Shape(_)));
        let is_on_shape = goal.atoms().all(is_shape);
        // With nothing left but a constant, it asks for a multiple.
        let unrounded = Some(self.unrounded(goal)).filter(|it| !is_bound && it.as_constant().is_none());
        let has_hope = [goal].into_iter().chain(&unrounded).all(|it| can_outweigh(it, is_on_shape))
            && goal.constant_term() > -SMALL / 2;
        let is_roomy = path.demand != Demand::Loose || is_bound || goal.constant_term() > SMALL / 4;
        if path.demand == Demand::Nothing || !has_hope || !is_roomy || !self.can_be_tested(goal) {
            return None;
        }
        let mut proof = Proof { clauses: vec![Clause::of(goal.clone())], ..Proof::default() };
        if path.demand != Demand::Tight {
            return Some(proof);
        }
        // Code that the launch never runs asks nothing of it. That is no matter where a size of 0 is what skips it.
        let is_size = |atom| goal.split(atom).0.leading_sign() < 0;
        for fact in uniform.iter().filter(|it| it.trust == Trust::Reached && !is_bound) {
            let opposite = (-&fact.number.value).plus(-1);
            if !opposite.atoms().all(is_size) && self.can_be_tested(&opposite) && self.range(&opposite).1 >= 0
            {
                let exempt = Proof { clauses: vec![Clause::of(opposite)], ..Proof::default() };
                proof = proof.or(exempt.needing(&fact.number.needs));
            }
        }
        // Whatever else guards an index, its slice is likely to be as long as one product of parameters.
        let mut sizes =
            goal.plus(-i128::from(is_bound)).terms().filter(|term| term.1 < 0).collect::<Vec<_>>();
        sizes.retain(|(monomial, _)| !is_bound || monomial.degree() > 0);
        let is_shape = |atom| matches!(self.input(atom), Some(Input::Shape(_)));
        // An array, though, is as long as a block's side.
        let is_array = is_against_constant(goal);
        let lengths = goal.terms().filter(|term| term.1 > 0 && term.0.degree() > 0).count();
        let is_natural = lengths <= 1
            && sizes.len() <= 1
            && sizes.iter().all(|term| term.0.atoms().all(|it| is_shape(it) == is_array));
        proof.is_doubtful = path.scope.is_obscure && !is_natural;
        Some(proof)
    }
}

/// Whether a goal can hold for sizes above 1. `n - n * m` cannot, and nor can `64 - 64 * n`. A block's side may well be 1.
fn can_outweigh(goal: &Polynomial, is_on_shape: bool) -> bool {
    let is_outweighed = |gain: (Monomial, i128)| {
        let gain = Polynomial::from_iter([gain]);
        let is_multiple =
            |loss| Polynomial::from_iter([loss]).over(&gain).is_some_and(|it| it.as_constant().is_none());
        gain.as_constant().is_none_or(|it| it == 1 || !is_on_shape)
            && goal.terms().filter(|it| it.1 < 0).any(is_multiple)
    };
    goal.terms().any(|term| term.1 > 0 && !is_outweighed(term))
}

/// Whether a goal says that something is at most a constant.
fn is_against_constant(goal: &Polynomial) -> bool {
    goal.terms().all(|(monomial, factor)| factor < 0 || monomial.degree() == 0)
}

fn reached(number: Expression) -> Rc<Fact> {
    Rc::new(Fact { number, trust: Trust::Reached, is_restated: false })
}

fn either(first: Option<Proof>, second: Option<Proof>) -> Option<Proof> {
    first.into_iter().chain(second).reduce(Proof::or)
}

/// Whether another proof could add nothing: only a tight one gains from a second way to hold.
fn is_settled(best: Option<&Proof>, path: Path<'_>) -> bool {
    best.is_some_and(|proof| proof.clauses.is_empty() || path.demand != Demand::Tight)
}
