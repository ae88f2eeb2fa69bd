//! Wide loads and stores, and memory that is used as several types.

use core::slice;

use cuda_std::atomic::AtomicU64;
use cuda_std::bytemuck::{self, Pod, Zeroable};
use cuda_std::vector::U32x4;
use cuda_std::{DeviceCell, cache, thread, unroll};

use super::shape::{IN_FLIGHT, packet};

/// The same bytes, as many cells of `T` as fit. Their address must be aligned for that.
#[inline(always)]
pub(super) fn cells<T: Pod, U: Pod>(memory: &[DeviceCell<U>]) -> &[DeviceCell<T>] {
    const { assert!(align_of::<T>() <= 16, "an element may be aligned to at most 16 bytes") };
    let start = memory.as_ptr().cast::<DeviceCell<T>>();
    assert!(align_of::<T>() <= align_of::<U>() || start.is_aligned());
    // SAFETY: it is aligned and no longer, and cells of plain data may be aliased and hold any bits.
    unsafe { slice::from_raw_parts(start, size_of_val(memory) / size_of::<T>()) }
}

/// The cell as an atomic for this device only. `as_atomic` also orders for the host, which makes a release far slower.
#[inline(always)]
pub(super) fn atomic(cell: &DeviceCell<u64>) -> &AtomicU64 {
    // SAFETY: the layouts are the same. Its operations end as inline PTX, which bears a race with the cell's own.
    unsafe { AtomicU64::from_ptr(cell.as_ptr()) }
}

/// Whether a packet of `T` is whole vectors.
const fn has_vectors<T>() -> bool {
    (packet(size_of::<T>()) * size_of::<T>()).is_multiple_of(16)
}

/// A slice of a kernel's parameter whose packets can be moved as vectors, if `T` has any.
pub(super) struct Packets<'a, E>(&'a [E]);

impl<'a, E> Packets<'a, E> {
    const LEN: usize = packet(size_of::<E>());
    const VECTORS: usize = Self::LEN * size_of::<E>() / 16;

    /// The `len` elements from `start` on, if they are there and aligned.
    #[inline(always)]
    pub(super) fn new(elements: &'a [E], start: usize, len: usize) -> Option<Self> {
        let part = elements.get(start..)?.get(..len)?;
        (!has_vectors::<E>() || part.as_ptr().addr().is_multiple_of(16)).then_some(Self(part))
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.0.len() / Self::LEN
    }
}

impl<T: Pod> Packets<'_, T> {
    /// Fills the start of `to` with a packet. With `EVICT`, it is the first to leave the caches.
    #[inline(always)]
    pub(super) fn load<const EVICT: bool>(&self, index: usize, to: &mut [T]) {
        assert!(index < self.count() && Self::LEN <= to.len());
        if const { !has_vectors::<T>() } {
            return to[0] = self.0[index];
        }
        for part in 0..Self::VECTORS {
            unroll!();
            // SAFETY: the vector lies in both slices, is aligned in global memory, and any bits are a `T`.
            unsafe {
                let from = self.0.as_ptr().cast::<U32x4>().add(index * Self::VECTORS + part);
                let vector = if EVICT { cache::load(from, cache::Load::Streaming) } else { from.read() };
                to.as_mut_ptr().cast::<U32x4>().add(part).write_unaligned(vector);
            }
        }
    }

    /// Loads `N` packets that lie `stride` apart, and then visits their elements.
    #[inline(always)]
    fn visit<const N: usize>(&self, first: usize, stride: usize, visit: &mut impl FnMut(T)) {
        let mut loaded: [[T; 16]; N] = Zeroable::zeroed();
        // One check for all, so that no branch stands between the loads.
        let own = Self(&self.0[first * Self::LEN..][..((N - 1) * stride + 1) * Self::LEN]);
        for (step, packet) in loaded.iter_mut().enumerate() {
            unroll!();
            own.load::<false>(step * stride, packet);
        }
        for packet in &loaded {
            unroll!();
            for &element in &packet[..Self::LEN] {
                unroll!();
                visit(element);
            }
        }
    }
}

impl<T: Pod> Packets<'_, DeviceCell<T>> {
    /// Writes the start of `from` as a packet.
    #[inline(always)]
    pub(super) fn store(&self, index: usize, from: &[T]) {
        assert!(index < self.count() && Self::LEN <= from.len());
        if const { !has_vectors::<T>() } {
            return self.0[index].store(from[0]);
        }
        for part in 0..Self::VECTORS {
            unroll!();
            // SAFETY: as in `load`. The store is inline PTX, which bears a race as a cell's own does.
            unsafe {
                let to = self.0.as_ptr().cast::<U32x4>().add(index * Self::VECTORS + part);
                let vector = from.as_ptr().cast::<U32x4>().add(part).read_unaligned();
                cache::store(to.cast_mut(), vector, cache::Store::Streaming);
            }
        }
    }
}

/// Starts to bring the line with this byte of a kernel's parameter into the L2 cache, if there is such a byte.
#[inline(always)]
pub(super) fn prefetch<T: Pod>(elements: &[T], byte: usize) {
    if let Some(byte) = bytemuck::cast_slice::<T, u8>(elements).get(byte) {
        // SAFETY: it is in global memory.
        unsafe { cache::prefetch_l2(byte) }
    }
}

/// Gives each element of `input` to one thread of a grid whose blocks have `threads`.
#[inline(always)]
pub(super) fn for_each<T: Pod>(input: &[T], threads: usize, mut visit: impl FnMut(T)) {
    let (block, blocks) = (thread::block_idx_x() as usize, thread::grid_dim_x() as usize);
    let (rank, len) = (thread::thread_idx_x() as usize, Packets::<T>::LEN);

    // The packets start at the first aligned element. The few before and after them go one by one.
    let gap = if const { has_vectors::<T>() } { input.as_ptr().addr().wrapping_neg() % 16 } else { 0 };
    let head = (gap / size_of::<T>()).min(input.len());
    let packets = Packets::new(input, head, (input.len() - head) / len * len).unwrap_or(Packets(&[]));
    let count = packets.count();

    // With a thread for each packet, each takes one.
    let own = block * threads + rank;
    let (mut first, end) = match count <= blocks * threads {
        true => (own, count.min(own + 1)),
        false => (block * threads * IN_FLIGHT + rank, count),
    };
    // A trip has no branch, so all its loads start before the first is waited for.
    while first + (IN_FLIGHT - 1) * threads < end {
        unroll!(1);
        packets.visit::<IN_FLIGHT>(first, threads, &mut visit);
        first += blocks * threads * IN_FLIGHT;
    }
    while first < end {
        unroll!(1);
        packets.visit::<1>(first, threads, &mut visit);
        first += threads;
    }

    let mut single = own;
    while let Some(&element) = input.get(if single < head { single } else { single + count * len }) {
        unroll!(1);
        visit(element);
        single += blocks * threads;
    }
}

/// Fills `to` with every 32nd element from `first` on, and with the tile's first past the end. `tile` has from 1 to `whole` elements.
#[inline(always)]
pub(super) fn load_striped<T: Pod>(tile: &[T], whole: usize, first: usize, to: &mut [T]) {
    if tile.len() == whole {
        for (row, element) in to.iter_mut().enumerate() {
            unroll!();
            *element = tile[first + 32 * row];
        }
    } else {
        let (own, padding) = (part_of(tile, first, whole), tile[0]);
        for (row, element) in to.iter_mut().enumerate() {
            unroll!();
            *element = if 32 * row < own.len() { own[32 * row] } else { padding };
        }
    }
}

/// Tile `tile` of `elements`, which is short or empty at their end.
#[inline(always)]
pub(super) fn tile_of<T>(elements: &[T], tile: usize, len: usize) -> &[T] {
    part_of(elements, tile * len, len)
}

/// Up to `len` elements from `start` on. An empty slice from elsewhere would hide that the memory is global.
#[inline(always)]
pub(super) fn part_of<T>(elements: &[T], start: usize, len: usize) -> &[T] {
    let rest = &elements[start.min(elements.len())..];
    &rest[..rest.len().min(len)]
}
