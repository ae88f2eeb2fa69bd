//! What the atoms of a model stand for.

use super::{Atom, Clause, Expression, Model, Needs, Polynomial, SMALL};
use crate::llvm::{Block, Value};

/// A number that the host chooses for a launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// A parameter of this many bits; or, with an offset, a field of one that is a struct.
    Parameter { index: usize, offset: Option<u64>, bits: u32 },
    /// A special register, such as `ntid.x`.
    Shape(String),
}

/// An atom that is the same for the whole grid. A precondition that mentions it also says that it is small.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Uniform {
    Input(Input),
    /// The one over the other, rounded down. Both are small, and a divisor of 0 counts as 1.
    Ratio(Polynomial, Polynomial),
    /// Two to this power.
    Power(Polynomial),
}

#[derive(Clone)]
pub(super) enum Meaning {
    Uniform(Uniform),
    /// Stands for a bound that a search is to find.
    Unknown,
    /// A thread's or a block's index, below this size.
    Index(Atom),
    /// The trips that the loop with this header has made.
    Trips(Block),
    Quotient(usize),
    Remainder(usize),
    /// The greater of two numbers, or the lesser.
    Extreme {
        is_greatest: bool,
        of: [Expression; 2],
    },
    /// A phi, a select or an extended `bool`: the polynomial of whichever operand it takes.
    Choice(Value),
    /// The number in this atom's range that is congruent to another.
    Wrapped(Expression),
    /// The unsigned value of an instruction that is not understood.
    Opaque(Value),
}

pub(super) struct Variable {
    pub(super) meaning: Meaning,
    pub(super) range: (i128, i128),
    /// An atom's own bounds hold only atoms of lower rank.
    pub(super) rank: usize,
    /// Whether it comes from memory, or from arithmetic that is not understood.
    pub(super) is_vague: bool,
}

/// An unsigned division, and what is added to its dividend so that it rounds up.
#[derive(Clone)]
pub(super) struct Division {
    pub(super) dividend: Value,
    pub(super) bias: Expression,
    pub(super) divisor: Expression,
    pub(super) quotient: Atom,
    pub(super) remainder: Atom,
}

/// More than any polynomial of a model can reach, and little enough to add up.
pub(super) const HUGE: i128 = 1 << 110;

impl Model<'_> {
    pub(super) fn variable(&self, atom: Atom) -> &Variable {
        &self.variables[atom.0 as usize - 1]
    }

    pub(super) fn add_atom(
        &mut self,
        meaning: Meaning,
        range: (i128, i128),
        rank: usize,
        is_vague: bool,
    ) -> Atom {
        self.variables.push(Variable { meaning, range, rank, is_vague });
        Atom(self.variables.len() as u32)
    }

    /// The rank of the atom that an instruction computes. The next one is free for the same number, wrapped.
    pub(super) fn rank(&self, value: Value) -> usize {
        self.position.get(&value).map_or(0, |position| 2 * position) + 4
    }

    pub(super) fn lower_rank(&mut self, atom: Atom, rank: usize) {
        let variable = &mut self.variables[atom.0 as usize - 1];
        variable.rank = variable.rank.min(rank);
    }

    /// The atom of a uniform value, which needs to be small.
    pub(super) fn uniform_atom(&mut self, uniform: Uniform, range: (i128, i128)) -> Expression {
        let atom = match self.uniforms.get(&uniform) {
            Some(&atom) => atom,
            None => {
                self.add_atom(Meaning::Uniform(uniform.clone()), (range.0, range.1.min(SMALL - 1)), 0, false)
            }
        };
        let is_given = matches!(uniform, Uniform::Input(_)) && range.1 < SMALL;
        self.uniforms.insert(uniform, atom);
        let needs = if is_given { Needs::default() } else { self.require(Clause::of(atom.into())) };
        Expression { value: atom.into(), needs }
    }

    /// One uniform number over another that is positive.
    pub(super) fn ratio(&mut self, dividend: &Polynomial, divisor: &Polynomial) -> Option<Expression> {
        let constant = dividend.constant_term();
        if let Some((size, rest)) = divisor.as_constant().zip(dividend.plus(-constant).over(divisor)) {
            return Some(rest.plus(constant.div_euclid(size)).into());
        }
        let greatest = self.range(dividend).1.clamp(0, SMALL - 1) / self.range(divisor).0.max(1);
        (self.can_be_tested(dividend) && self.can_be_tested(divisor) && dividend.leading_sign() > 0)
            .then(|| self.uniform_atom(Uniform::Ratio(dividend.clone(), divisor.clone()), (0, greatest)))
    }

    /// A positive multiple of what a number would be if its ratios to constants were not rounded.
    pub(super) fn unrounded(&self, number: &Polynomial) -> Polynomial {
        let without = |number: &Polynomial, atom| {
            let Uniform::Ratio(dividend, divisor) = self.uniform(atom)? else { return None };
            let (factor, rest) = number.split(atom);
            Some(&factor.times(dividend)? + &rest.times(&divisor.as_constant()?.into())?)
        };
        number.atoms().fold(number.clone(), |number, atom| without(&number, atom).unwrap_or(number))
    }

    /// Whether a number falls with the square of an atom.
    pub(super) fn has_square(&self, number: &Polynomial) -> bool {
        let number = self.unrounded(number);
        number
            .atoms()
            .any(|atom| Some(number.split(atom).0).is_some_and(|it| it.has(atom) && it.leading_sign() < 0))
    }

    pub(crate) fn uniform(&self, atom: Atom) -> Option<&Uniform> {
        match &self.variable(atom).meaning {
            Meaning::Uniform(uniform) => Some(uniform),
            _ => None,
        }
    }

    pub(super) fn input(&self, atom: Atom) -> Option<Input> {
        match self.uniform(atom)? {
            Uniform::Input(input) => Some(input.clone()),
            _ => None,
        }
    }

    pub(super) fn is_uniform(&self, number: &Polynomial) -> bool {
        number.atoms().all(|atom| self.uniform(atom).is_some())
    }

    pub(super) fn is_vague(&self, number: &Polynomial) -> bool {
        number.atoms().any(|atom| self.variable(atom).is_vague)
    }

    /// Whether 64 bits hold a polynomial of small monomials, and its factors are those of sizes.
    pub(super) fn can_be_tested(&self, number: &Polynomial) -> bool {
        let limit = |degree: usize| if degree == 0 { SMALL << 20 } else { 1 << 20 };
        number.is_manageable()
            && number.terms().all(|(monomial, factor)| factor.abs() <= limit(monomial.degree()))
    }

    /// The least and the greatest that the atoms' ranges allow. A value past [`HUGE`] is given as that.
    pub(super) fn range(&self, number: &Polynomial) -> (i128, i128) {
        let times = |(a, b): (i128, i128), (c, d): (i128, i128)| {
            let ends = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y).clamp(-HUGE, HUGE));
            (ends.into_iter().fold(HUGE, i128::min), ends.into_iter().fold(-HUGE, i128::max))
        };
        let ranges = number.terms().map(|(monomial, factor)| {
            monomial.atoms().map(|atom| self.variable(atom).range).fold((factor, factor), times)
        });
        // An end that was cut off must not be made up for by the other terms.
        let sum = |total: i128, end: i128, lost: i128| {
            if total == lost || end == lost { lost } else { total + end }
        };
        let (low, high) = ranges.fold((0, 0), |(low, high), (a, b)| (sum(low, a, -HUGE), sum(high, b, HUGE)));
        (low.clamp(-HUGE, HUGE), high.clamp(-HUGE, HUGE))
    }

    pub(super) fn is_never_negative(&self, number: &Polynomial) -> bool {
        self.range(number).0 >= 0
    }
}
