//! The product of a selected configuration-interaction Hamiltonian and a vector. A warp takes one determinant, and works
//! out its element with each other one by the Slater-Condon rules.

use core::iter;
use core::num::NonZero;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// The occupied orbitals of one spin.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Occupied(u64);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Determinant {
    alpha: Occupied,
    beta: Occupied,
}

/// One electron's move.
struct Hop {
    hole: usize,
    particle: usize,
    sign: f32,
}

impl Occupied {
    fn orbitals(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        iter::from_fn(move || {
            let orbital = NonZero::new(rest)?.trailing_zeros();
            rest &= rest - 1;
            Some(orbital as usize)
        })
    }

    fn degree(self, other: Self) -> u32 {
        (self.0 ^ other.0).count_ones() / 2
    }

    /// The lowest of the moves that lead to `other`.
    fn hop(self, other: Self) -> Hop {
        let hole = (self.0 & !other.0).trailing_zeros() as usize;
        let particle = (other.0 & !self.0).trailing_zeros() as usize;
        let between = (1 << hole.max(particle)) - (2 << hole.min(particle));
        Hop {
            hole,
            particle,
            sign: if (self.0 & between).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 },
        }
    }

    fn after(self, hop: &Hop) -> Self {
        Self(self.0 ^ (1 << hop.hole) ^ (1 << hop.particle))
    }
}

/// Both kinds are packed by their symmetries.
struct Integrals<'a> {
    one: &'a [f32],
    two: &'a [f32],
}

fn pair(i: usize, j: usize) -> usize {
    let (low, high) = (i.min(j), i.max(j));
    high * (high + 1) / 2 + low
}

impl Integrals<'_> {
    fn repulsion(&self, i: usize, j: usize, k: usize, l: usize) -> f32 {
        self.two[pair(pair(i, j), pair(k, l))]
    }

    fn single(&self, from: Occupied, to: Occupied, opposite: Occupied) -> f32 {
        let Hop { hole, particle, sign } = from.hop(to);
        let coulomb = |k| self.repulsion(hole, particle, k, k);
        let like: f32 = from.orbitals().map(|k| coulomb(k) - self.repulsion(hole, k, k, particle)).sum();
        let unlike: f32 = opposite.orbitals().map(coulomb).sum();
        sign * (self.one[pair(hole, particle)] + like + unlike)
    }

    fn double(&self, from: Occupied, to: Occupied) -> f32 {
        let a = from.hop(to);
        let b = from.after(&a).hop(to);
        let direct = self.repulsion(a.hole, a.particle, b.hole, b.particle);
        a.sign * b.sign * (direct - self.repulsion(a.hole, b.particle, b.hole, a.particle))
    }

    /// The element between two determinants, if they differ by one or two electrons.
    fn coupling(&self, bra: Determinant, ket: Determinant) -> Option<f32> {
        match (bra.alpha.degree(ket.alpha), bra.beta.degree(ket.beta)) {
            (1, 0) => Some(self.single(bra.alpha, ket.alpha, bra.beta)),
            (0, 1) => Some(self.single(bra.beta, ket.beta, bra.alpha)),
            (2, 0) => Some(self.double(bra.alpha, ket.alpha)),
            (0, 2) => Some(self.double(bra.beta, ket.beta)),
            (1, 1) => {
                let (a, b) = (bra.alpha.hop(ket.alpha), bra.beta.hop(ket.beta));
                Some(a.sign * b.sign * self.repulsion(a.hole, a.particle, b.hole, b.particle))
            }
            _ => None,
        }
    }
}

#[kernel]
pub fn slater_condon(
    determinants: &[Determinant],
    vector: &[f32],
    diagonal: &[f32],
    one: &[f32],
    two: &[f32],
    product: &[DeviceCell<f32>],
) {
    let (row, lane) = (thread::rank_in_grid() / 32, thread::rank_in_grid() % 32);
    let Some(&bra) = determinants.get(row) else { return };
    let integrals = Integrals { one, two };
    let columns = determinants.iter().zip(vector).skip(lane).step_by(32);
    let sum = Warp::sum(
        columns.filter_map(|(&ket, weight)| Some(integrals.coupling(bra, ket)? * weight)).sum::<f32>(),
    );
    if lane == 0 {
        product[row].store(sum + diagonal[row] * vector[row]);
    }
}
