//! Kernels whose launchers are safe.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::num::{NonZeroU8, NonZeroU32, Wrapping};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering::Relaxed};

use cuda_std::prelude::*;
pub use cuda_std::tma::Swizzle;
use cuda_std::{glam, lowp, vector};

#[derive(Clone, Copy, Default)]
enum Secret {
    #[default]
    Small,
    Large(u64),
}

#[derive(Clone, Copy, Default)]
pub struct Private {
    count: u8,
    secret: Secret,
    #[cfg_attr(any(), doc = "A `#[cfg(..)]` in a text counts for nothing.")]
    time: core::time::Duration,
    shape: Option<Shape>,
}

#[derive(Clone, Copy)]
pub struct Optional {
    count: u32,
    #[cfg(any())]
    more: u32,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Dot,
    Ring(f32, bool),
    Box { r#type: char, sides: [Option<NonZeroU8>; 3] },
    Never(core::convert::Infallible),
}

#[derive(Clone, Copy)]
#[repr(i64)]
pub enum Signed {
    Low(NonZeroU32) = -7,
    High(Option<bool>) = 1 << 40,
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Packed(pub u8, pub Signed, pub [u64; 0]);

#[derive(Clone, Copy)]
pub union Either {
    pub bits: u32,
    pub real: f32,
}

#[derive(Clone, Copy)]
pub struct Id<T>(u32, PhantomData<*const T>);

#[derive(Clone, Copy, Default)]
pub struct Foreign {
    pub complex: library::Complex<f32>,
    pub matrix: library::Matrix<f32, [[f32; 2]; 2]>,
    pub mode: library::Mode,
    pub vectors: (glam::Vec3, glam::Vec3A, glam::Vec4, glam::Quat, glam::Mat2, glam::Mat4, glam::Affine3A),
    pub halves: (cuda_std::f16, lowp::Bf16, vector::F32x4),
}

#[derive(Clone, Copy)]
pub struct Pointers {
    pub thin: *mut f32,
    pub wide: *const [u8],
    pub optional: Option<NonNull<u8>>,
    pub vouched: Address,
}

#[derive(Clone, Copy)]
pub struct Address(*const u32);

impl Address {
    pub unsafe fn new(address: usize) -> Self {
        Self(address as _)
    }
}

#[derive(Clone, Copy)]
pub struct Span<T> {
    start: *const T,
    len: usize,
    tag: PhantomData<*const ()>,
}

impl<T> Span<T> {
    pub fn new(len: usize, start: *mut T) -> Self {
        Self { start, len, tag: PhantomData }
    }

    pub fn empty() -> Self {
        Self::new(0, core::ptr::null_mut())
    }
}

#[derive(Clone, Copy)]
pub struct Raw(*const u8);

impl From<*const u8> for Raw {
    fn from(pointer: *const u8) -> Self {
        Self(pointer)
    }
}

#[kernel]
pub fn constructed(_: Span<f32>, _: Raw) {}

pub struct Counter(pub AtomicU32);

#[kernel]
pub fn data(_: Private, _: Optional, _: &[Packed], _: Either, _: Id<f32>, _: Foreign, _: Pointers) {}

#[kernel]
pub fn from_core(
    _: Result<Option<Option<bool>>, core::cmp::Ordering>,
    _: &[Wrapping<u8>],
    _: OutSlice<MaybeUninit<u32>>,
    _: Swizzle,
    _: OutSlice<core::cell::Cell<NonZeroU32>>,
    _: &[core::ops::Range<u32>],
    _: core::ops::Bound<u16>,
) {
}

#[kernel]
pub fn atomics(
    _: &Counter,
    _: &[core::sync::atomic::AtomicIsize],
    _: &cuda_std::atomic::AtomicF32,
    _: OutSlice<AtomicU32>,
) {
}

#[kernel]
pub fn library_atomics(
    _: &[atomic_float::AtomicF32],
    _: &atomic_float::AtomicF64,
    _: &portable_atomic::AtomicU32,
    _: &portable_atomic::AtomicF32,
) {
}

#[kernel]
pub fn lifetimes<'a: 'b, 'b>(_: &'a [u8], _: OutSlice<'b, u8>, _: PhantomData<&'static u8>, _: *mut u8) {}

#[kernel]
pub fn area(shapes: &[Shape], _: Private, _: Foreign, mut out: OutSlice<f32>) {
    for (index, out) in out.iter_mut() {
        *out = match shapes[index] {
            Shape::Ring(radius, true) => radius,
            Shape::Box { sides: [_, Some(side), _], .. } => side.get().into(),
            _ => 0.0,
        };
    }
}

#[kernel]
pub fn name(text: *const core::ffi::CStr, mut out: OutSlice<usize>) {
    *out.get_mut().unwrap().1 = (text as *const [u8]).len();
}

#[kernel]
pub fn bytes(counts: &[AtomicU8], flag: &AtomicBool, mut out: OutSlice<u8>) {
    counts[thread::rank_in_grid() % counts.len()].fetch_add(1, Relaxed);
    if let Some((_, out)) = out.get_mut() {
        *out = flag.swap(false, Relaxed).into();
    }
}

#[cuda_std::externally_visible]
#[unsafe(no_mangle)]
#[cuda_std::address_space(constant)]
pub static GAIN: [u32; 4] = [0; 4];

#[cuda_std::externally_visible]
#[unsafe(no_mangle)]
pub static BIAS: u32 = 0;

const SAME_GAIN: &[u32; 4] = &GAIN;

const fn third_gain() -> u32 {
    GAIN[3]
}

#[kernel]
pub fn gains(mut out: OutSlice<[u32; 4]>) {
    *out.get_mut().unwrap().1 = [GAIN[1], SAME_GAIN[2], third_gain(), BIAS];
}
