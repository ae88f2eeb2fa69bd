//! The kernels that come with the crate.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

use cuda_algorithms::{Binning, Even, Max, Min, Number, Order, Reduction, Scan, Sum, Within};
use cuda_launch::Result;
use cuda_std::bytemuck::Pod;
use fastrand::Rng;

use crate::{Framed, cases, random, start, totals};

trait Sample: Number {
    const LEAST: Self;
    const GREATEST: Self;
    const SPECIAL: [Self; 8];

    fn order(&self, other: &Self) -> Ordering;

    /// Random bits, with many equal and special values among them.
    fn mixed(rng: &mut Rng, len: usize) -> Vec<Self> {
        let mut values = random(rng, len);
        (0..len / 4).for_each(|_| values[rng.usize(..len)] = Self::SPECIAL[rng.usize(..8)]);
        values
    }
}

macro_rules! samples {
    (integers $($integer:ty),*; floats $($float:ident),*) => {
        $(impl Sample for $integer {
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;
            const SPECIAL: [Self; 8] = [0, 1, !0, Self::MIN, Self::MAX, Self::MAX / 2, 255, 256];

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        })*
        $(impl Sample for $float {
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;
            const SPECIAL: [Self; 8] =
                [0.0, -0.0, Self::NAN, -Self::NAN, Self::from_bits(!0), Self::from_bits(1), Self::LEAST, Self::GREATEST];

            fn order(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }
        })*
    };
}

samples!(integers u32, i32, u64, i64; floats f32, f64);

/// Reduces and scans what `make` gives, for each case.
fn folds<T: Number>(
    (operator, identity, combine): (impl Reduction<T> + Scan<T> + Copy + Debug, T, impl Fn(T, T) -> T),
    cases: &[(usize, usize)],
    make: impl Fn(&mut Rng, usize) -> Vec<T>,
) -> Result<()> {
    let (device, mut algorithms, mut rng) = start()?;
    for (index, &(len, offset)) in cases.iter().enumerate() {
        let (values, case) = (make(&mut rng, len), (operator, len, offset));
        let (input, totals) = (Framed::of(&device, &values, offset)?, totals(&values, identity, &combine));
        let (mut total, mut output) =
            (Framed::blank(&device, 1, offset)?, Framed::blank(&device, len, offset / 2)?);
        algorithms.reduce(operator, &input.input()?, &mut total.output()?)?;
        total.expect(&totals[len..], case)?;
        if index % 2 == 0 {
            algorithms.inclusive_scan(operator, &input.input()?, &mut output.output()?)?;
            output.expect(&totals[1..], case)?;
        } else {
            algorithms.exclusive_scan(operator, &input.input()?, &mut output.output()?)?;
            output.expect(&totals[..len], case)?;
        }
    }
    Ok(())
}

#[test]
fn sums_of_integers_wrap() -> Result<()> {
    folds((Sum, 0, u32::wrapping_add), &cases(16384), random)?;
    folds((Sum, 0, i64::wrapping_add), &cases(3072), random)?;
    // The simulator's 16 blocks then loop.
    folds((Sum, 0, i32::wrapping_add), &[(140_001, 1)], random)
}

#[test]
fn sums_of_floats() -> Result<()> {
    let whole = |rng: &mut Rng, len| Vec::from_iter((0..len).map(|_| rng.i8(..)));
    let cases = [(0, 0), (70, 1), (17000, 0)];
    folds((Sum, 0.0, |a, b| a + b), &cases, |rng, len| whole(rng, len).into_iter().map(f32::from).collect())?;
    folds((Sum, 0.0, |a, b| a + b), &cases, |rng, len| whole(rng, len).into_iter().map(f64::from).collect())?;

    let (device, mut algorithms, _) = start()?;
    let (input, mut sums) = (device.upload(&[1.0, f32::NAN, 2.0])?, device.zeros(3)?);
    algorithms.inclusive_scan(Sum, &input, &mut sums)?;
    assert_eq!(Vec::from_iter(sums.to_vec()?.into_iter().map(f32::is_nan)), [false, true, true]);
    Ok(())
}

fn extremes<T: Sample>(long: usize) -> Result<()> {
    let pick =
        |wanted| move |a: T, b: T| if b.partial_cmp(&b).is_some() && b.order(&a) == wanted { b } else { a };
    let cases = [(0, 0), (long, 0), (8, 1), (6, 0), (4, 2)];
    // The short ones start with NaNs or hold nothing else, and the next has only the zeros besides.
    let make = |rng: &mut Rng, len| match len {
        4 => [2, 3, 4, 2].map(|i| T::SPECIAL[i]).to_vec(),
        6 => [2, 0, 1, 3, 0, 1].map(|i| T::SPECIAL[i]).to_vec(),
        8 => T::SPECIAL.to_vec(),
        _ => random(rng, len),
    };
    folds((Min, T::GREATEST, pick(Ordering::Less)), &cases, make)?;
    folds((Max, T::LEAST, pick(Ordering::Greater)), &cases, make)
}

#[test]
fn extremes_ignore_nans_and_order_zeros() -> Result<()> {
    extremes::<f32>(17000)?;
    extremes::<f64>(7000)?;
    extremes::<u32>(90)?;
    extremes::<i32>(90)?;
    extremes::<u64>(90)?;
    extremes::<i64>(90)
}

/// Each value is its key's first place, so the result also shows that the sort is stable.
fn sorts<K: Sample, V: Number + From<u32>>(
    order: Order,
    cases: &[(usize, usize)],
    compare: impl Fn(&K, &K) -> Ordering,
) -> Result<()> {
    let (device, mut algorithms, mut rng) = start()?;
    for &(len, offset) in cases {
        let (keys, mut places) = (K::mixed(&mut rng, len), Vec::from_iter(0..len as u32));
        let as_values = |places: &[u32]| Vec::from_iter(places.iter().map(|&place| V::from(place)));
        let (input, values) =
            (Framed::of(&device, &keys, offset)?, Framed::of(&device, &as_values(&places), 1)?);
        places.sort_by(|&a, &b| compare(&keys[a as usize], &keys[b as usize]));
        let (mut sorted, mut moved) =
            (Framed::blank(&device, len, offset)?, Framed::blank(&device, len, offset)?);
        if offset == 0 && len % 2 == 1 {
            algorithms.sort(order, &input.input()?, &mut sorted.output()?)?;
        } else {
            let (sorted, values) = (&mut sorted.output()?, values.input()?);
            algorithms.sort_pairs(order, &input.input()?, sorted, &values, &mut moved.output()?)?;
            moved.expect(&as_values(&places), (order, len))?;
        }
        sorted.expect(&Vec::from_iter(places.iter().map(|&place| keys[place as usize])), (order, len))?;
        input.expect(&keys, "the input")?;
    }
    Ok(())
}

#[test]
fn sorts_are_stable_at_each_length() -> Result<()> {
    sorts::<u32, u32>(Order::Ascending, &cases(7680), u32::cmp)
}

#[test]
fn sorts_of_each_type_in_both_orders() -> Result<()> {
    fn both<K: Sample, V: Number + From<u32>>(ascending: usize, descending: usize) -> Result<()> {
        sorts::<K, V>(Order::Ascending, &[(ascending, 1)], K::order)?;
        sorts::<K, V>(Order::Descending, &[(descending, 1)], |a, b| b.order(a))
    }
    both::<i32, u64>(200, 5761)?;
    both::<f32, u32>(7700, 200)?;
    both::<i64, u32>(5761, 200)?;
    both::<f64, f64>(200, 5760)?;
    sorts::<u64, u64>(Order::Descending, &[(5800, 0)], |a, b| b.cmp(a))
}

#[test]
fn a_sort_by_low_bits_ignores_the_others() -> Result<()> {
    for (bits, len) in [(1, 300), (8, 300), (11, 7700), (17, 300), (32, 301)] {
        sorts::<u32, u32>(Order::LowBits(bits), &[(len, 0)], |a, b| {
            (a << (32 - bits)).cmp(&(b << (32 - bits)))
        })?;
    }
    sorts::<u64, u32>(Order::LowBits(35), &[(300, 0)], |a, b| (a << 29).cmp(&(b << 29)))
}

fn selects<T: Sample>(cases: &[(usize, usize)], ranges: &[(Bound<T>, Bound<T>)]) -> Result<()> {
    let (device, mut algorithms, mut rng) = start()?;
    for (&(len, offset), &range) in
        cases.iter().flat_map(|case| ranges.iter().map(move |range| (case, range)))
    {
        let mut values = T::mixed(&mut rng, len);
        let (input, mut count) = (Framed::of(&device, &values, offset)?, Framed::blank(&device, 1, 0)?);
        let mut output = Framed::blank(&device, len, offset)?;
        algorithms.select(Within(range), &input.input()?, &mut output.output()?, &mut count.output()?)?;
        values.retain(|value| value.partial_cmp(value).is_some() && range.contains(value));
        output.expect(&values, (range, len))?;
        count.expect(&[values.len() as u64], (range, len))?;
    }
    Ok(())
}

#[test]
fn selections_keep_the_order() -> Result<()> {
    let all = (Bound::Unbounded, Bound::Unbounded);
    selects(&cases(8192), &[(Bound::Included(1u32), Bound::Excluded(1 << 31)), all])?;
    selects(&cases(4096), &[(Bound::Excluded(-1i64), Bound::Unbounded)])
}

#[test]
fn selections_treat_bounds_as_a_range_does() -> Result<()> {
    fn each_range<T: Sample>(ends: [T; 3]) -> Result<()> {
        let mut bounds = vec![Bound::Unbounded];
        bounds.extend(ends.iter().flat_map(|&end| [Bound::Included(end), Bound::Excluded(end)]));
        let ranges = bounds.iter().flat_map(|&it| [(it, Bound::Unbounded), (Bound::Unbounded, it), (it, it)]);
        selects(&[(200, 0)], &Vec::from_iter(ranges))
    }
    each_range([0.0, -0.0, f32::INFINITY])?;
    each_range([-0.0, -1.5, f64::NEG_INFINITY])?;
    each_range([i32::MIN, 0, i32::MAX])?;
    each_range([0, 256, u64::MAX])
}

fn counts<T: Pod + Debug>(
    binning: impl Binning<T> + Clone + Debug,
    (values, bins): (&[T], usize),
    bin: impl Fn(T) -> Option<usize>,
) -> Result<()> {
    let (device, mut algorithms, _) = start()?;
    for (len, offset) in [(values.len(), 1), (0, 0), (5, 2)] {
        let (input, mut counts) =
            (Framed::of(&device, &values[..len], offset)?, Framed::blank(&device, bins, 1)?);
        algorithms.histogram(binning.clone(), &input.input()?, &mut counts.output()?)?;
        let mut expected = vec![0; bins];
        values[..len].iter().filter_map(|&value| bin(value)).for_each(|bin| expected[bin] += 1);
        counts.expect(&expected, (&binning, bins, len))?;
    }
    Ok(())
}

#[test]
fn an_integers_bin_is_exact() -> Result<()> {
    fn exact<T>(least: T, greatest: T, bins: usize, random_len: usize) -> Result<()>
    where
        T: Pod + Debug + Into<i128> + TryFrom<i128>,
        Even<std::ops::RangeInclusive<T>>: Binning<T>,
    {
        let (start, width) = (least.into(), greatest.into() - least.into() + 1);
        // The numbers on both sides of each bin's edge.
        let edges = (0..=bins as i128).map(|bin| start + bin * width / bins as i128);
        let near = edges.flat_map(|edge| edge - 1..=edge + 1).filter_map(|it| T::try_from(it).ok());
        let values = Vec::from_iter(near.chain(random(&mut Rng::with_seed(3), random_len)));
        let bin = |value: T| Some(value.into() - start).filter(|it| (0..width).contains(it));
        counts(Even(least..=greatest), (&values, bins), |it| Some((bin(it)? * bins as i128 / width) as usize))
    }
    exact(0, u8::MAX, 256, 40_000)?;
    exact(10u8, 200, 7, 500)?;
    exact(0, u32::MAX, 8192, 500)?;
    exact(-1_000_000_007i32, 2_000_000_011, 8193, 500)?;
    exact(-3i32, 3, 20, 9)?;
    exact(i64::MIN, i64::MAX, 999, 500)?;
    exact(5, u64::MAX - 58, 1001, 500)
}

#[test]
fn a_floats_bin() -> Result<()> {
    let rng = &mut Rng::with_seed(3);
    let mut singles = f32::mixed(rng, 200);
    singles.extend((0..9000).map(|_| rng.f32() * 5.0 - 1.0).chain([3.0, 3f32.next_down()]));
    let bin = |x: f32| ((x * (10.0 / 3.0)) as usize).min(9);
    counts(Even(0.0..3.0), (&singles, 10), |x| (0.0..3.0).contains(&x).then(|| bin(x)))?;
    let doubles = Vec::from_iter(singles.into_iter().map(f64::from));
    let bin = |x: f64| (((x + 0.5) * 2.0) as usize).min(6);
    counts(Even(-0.5..=3.0), (&doubles, 7), |x| (-0.5..=3.0).contains(&x).then(|| bin(x)))
}
