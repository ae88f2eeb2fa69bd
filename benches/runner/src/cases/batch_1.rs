//! A batch of application kernels, written without sight of the optimiser.

use fastrand::Rng;

use super::Case;

pub(super) const KERNELS: &[&str] = &[];

pub(super) fn case(kernel: &str, _rng: &mut Rng, _small: bool) -> Case {
    unreachable!("`{kernel}` is not in this group")
}
