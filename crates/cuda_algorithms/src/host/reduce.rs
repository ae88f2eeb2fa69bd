//! [`Algorithms::reduce`].

use cuda_launch::{In, Launch, Out, Result, View, ViewMut};
use cuda_std::bytemuck::Pod;

use super::{Algorithms, Kernels, MOST_BLOCKS_EACH, check_len, looping_blocks};
use crate::device::shape::{HEADER, THREADS};

/// A way to reduce `T`: [`Sum`](super::Sum), [`Min`](super::Min), [`Max`](super::Max), or what
/// [`reduce!`](crate::reduce!) gives.
pub trait Reduction<T> {
    #[doc(hidden)]
    fn launch(
        &self,
        kernels: &Kernels,
        launch: Launch,
        input: View<T>,
        output: ViewMut<T>,
        state: &mut ViewMut<u64>,
    ) -> Result<()>;
}

impl Algorithms {
    /// Combines all of `input` into `output`, which has one element. For no input, that is the operator's identity.
    ///
    /// A sum of floats is the same on each run with the same view and the same GPU.
    ///
    /// ```
    /// # let device = cuda_launch::Device::new()?;
    /// # let mut algorithms = cuda_algorithms::Algorithms::new(&device)?;
    /// let (input, mut least) = (device.upload(&[2.5, f32::NAN, -1.0])?, device.zeros(1)?);
    /// algorithms.reduce(cuda_algorithms::Min, &input, &mut least)?;
    /// assert_eq!(least.get(0)?, -1.0);
    /// # Ok::<(), cuda_launch::Error>(())
    /// ```
    #[doc(alias = "DeviceReduce")]
    pub fn reduce<T: Pod>(
        &mut self,
        operator: impl Reduction<T>,
        input: &(impl In<T> + ?Sized),
        output: &mut (impl Out<T> + ?Sized),
    ) -> Result<()> {
        let (input, output) = (input.view(), output.view_mut());
        check_len("a reduction's output", output.len(), 1)?;
        let each = if input.len() < 1 << 25 { 2 } else { MOST_BLOCKS_EACH };
        let blocks = looping_blocks::<T>(input.len(), THREADS, self.multiprocessors * each);
        let mut state = self.totals.at_least(HEADER + (blocks * size_of::<T>()).div_ceil(8))?;
        operator.launch(&self.kernels, Launch::new(blocks, THREADS), input, output, &mut state)
    }
}

struct Own<F>(F);

/// The reduction that a user's launcher does.
pub fn own_reduction<T>(
    launcher: impl Fn(Launch, View<T>, ViewMut<T>, ViewMut<u64>) -> Result<()>,
) -> impl Reduction<T> {
    Own(launcher)
}

impl<T, F: Fn(Launch, View<T>, ViewMut<T>, ViewMut<u64>) -> Result<()>> Reduction<T> for Own<F> {
    fn launch(
        &self,
        _: &Kernels,
        launch: Launch,
        input: View<T>,
        output: ViewMut<T>,
        state: &mut ViewMut<u64>,
    ) -> Result<()> {
        self.0(launch, input, output, state.view_mut())
    }
}
