//! [`GridView`], a slice with two or three dimensions.

use core::marker::PhantomData;
use core::ops::Index;

/// The sizes of a grid, slowest first, and the elements from the start of one row to that of the next.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Layout<const D: usize> {
    pub(crate) shape: [usize; D],
    pitch: usize,
}

impl<const D: usize> Layout<D> {
    /// The offset of an element, if each coordinate is in range. No two elements have the same.
    #[inline(always)]
    pub(crate) fn offset(&self, at: [usize; D]) -> Option<usize> {
        const { assert!(D == 2 || D == 3, "a grid has two or three dimensions") };
        let (y, x) = (D - 2, D - 1);
        if at[0] < self.shape[0] && at[y] < self.shape[y] && at[x] < self.shape[x] {
            let row = if D == 3 { at[0] * self.shape[y] + at[y] } else { at[y] };
            // SAFETY: the element is in a slice. Without the promise, LLVM would test its address for null.
            return Some(unsafe { (row * self.pitch).unchecked_add(at[x]) });
        }
        None
    }
}

/// A `&[T]` with two or three dimensions, whose every coordinate is checked: `image[[y, x]]`, `volume[[z, y, x]]`.
///
/// As a kernel's parameter it gets its shape and pitch from the host's `cuda_launch::Grid`. A view of
/// [`DeviceCell`](crate::DeviceCell)s can be written.
///
/// ```
/// use cuda_std::GridView;
///
/// let image = GridView::new(&[1, 2, 3, 4, 5, 6], [2, 3]);
/// assert_eq!((image[[1, 0]], image.get([0, 3])), (4, None));
/// ```
#[repr(C)]
pub struct GridView<'a, T, const D: usize = 2> {
    start: *const T,
    layout: Layout<D>,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a `&[T]`.
unsafe impl<T: Sync, const D: usize> Send for GridView<'_, T, D> {}
// SAFETY: as above.
unsafe impl<T: Sync, const D: usize> Sync for GridView<'_, T, D> {}

impl<T, const D: usize> Clone for GridView<'_, T, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for GridView<'_, T, D> {}

impl<'a, T, const D: usize> GridView<'a, T, D> {
    /// Views the start of `elements` as rows without gaps. `shape` is `[height, width]` or `[depth, height, width]`.
    ///
    /// # Panics
    /// If there are too few elements.
    #[inline(always)]
    #[track_caller]
    pub fn new(elements: &'a [T], shape: [usize; D]) -> Self {
        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        assert!(count.is_some_and(|count| count <= elements.len()), "the slice is too short for this shape");
        Self { start: elements.as_ptr(), layout: Layout { shape, pitch: shape[D - 1] }, borrow: PhantomData }
    }

    /// `[height, width]` or `[depth, height, width]`.
    #[inline(always)]
    pub fn shape(&self) -> [usize; D] {
        self.layout.shape
    }

    /// The element at `[y, x]` or `[z, y, x]`; `None` if a coordinate is out of range.
    #[inline(always)]
    pub fn get(&self, at: [usize; D]) -> Option<&'a T> {
        // SAFETY: the host or `new` has checked that the borrowed slice holds every element of the shape.
        self.layout.offset(at).map(|offset| unsafe { &*self.start.add(offset) })
    }
}

impl<T, const D: usize> Index<[usize; D]> for GridView<'_, T, D> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, at: [usize; D]) -> &T {
        // A slice's own check names the coordinate and its size, and is one that the optimiser knows.
        for (coordinate, size) in at.into_iter().zip(self.layout.shape) {
            let () = [(); usize::MAX][..size][coordinate];
        }
        // SAFETY: each coordinate is in range.
        unsafe { self.get(at).unwrap_unchecked() }
    }
}
