//! [`Algorithms::histogram`].

use std::ops::{Bound, RangeBounds};

use cuda_launch::{Error, In, Launch, Out, Result, View, ViewMut};
use cuda_std::bytemuck::{self, Pod};

use super::number::{Kind, Primitive, bits, keys_in};
use super::{Algorithms, Kernels, looping_blocks};
use crate::device::shape::{THREADS, packet};

/// The most blocks for each multiprocessor.
const BLOCKS_EACH: usize = 4;

/// A way to put elements of `T` into bins: [`Even`], or what [`histogram!`](crate::histogram!) gives.
pub trait Binning<T> {
    /// Fails where `launch` would for this many bins, so that a bad call leaves the counts as they are.
    #[doc(hidden)]
    fn check(&self, _bins: usize) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn launch(
        &self,
        kernels: &Kernels,
        launch: Launch,
        input: View<T>,
        counts: &mut ViewMut<u64>,
    ) -> Result<()>;
}

/// Cuts a range of a [`Number`](super::Number) or of `u8` into bins of one width, and counts nothing outside it.
///
/// An integer's bin is exact. A float's is `(x - start) * (bins / (end - start))`, rounded as its type rounds, and its range
/// must be finite.
#[derive(Clone, Copy, Debug)]
pub struct Even<R>(pub R);

impl Algorithms {
    /// Sets each element of `counts` to the number of elements of `input` in that bin. There are 1 to 2^32 - 1 bins.
    ///
    /// ```
    /// # let device = cuda_launch::Device::new()?;
    /// # let mut algorithms = cuda_algorithms::Algorithms::new(&device)?;
    /// let (input, mut counts) = (device.upload(&[0.1f32, 0.9, 0.6, 1.0])?, device.zeros(2)?);
    /// algorithms.histogram(cuda_algorithms::Even(0.0..1.0), &input, &mut counts)?;
    /// assert_eq!(counts.to_vec()?, [1, 2]);
    /// # Ok::<(), cuda_launch::Error>(())
    /// ```
    #[doc(alias = "DeviceHistogram")]
    pub fn histogram<T: Pod>(
        &mut self,
        binning: impl Binning<T>,
        input: &(impl In<T> + ?Sized),
        counts: &mut (impl Out<u64> + ?Sized),
    ) -> Result<()> {
        let (input, mut counts) = (input.view(), counts.view_mut());
        if !(1..=u32::MAX as usize).contains(&counts.len()) {
            return Err(Error::Usage(format!(
                "a histogram has from 1 to 2^32 - 1 bins, not {}",
                counts.len()
            )));
        }
        binning.check(counts.len())?;
        self.kernels.clear(Launch::for_elements(counts.len()), &mut counts)?;
        // A short input is bound by the atomics of its few blocks, so each thread takes only one packet.
        let blocks = match input.len().div_ceil(THREADS * const { packet(size_of::<T>()) }) {
            blocks @ 1..=32 => blocks,
            _ => looping_blocks::<T>(input.len(), THREADS, self.multiprocessors * BLOCKS_EACH),
        };
        binning.launch(&self.kernels, Launch::new(blocks, THREADS), input, &mut counts)
    }
}

/// What the kernels are told of even bins.
enum Bins {
    Integers([u64; 5]),
    Singles([f32; 3]),
    Doubles([f64; 3]),
}

fn float<T>(bits: u64) -> f64 {
    if size_of::<T>() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

fn even_bins<T: Primitive>(range: &impl RangeBounds<T>, bins: usize) -> Result<Bins> {
    let refuse = |why| Error::Usage(format!("a histogram's range {why}"));
    let [least, greatest] = keys_in(range)?.ok_or_else(|| refuse("is empty"))?;
    if T::KIND != Kind::Float {
        let [whole, high, low] =
            fixed_point(bins as u64, u128::from(greatest - least) + 1, size_of::<T>() == 8);
        return Ok(Bins::Integers([bits::<T>(least), greatest - least, whole, high, low]));
    }
    let [start, end] = [range.start_bound(), range.end_bound()].map(|bound| match bound {
        Bound::Unbounded => f64::INFINITY,
        Bound::Included(&it) | Bound::Excluded(&it) if size_of::<T>() == 4 => {
            bytemuck::cast::<T, f32>(it).into()
        }
        Bound::Included(&it) | Bound::Excluded(&it) => bytemuck::cast(it),
    });
    let narrow = |number: f64| if size_of::<T>() == 4 { f64::from(number as f32) } else { number };
    let (width, scale) = (narrow(end - start), narrow(bins as f64 / (end - start)));
    if !width.is_finite() || !scale.is_finite() {
        return Err(refuse("must have a finite width, and one that is not too small to divide by"));
    }
    let numbers = [float::<T>(bits::<T>(least)), float::<T>(bits::<T>(greatest)), scale];
    Ok(if size_of::<T>() == 4 { Bins::Singles(numbers.map(|it| it as f32)) } else { Bins::Doubles(numbers) })
}

/// `bins / width` as a whole part and a fraction of one word or two, rounded up.
///
/// The fraction has twice the bits of `width`. So its error, times any distance below `width`, is under `1 / width`, and
/// does not change the product's whole part.
fn fixed_point(bins: u64, width: u128, has_two_words: bool) -> [u64; 3] {
    let (whole, rest) = (u128::from(bins) / width, (u128::from(bins) % width) << 64);
    let (high, low) = match has_two_words {
        true => (rest / width, ((rest % width) << 64).div_ceil(width)),
        false => (rest.div_ceil(width), 0),
    };
    [whole as u64, high as u64, low as u64]
}

impl<T: Primitive, R: RangeBounds<T>> Binning<T> for Even<R> {
    fn check(&self, bins: usize) -> Result<()> {
        even_bins(&self.0, bins).map(drop)
    }

    fn launch(
        &self,
        kernels: &Kernels,
        launch: Launch,
        input: View<T>,
        counts: &mut ViewMut<u64>,
    ) -> Result<()> {
        match (even_bins(&self.0, counts.len())?, size_of::<T>()) {
            (Bins::Integers(bins), 1) => kernels.histogram_8(launch, &input.cast()?, counts, bins),
            (Bins::Integers(bins), 4) => kernels.histogram_32(launch, &input.cast()?, counts, bins),
            (Bins::Integers(bins), _) => kernels.histogram_64(launch, &input.cast()?, counts, bins),
            (Bins::Singles(bins), _) => kernels.histogram_f32(launch, &input.cast()?, counts, bins),
            (Bins::Doubles(bins), _) => kernels.histogram_f64(launch, &input.cast()?, counts, bins),
        }
    }
}

struct Own<P, F>(P, F);

/// The histogram that a user's launcher makes.
pub fn own_binning<T, P: Copy>(
    parameter: P,
    launcher: impl Fn(Launch, View<T>, ViewMut<u64>, P) -> Result<()>,
) -> impl Binning<T> {
    Own(parameter, launcher)
}

impl<T, P: Copy, F: Fn(Launch, View<T>, ViewMut<u64>, P) -> Result<()>> Binning<T> for Own<P, F> {
    fn launch(&self, _: &Kernels, launch: Launch, input: View<T>, counts: &mut ViewMut<u64>) -> Result<()> {
        self.1(launch, input, counts.view_mut(), self.0)
    }
}
