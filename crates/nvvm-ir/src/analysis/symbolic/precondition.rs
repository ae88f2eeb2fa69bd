//! A condition on a launch, in as few clauses as say it.

use indexmap::IndexSet;

use super::{Atom, Model, Needs, Polynomial, Uniform};

/// The most numbers in a clause.
const WIDEST: usize = 4;

/// That at least one of some uniform numbers is not negative.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Clause(Vec<Polynomial>);

impl Clause {
    pub(super) fn of(number: Polynomial) -> Self {
        Self(vec![number])
    }

    pub(crate) fn numbers(&self) -> &[Polynomial] {
        &self.0
    }

    pub(super) fn or(&self, other: &Self) -> Option<Self> {
        let mut numbers = [&self.0[..], &other.0[..]].concat();
        numbers.sort();
        numbers.dedup();
        let is_below =
            |one: &Polynomial, other: &Polynomial| (other - one).as_constant().is_some_and(|gap| gap > 0);
        let is_needed = |&one: &&Polynomial| !numbers.iter().any(|other: &Polynomial| is_below(one, other));
        let numbers = Vec::from_iter(numbers.iter().filter(is_needed).cloned());
        (numbers.len() <= WIDEST).then_some(Self(numbers))
    }
}

/// That some atoms are small, and so is each product of them in the clauses, and that the clauses hold.
#[derive(Default)]
pub(crate) struct Precondition {
    /// Each comes after those that it is made from.
    pub(crate) atoms: Vec<(Atom, Uniform)>,
    pub(crate) clauses: Vec<Clause>,
}

impl Model<'_> {
    fn implies(&self, one: &Clause, other: &Clause) -> bool {
        one.0.iter().all(|known| other.0.iter().any(|wanted| self.is_never_negative(&(wanted - known))))
    }

    fn is_trivial(&self, clause: &Clause) -> bool {
        clause.0.iter().any(|it| self.is_never_negative(it))
    }

    /// Whether meeting `met` is enough for `wanted`, but for which atoms are small.
    pub(crate) fn follows(&self, wanted: &Needs, met: &Precondition) -> bool {
        let mut clauses = wanted.0.iter().map(|&number| &self.clauses[number]);
        clauses.all(|it| self.is_trivial(it) || met.clauses.iter().any(|known| self.implies(known, it)))
    }

    pub(crate) fn precondition(&self, needs: &Needs) -> Precondition {
        let (mut clauses, mut atoms) = (Vec::<Clause>::new(), IndexSet::new());
        for clause in needs.0.iter().map(|&number| &self.clauses[number]) {
            atoms.extend(clause.0.iter().flat_map(Polynomial::atoms));
            if !self.is_trivial(clause) && !clauses.iter().any(|known| self.implies(known, clause)) {
                clauses.retain(|known| !self.implies(clause, known));
                clauses.push(self.shortened(clause));
            }
        }
        let mut next = 0;
        while let Some(&atom) = atoms.get_index(next) {
            match self.uniform(atom) {
                Some(Uniform::Ratio(dividend, divisor)) => {
                    atoms.extend(dividend.atoms().chain(divisor.atoms()))
                }
                Some(Uniform::Power(count)) => atoms.extend(count.atoms()),
                _ => {}
            }
            next += 1;
        }
        atoms.sort();
        let described = |atom| (atom, self.uniform(atom).expect("nothing varies in a clause").clone());
        Precondition { atoms: atoms.into_iter().map(described).collect(), clauses }
    }

    /// Leaves out the numbers that are never greater than another.
    fn shortened(&self, clause: &Clause) -> Clause {
        let mut kept = Vec::<Polynomial>::new();
        for number in &clause.0 {
            if !kept.iter().any(|other| self.is_never_negative(&(other - number))) {
                kept.retain(|other| !self.is_never_negative(&(number - other)));
                kept.push(number.clone());
            }
        }
        Clause(kept)
    }
}
