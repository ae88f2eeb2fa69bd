//! The kernels for numbers. Types of one width share a kernel wherever a parameter can tell them apart.

use cuda_std::prelude::*;
use cuda_std::warp::Summand;

use crate::device::{self, Bits, Flips, Greatest, Monoid};

#[inline(always)]
fn sum<T: Summand>() -> Monoid<T, impl Fn(T, T) -> T> {
    Monoid(T::ZERO, T::plus)
}

#[kernel(launch_bounds(512, 4), instances(sum_32 = <u32>, sum_64 = <u64>, sum_f32 = <f32>, sum_f64 = <f64>))]
fn reduce_sum<T: Summand>(input: &[T], output: &DeviceCell<T>, state: &[DeviceCell<u64>]) {
    device::reduce(&sum(), input, output, state);
}

#[kernel(launch_bounds(512, 4), instances(greatest_32 = <u32>, greatest_64 = <u64>))]
fn reduce_greatest<T: Bits>(input: &[T], output: &DeviceCell<T>, state: &[DeviceCell<u64>], order: [u64; 3]) {
    device::reduce(&Greatest::new(order), input, output, state);
}

#[kernel(
    launch_bounds(256, 4),
    instances(scan_sum_32 = <u32>, scan_sum_64 = <u64>, scan_sum_f32 = <f32>, scan_sum_f64 = <f64>)
)]
fn scan_sum<T: Summand>(input: &[T], output: &[DeviceCell<T>], state: &[DeviceCell<u64>], inclusive: bool) {
    device::scan(&sum(), device::own_tile(), input, output, state, inclusive);
}

#[kernel(launch_bounds(256, 4), instances(scan_greatest_32 = <u32>, scan_greatest_64 = <u64>))]
fn scan_greatest<T: Bits>(
    input: &[T],
    output: &[DeviceCell<T>],
    state: &[DeviceCell<u64>],
    inclusive: bool,
    order: [u64; 3],
) {
    device::scan(&Greatest::new(order), device::own_tile(), input, output, state, inclusive);
}

#[kernel(
    launch_bounds(384, 2),
    instances(sort_32_32 = <u32, u32>, sort_32_64 = <u32, u64>, sort_64_32 = <u64, u32>, sort_64_64 = <u64, u64>)
)]
fn sort<K: Bits, V: Bits>(
    keys: &[K],
    sorted_keys: &[DeviceCell<K>],
    values: &[V],
    sorted_values: &[DeviceCell<V>],
    state: &[DeviceCell<u64>],
    step: [u64; 4],
) {
    device::sort(|key| key, device::own_tile(), (keys, sorted_keys), (values, sorted_values), state, step);
}

/// `range` has the flips, and then the least and the greatest key to keep.
#[kernel(launch_bounds(512, 3), instances(select_32 = <u32>, select_64 = <u64>))]
fn select<T: Bits>(
    input: &[T],
    output: &[DeviceCell<T>],
    count: &DeviceCell<u64>,
    state: &[DeviceCell<u64>],
    range: [u64; 4],
) {
    let (flips, keys) = (Flips::new(range[0], range[1]), T::low(range[2])..=T::low(range[3]));
    device::select(|item| keys.contains(&flips.key(item)), device::own_tile(), input, output, count, state);
}

/// In a graph, a kernel ahead of another takes a microsecond less than the driver's fill.
#[kernel]
fn clear(mut counts: OutSlice<u64>) {
    if let Some((_, count)) = counts.get_mut() {
        *count = 0;
    }
}

/// `bins` has the least sample, the distance to the greatest, and the bins for each step of one, in fixed point: the whole
/// part, and two words of fraction.
#[kernel(launch_bounds(512, 2), instances(histogram_8 = <u8>, histogram_32 = <u32>, histogram_64 = <u64>))]
fn histogram_of_integers<T: Bits>(input: &[T], counts: &[DeviceCell<u64>], bins: [u64; 5]) {
    let [least, span, whole, high, low] = bins;
    let bin = |sample: T| {
        let distance = T::low(sample.wide().wrapping_sub(least)).wide();
        let times = |word: u64| u128::from(distance) * u128::from(word);
        // A narrow sample needs only the high word of the fraction.
        let fraction = if size_of::<T>() < 8 { times(high) } else { times(high) + (times(low) >> 64) };
        let bin = (distance as u32).wrapping_mul(whole as u32).wrapping_add((fraction >> 64) as u32);
        (T::low(distance) <= T::low(span)).then_some(bin)
    };
    device::histogram(bin, input, counts);
}

macro_rules! histogram_of_floats {
    ($name:ident: $float:ty) => {
        /// `bins` has the least and the greatest sample, and the bins for each step of one.
        #[kernel(launch_bounds(512, 2))]
        fn $name(input: &[$float], counts: &[DeviceCell<u64>], bins: [$float; 3]) {
            let ([least, greatest, scale], last) = (bins, (counts.len() as u32).wrapping_sub(1));
            let bin = |sample: $float| (((sample - least) * scale) as u32).min(last);
            device::histogram(|it| (least..=greatest).contains(&it).then_some(bin(it)), input, counts);
        }
    };
}

histogram_of_floats!(histogram_f32: f32);
histogram_of_floats!(histogram_f64: f64);
