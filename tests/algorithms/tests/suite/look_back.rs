//! What blocks that run one after another never meet: tiles that wait, and tiles beyond 2^32 elements.
//!
//! These always run on the simulator, since a GPU need not hold all the waiting blocks at once.

use algorithms_test_kernels::Affine;
use cuda_algorithms::__private::own_scan;
use cuda_algorithms::__private::shape::{DIGITS, HEADER, SORT_COUNTS};
use cuda_algorithms::{Algorithms, Order, select, sort};
use cuda_launch::{Buffer, Device, Launch, Result, ViewMut};
use fastrand::Rng;

use crate::own::invertible;
use crate::release::Kernels;
use crate::{assert_same, random, totals};

const SCAN_TILE: usize = 3072;
const SELECT_TILE: usize = 4096;
const SORT_TILE: usize = 1920;

fn start() -> Result<(Device, Kernels, Rng)> {
    let device = Device::simulator();
    let kernels = Kernels::load(&device)?;
    Ok((device, kernels, Rng::with_seed(11)))
}

#[test]
fn a_scan_looks_back_over_more_tiles_than_a_warp_reads() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let (mut algorithms, maps) =
        (Algorithms::new(&device)?, invertible(random(&mut rng, 35 * SCAN_TILE + 1)));
    let (input, mut output) = (device.upload(&maps)?, device.filled(maps.len(), Affine::IDENTITY)?);
    // Only in a cooperative launch does the simulator hold so many blocks.
    let scan = own_scan(|launch, from, mut to, mut state, inclusive| {
        kernels.compose_backwards(launch.cooperative(), &from, &mut to, &mut state, inclusive)
    });
    algorithms.inclusive_scan(scan, &input, &mut output)?;
    assert_same(&output.to_vec()?, &totals(&maps, Affine::IDENTITY, Affine::then)[1..], "");
    Ok(())
}

#[test]
fn a_selection_waits_rather_than_take_an_earlier_launchs_status() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let (mut algorithms, mut values) =
        (Algorithms::new(&device)?, random::<u64>(&mut rng, 3 * SELECT_TILE + 1));
    let (input, mut output, mut count) =
        (device.upload(&values)?, device.zeros(values.len())?, device.zeros(1)?);
    for limit in [3 << 62, 1 << 63, 1 << 60] {
        algorithms.select(select!(kernels.select_backwards, limit), &input, &mut output, &mut count)?;
        values.retain(|&value| value < limit);
        assert_same(&output.slice(..count.get(0)? as usize)?.to_vec()?, &values, limit);
    }
    Ok(())
}

#[test]
fn a_sort_waits_rather_than_take_an_earlier_passs_status() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let (mut algorithms, mut keys) =
        (Algorithms::new(&device)?, random::<[u32; 6]>(&mut rng, 4 * SORT_TILE + 1));
    let (input, mut output) = (device.upload(&keys)?, device.filled(keys.len(), [0; 6])?);
    algorithms.sort(sort!(kernels.sort_backwards, Order::LowBits(12)), &input, &mut output)?;
    keys.sort_by_key(|key| key[0] % 4096);
    assert_same(&output.to_vec()?, &keys, "");
    Ok(())
}

/// A status that outlives all tags is cleared before its own comes round again.
#[test]
fn the_launchs_number_wraps() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let maps = invertible(random(&mut rng, 2 * SCAN_TILE + 1));
    let (input, mut output) = (device.upload(&maps)?, device.filled(maps.len(), Affine::IDENTITY)?);
    // Three tiles have the inclusive statuses of a launch 0 long ago.
    let mut words = vec![2 << 32 | 77; HEADER + 6];
    words[0] = u32::MAX.into();
    let mut state = device.upload(&words)?;
    kernels.compose_backwards(Launch::new(1, 256), &input.slice(..1)?, &mut output, &mut state, true)?;
    assert_eq!(state.get(0)?, 0);
    kernels.compose_backwards(Launch::new(3, 256), &input, &mut output, &mut state, true)?;
    assert_same(&output.to_vec()?, &totals(&maps, Affine::IDENTITY, Affine::then)[1..], "");
    Ok(())
}

/// `buffer` as the end of a slice whose first `skipped` elements do not exist.
fn end_of<'a, T>(device: &'a Device, buffer: &'a mut Buffer<T>, skipped: usize) -> ViewMut<'a, T> {
    // SAFETY: only a simulator gets it, which reports any access to what does not exist.
    unsafe { ViewMut::from_raw_parts(device, buffer.as_ptr().wrapping_sub(skipped), skipped + buffer.len()) }
}

/// The state in which `tiles` tiles are done, with a total of these two words, and two are to come.
fn state_after(device: &Device, tiles: usize, total: [u32; 2]) -> Result<Buffer<u64>> {
    let mut state = device.zeros(HEADER + 2 * (tiles + 2))?;
    state
        .slice_mut(HEADER + 2 * (tiles - 1)..HEADER + 2 * tiles)?
        .copy_from(&total.map(|it| 2 << 32 | u64::from(it)))?;
    Ok(state)
}

#[test]
fn the_last_tiles_of_a_scan_beyond_two_to_the_32() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let (tiles, maps) = ((1 << 32) / SCAN_TILE + 1, invertible(random(&mut rng, SCAN_TILE + 9)));
    let (mut input, mut output) = (device.upload(&maps)?, device.filled(maps.len(), Affine::IDENTITY)?);
    let (skipped, mut state) = (tiles * SCAN_TILE, state_after(&device, tiles, [3, 5])?);
    let (from, mut to) = (end_of(&device, &mut input, skipped), end_of(&device, &mut output, skipped));
    kernels.compose_backwards(Launch::new(2, 256), &from, &mut to, &mut state, true)?;
    assert_same(&output.to_vec()?, &totals(&maps, Affine { scale: 3, shift: 5 }, Affine::then)[1..], "");
    Ok(())
}

#[test]
fn the_last_tiles_of_a_selection_whose_count_passes_two_to_the_32() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let (tiles, kept, mut values) =
        ((1 << 32) / SELECT_TILE + 1, u32::MAX - 99, random(&mut rng, SELECT_TILE + 99));
    let (mut input, mut output, mut count) =
        (device.upload(&values)?, device.zeros(values.len())?, device.zeros(1)?);
    let (from, mut to) =
        (end_of(&device, &mut input, tiles * SELECT_TILE), end_of(&device, &mut output, kept as usize));
    let mut state = state_after(&device, tiles, [kept, 0])?;
    kernels.select_backwards(Launch::new(2, 512), &from, &mut to, &mut count, &mut state, 1 << 63)?;
    values.retain(|&value| value < 1 << 63);
    assert_eq!(count.get(0)?, u64::from(kept) + values.len() as u64);
    assert_same(&output.slice(..values.len())?.to_vec()?, &values, "");
    Ok(())
}

#[test]
fn the_last_tiles_of_a_sorts_pass_beyond_two_to_the_32() -> Result<()> {
    let (device, kernels, mut rng) = start()?;
    let (tiles, mut keys) = ((1 << 32) / SORT_TILE, random::<[u32; 6]>(&mut rng, SORT_TILE + 99));
    let (skipped, mut values) = (tiles * SORT_TILE, Vec::from_iter(0..keys.len() as u32));
    // All earlier keys had the digit 0. These are the statuses of the last such tile.
    let below = |digit| keys.iter().filter(|key| key[0] as usize % DIGITS < digit).count();
    let mut statuses = Vec::from_iter((0..DIGITS).map(|digit| 3 << 59 | (skipped + below(digit)) as u64));
    statuses.resize(3 * DIGITS, 0);

    let (mut input, mut places, mut state) =
        (device.upload(&keys)?, device.upload(&values)?, device.upload(&statuses)?);
    let (mut sorted, mut moved) = (device.filled(keys.len(), [0; 6])?, device.zeros(keys.len())?);
    kernels.sort_backwards(
        Launch::new(2, 384),
        &end_of(&device, &mut input, skipped),
        &mut end_of(&device, &mut sorted, skipped),
        &end_of(&device, &mut places, skipped),
        &mut end_of(&device, &mut moved, skipped),
        &mut end_of(&device, &mut state, SORT_COUNTS + (tiles - 1) * DIGITS),
        [0, 0, 32, 0],
        0,
    )?;
    values.sort_by_key(|&place| keys[place as usize][0] as u8);
    keys.sort_by_key(|key| key[0] as u8);
    assert_same(&sorted.to_vec()?, &keys, "");
    assert_same(&moved.to_vec()?, &values, "");
    Ok(())
}
