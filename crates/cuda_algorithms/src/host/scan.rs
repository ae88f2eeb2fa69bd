//! [`Algorithms::inclusive_scan`] and [`Algorithms::exclusive_scan`].

use cuda_launch::{In, Launch, Out, Result, View, ViewMut};
use cuda_std::bytemuck::Pod;

use super::{Algorithms, Kernels, check_len, tiles};
use crate::device::shape::{HEADER, SCAN_THREADS, scan_items, status_words};

/// A way to scan `T`: [`Sum`](super::Sum), [`Min`](super::Min), [`Max`](super::Max), or what [`scan!`](crate::scan!) gives.
pub trait Scan<T> {
    #[doc(hidden)]
    fn launch(
        &self,
        kernels: &Kernels,
        launch: Launch,
        elements: (View<T>, ViewMut<T>),
        state: &mut ViewMut<u64>,
        inclusive: bool,
    ) -> Result<()>;
}

impl Algorithms {
    /// Gives each element of `output`, which is as long as `input`, the total of the input up to and with its own.
    ///
    /// Sums of floats may differ in their last bits from run to run.
    #[doc(alias = "DeviceScan")]
    pub fn inclusive_scan<T: Pod>(
        &mut self,
        operator: impl Scan<T>,
        input: &(impl In<T> + ?Sized),
        output: &mut (impl Out<T> + ?Sized),
    ) -> Result<()> {
        self.scan(operator, input.view(), output.view_mut(), true)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), without each element's own. The first gets the operator's identity.
    ///
    /// ```
    /// # let device = cuda_launch::Device::new()?;
    /// # let mut algorithms = cuda_algorithms::Algorithms::new(&device)?;
    /// let (lengths, mut starts) = (device.upload(&[3u32, 1, 4])?, device.zeros(3)?);
    /// algorithms.exclusive_scan(cuda_algorithms::Sum, &lengths, &mut starts)?;
    /// assert_eq!(starts.to_vec()?, [0, 3, 4]);
    /// # Ok::<(), cuda_launch::Error>(())
    /// ```
    pub fn exclusive_scan<T: Pod>(
        &mut self,
        operator: impl Scan<T>,
        input: &(impl In<T> + ?Sized),
        output: &mut (impl Out<T> + ?Sized),
    ) -> Result<()> {
        self.scan(operator, input.view(), output.view_mut(), false)
    }

    fn scan<T>(
        &mut self,
        operator: impl Scan<T>,
        input: View<T>,
        output: ViewMut<T>,
        inclusive: bool,
    ) -> Result<()> {
        check_len("a scan's output", output.len(), input.len())?;
        let (tiles, launch) = tiles(input.len(), SCAN_THREADS, const { scan_items(size_of::<T>()) });
        let mut state = self.statuses.at_least(HEADER + tiles * status_words(size_of::<T>()))?;
        operator.launch(&self.kernels, launch, (input, output), &mut state, inclusive)
    }
}

struct Own<F>(F);

/// The scan that a user's launcher does.
pub fn own_scan<T>(
    launcher: impl Fn(Launch, View<T>, ViewMut<T>, ViewMut<u64>, bool) -> Result<()>,
) -> impl Scan<T> {
    Own(launcher)
}

impl<T, F: Fn(Launch, View<T>, ViewMut<T>, ViewMut<u64>, bool) -> Result<()>> Scan<T> for Own<F> {
    fn launch(
        &self,
        _: &Kernels,
        launch: Launch,
        (input, output): (View<T>, ViewMut<T>),
        state: &mut ViewMut<u64>,
        inclusive: bool,
    ) -> Result<()> {
        self.0(launch, input, output, state.view_mut(), inclusive)
    }
}
