//! Device memory, and the traits of what a kernel can take as a slice.

use std::sync::Arc;
use std::{fmt, mem};

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, ValidAsZeroBits,
};

use crate::device::{Backend, lock};
use crate::order::{Access, Claim, History, in_order};
use crate::{Device, Error, Result};

/// An array in a [`Device`]'s memory. On a GPU it wraps a cudarc slice.
///
/// Any stream of its context may use it, and any thread may drop it: each use comes after those that it conflicts with.
pub struct Buffer<T> {
    device: Device,
    address: u64,
    len: usize,
    slice: Option<CudaSlice<T>>,
    history: History,
}

impl Device {
    /// A buffer whose bytes are all zero, though that may be no valid `T`.
    fn zeroed<T>(&self, len: usize) -> Result<Buffer<T>> {
        const { assert!(align_of::<T>() <= 256, "device memory is aligned to 256 bytes") };
        let bytes = size_of::<T>()
            .checked_mul(len)
            .ok_or_else(|| Error::usage(format!("cannot allocate {len} elements")))?;
        let (address, slice) = match &*self.0 {
            Backend::Simulator(simulated) => (lock(simulated).simulator.alloc(bytes)?, None),
            Backend::Gpu(gpu) => {
                // Even an empty slice needs an address that is not null, and an atomic byte the word around it.
                let padded = bytes.max(1).checked_next_multiple_of(4).unwrap_or(bytes);
                let action = format!("allocate {bytes} bytes");
                let address = gpu.attempt(&action, || gpu.stream.alloc_zeros::<u8>(padded))?.leak();
                // SAFETY: the allocation has room for `len` elements, and no other owner.
                (address, Some(unsafe { gpu.stream.upgrade_device_ptr(address, len) }))
            }
        };
        let history = History::new(self.stream().map(|stream| &**stream));
        let mut buffer = Buffer { device: self.clone(), address, len, slice, history };
        // The zeroing is a write, for other streams to wait on.
        self.take_turn(buffer.locate_mut(self)?)?;
        Ok(buffer)
    }

    /// Orders a use that has been queued on new memory, or that the host will queue next and wait for.
    fn take_turn(&self, mut region: Region<'_>) -> Result<()> {
        match &*self.0 {
            Backend::Gpu(gpu) => {
                gpu.attempt("wait for other streams", || in_order(region.claim.as_mut_slice(), || Ok(())))
            }
            Backend::Simulator(_) => Ok(()),
        }
    }

    /// A buffer of `len` zeros.
    pub fn zeros<T: ValidAsZeroBits + Copy>(&self, len: usize) -> Result<Buffer<T>> {
        self.zeroed(len)
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Copy>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeroed(values.len())?;
        buffer.copy_from(values)?;
        Ok(buffer)
    }
}

impl<T: Copy> Buffer<T> {
    /// Waits for the launches so far, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.device.take_turn(self.locate(&self.device)?)?;
        // SAFETY: the buffer is this long, and only valid values are written to it.
        unsafe { self.device.read(self.address, self.len) }
    }

    /// Waits for the launches so far, and overwrites the elements with `values`, which must be as many.
    pub fn copy_from(&mut self, values: &[T]) -> Result<()> {
        if values.len() != self.len {
            return Err(Error::usage(format!(
                "cannot copy {} elements into a buffer of {}",
                values.len(),
                self.len
            )));
        }
        let device = self.device.clone();
        device.take_turn(self.locate_mut(&device)?)?;
        // SAFETY: the buffer is as long as `values`.
        unsafe { device.write(self.address, values) }
    }
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device address of its start, for kernels that take pointers inside a struct.
    pub fn as_ptr(&self) -> *mut T {
        std::ptr::without_provenance_mut(self.address as usize)
    }

    /// The cudarc slice, for cuBLAS and other libraries on the buffer's own stream; `None` on a simulator.
    pub fn as_cudarc(&self) -> Option<&CudaSlice<T>> {
        let slice = self.slice.as_ref()?;
        slice.context().record_err(self.history.bring_home(slice.stream(), Access::Read));
        Some(slice)
    }

    /// A cudarc view to write through; `None` on a simulator.
    pub fn as_cudarc_mut(&mut self) -> Option<CudaViewMut<'_, T>> {
        let (slice, home) = self.slice.as_mut().zip(self.device.stream())?;
        home.context().record_err(self.history.bring_home(home, Access::Write));
        // cudarc's event then stands for all uses so far.
        drop(slice.device_ptr_mut(home));
        Some(slice.as_view_mut())
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        match &*self.device.0 {
            Backend::Simulator(simulated) => {
                lock(simulated).simulator.free(self.address).expect("a buffer is freed once")
            }
            Backend::Gpu(gpu) => {
                // An error that cudarc keeps for the next call would make these fail in its place.
                let (context, slice) = (gpu.context(), self.slice.take());
                let earlier = context.check_err();
                // cudarc frees in whichever context is current.
                let ready = context
                    .bind_to_thread()
                    .and_then(|()| self.history.bring_home(&gpu.stream, Access::Write));
                if ready.is_ok() {
                    drop(slice)
                } else {
                    mem::forget(slice)
                }
                context.record_err(earlier.and(ready));
            }
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer of {} elements at {:#x}", self.len, self.address)
    }
}

mod region {
    /// Where a slice lies, and how its use is to be ordered.
    /// No other crate can name it, and so none can implement the traits that return it.
    pub struct Region<'a> {
        pub(crate) address: u64,
        pub(crate) len: usize,
        pub(crate) claim: Option<super::Claim<'a>>,
    }
}
pub(crate) use region::Region;

/// Device memory that a kernel can read as `&[T]`: a [`Buffer`], or a cudarc slice or view.
#[diagnostic::on_unimplemented(message = "`{Self}` is not device memory that holds `{T}`")]
pub trait In<T> {
    #[doc(hidden)]
    fn locate<'a>(&'a self, device: &'a Device) -> Result<Region<'a>>;
}

/// Device memory that a kernel can write as `OutSlice<T>`: a [`Buffer`], or a cudarc slice or mutable view.
#[diagnostic::on_unimplemented(message = "`{Self}` is not writable device memory that holds `{T}`")]
pub trait Out<T>: In<T> {
    #[doc(hidden)]
    fn locate_mut<'a>(&'a mut self, device: &'a Device) -> Result<Region<'a>>;
}

#[cold]
fn foreign() -> Error {
    Error::usage("the buffer belongs to another device than the kernel")
}

/// The stream of `device`, if it can use memory that was allocated on `home`.
#[inline]
fn stream_for<'a>(home: &CudaStream, device: &'a Device) -> Result<&'a CudaStream> {
    match device.stream() {
        Some(stream) if stream.context().cu_ctx() == home.context().cu_ctx() => Ok(stream),
        _ => Err(foreign()),
    }
}

macro_rules! buffer {
    ($trait:ident::$method:ident($($mut:tt)?) by $pointer:ident as $access:ident) => {
        impl<T> $trait<T> for Buffer<T> {
            #[inline]
            fn $method<'a>(&'a $($mut)? self, device: &'a Device) -> Result<Region<'a>> {
                let claim = match (&$($mut)? self.slice, self.device.stream()) {
                    (Some(slice), Some(home)) => {
                        let stream = stream_for(home, device)?;
                        let (_, guard) = slice.$pointer(stream);
                        Claim::new(home, stream, Access::$access, Some(&self.history), guard)
                    }
                    _ if Arc::ptr_eq(&device.0, &self.device.0) => None,
                    _ => return Err(foreign()),
                };
                Ok(Region { address: self.address, len: self.len, claim })
            }
        }
    };
}

buffer!(In::locate() by device_ptr as Read);
buffer!(Out::locate_mut(mut) by device_ptr_mut as Write);

macro_rules! cudarc_slice {
    ($trait:ident::$method:ident($($mut:tt)?) by $pointer:ident as $access:ident for $slice:ty) => {
        impl<T> $trait<T> for $slice {
            #[inline]
            fn $method<'a>(&'a $($mut)? self, device: &'a Device) -> Result<Region<'a>> {
                // SAFETY: the slice keeps its stream alive, outside itself, and stays borrowed for `'a`.
                let home: &'a CudaStream = unsafe { &*Arc::as_ptr(DeviceSlice::stream(self)) };
                let (stream, len) = (stream_for(home, device)?, self.len());
                let (address, guard) = self.$pointer(stream);
                Ok(Region { address, len, claim: Claim::new(home, stream, Access::$access, None, guard) })
            }
        }
    };
}

cudarc_slice!(In::locate() by device_ptr as Read for CudaSlice<T>);
cudarc_slice!(In::locate() by device_ptr as Read for CudaView<'_, T>);
cudarc_slice!(In::locate() by device_ptr as Read for CudaViewMut<'_, T>);
cudarc_slice!(Out::locate_mut(mut) by device_ptr_mut as Write for CudaSlice<T>);
cudarc_slice!(Out::locate_mut(mut) by device_ptr_mut as Write for CudaViewMut<'_, T>);
