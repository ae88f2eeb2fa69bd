//! The choices that make a kernel. Any list of numbers makes some valid kernel, so shrinking only edits the list.

use std::ops::Range;

use fastrand::Rng;

/// A source of choices, which records them. The choice 0 is always the simplest.
pub(super) struct Tape {
    source: Source,
    pub(super) choices: Vec<u32>,
    /// The choices of each statement and expression, with a name for its kind.
    pub(super) spans: Vec<(&'static str, Range<usize>)>,
}

enum Source {
    /// `taste` has a bit for each alternative of a [`Tape::favoured`] choice.
    Random {
        rng: Rng,
        taste: u64,
    },
    Replayed(std::vec::IntoIter<u32>),
}

impl Tape {
    pub(super) fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let taste = match rng.u8(..4) {
            0 => u64::MAX,
            1 => rng.u64(..),
            _ => rng.u64(..) & rng.u64(..),
        };
        Self { source: Source::Random { rng, taste }, choices: Vec::new(), spans: Vec::new() }
    }

    /// Gives these choices where they are possible, and 0 otherwise.
    pub(super) fn replaying(choices: Vec<u32>) -> Self {
        Self { source: Source::Replayed(choices.into_iter()), choices: Vec::new(), spans: Vec::new() }
    }

    fn draw(&mut self, is_possible: impl Fn(u32) -> bool, random: impl FnOnce(&mut Rng, u64) -> u32) -> u32 {
        let choice = match &mut self.source {
            Source::Random { rng, taste } => random(rng, *taste),
            Source::Replayed(choices) => choices.next().filter(|&it| is_possible(it)).unwrap_or(0),
        };
        self.choices.push(choice);
        choice
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.draw(|choice| (choice as usize) < count, |rng, _| rng.u32(..count as u32)) as usize
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Whether something happens that does so `percent` times in 100.
    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.weighted(&[100 - percent, percent]) == 1
    }

    /// An index into `weights`, of which the first is not 0.
    pub(super) fn weighted(&mut self, weights: &[u32]) -> usize {
        self.with_weights(weights, |_, _| 1)
    }

    /// The same, but each kernel has its own favourites. Faults often need a loop that does only one or two things.
    pub(super) fn favoured(&mut self, weights: &[u32]) -> usize {
        self.with_weights(weights, |taste, index| if taste >> index & 1 == 1 { 30 } else { 1 })
    }

    fn with_weights(&mut self, weights: &[u32], factor: impl Fn(u64, usize) -> u32) -> usize {
        let random = |rng: &mut Rng, taste| {
            let scaled = || weights.iter().enumerate().map(|(index, weight)| weight * factor(taste, index));
            let (point, mut sum) = (rng.u32(..scaled().sum::<u32>()), 0);
            let reaches = |weight| {
                sum += weight;
                sum > point
            };
            scaled().position(reaches).expect("the point is below the sum") as u32
        };
        self.draw(|choice| weights.get(choice as usize).is_some_and(|&weight| weight > 0), random) as usize
    }

    pub(super) fn bits(&mut self) -> u128 {
        (0..4).fold(0, |bits, _| bits << 32 | u128::from(self.draw(|_| true, |rng, _| rng.u32(..))))
    }
}
