//! Device memory, and the traits of what a kernel can take as a slice.

use std::fmt;

use cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop, ValidAsZeroBits,
};

use crate::device::{Backend, lock};
use crate::{Device, Error, Result};

/// An array in a [`Device`]'s memory. On a GPU it wraps a cudarc slice.
pub struct Buffer<T> {
    device: Device,
    address: u64,
    len: usize,
    slice: Option<CudaSlice<T>>,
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
                // Even an empty slice needs an address that is not null.
                let action = format!("allocate {bytes} bytes");
                let address = gpu.attempt(&action, || gpu.stream.alloc_zeros::<u8>(bytes.max(1)))?.leak();
                // SAFETY: the allocation has room for `len` elements, and no other owner.
                let mut slice = unsafe { gpu.stream.upgrade_device_ptr(address, len) };
                // This records the zeroing as a write, for other streams to wait on.
                drop(slice.device_ptr_mut(&gpu.stream));
                (address, Some(slice))
            }
        };
        Ok(Buffer { device: self.clone(), address, len, slice })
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
        let _order = self.locate(&self.device)?;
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
        let place = self.locate_mut(&device)?;
        // SAFETY: the buffer is as long as `values`.
        unsafe { device.write(place.address, values) }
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

    /// The cudarc slice, for cuBLAS and other libraries; `None` on a simulator.
    pub fn as_cudarc(&self) -> Option<&CudaSlice<T>> {
        self.slice.as_ref()
    }

    /// A cudarc view to write through; `None` on a simulator.
    pub fn as_cudarc_mut(&mut self) -> Option<CudaViewMut<'_, T>> {
        self.slice.as_mut().map(CudaSlice::as_view_mut)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Backend::Simulator(simulated) = &*self.device.0 {
            lock(simulated).simulator.free(self.address).expect("a buffer is freed once");
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer of {} elements at {:#x}", self.len, self.address)
    }
}

mod place {
    /// Where a slice lies. Dropping it, after the launch, tells cudarc that the stream has used the slice.
    /// No other crate can name it, and so none can implement the traits that return it.
    pub struct Place<'a> {
        pub(crate) address: u64,
        pub(crate) len: usize,
        pub(crate) order: Option<cudarc::driver::SyncOnDrop<'a>>,
    }
}
pub(crate) use place::Place;

impl<'a> Place<'a> {
    #[inline]
    fn of_cudarc(len: usize, (address, order): (u64, SyncOnDrop<'a>)) -> Self {
        Self { address, len, order: Some(order) }
    }
}

/// Device memory that a kernel can read as `&[T]`: a [`Buffer`], or a cudarc slice or view.
#[diagnostic::on_unimplemented(message = "`{Self}` is not device memory that holds `{T}`")]
pub trait In<T> {
    #[doc(hidden)]
    fn locate<'a>(&'a self, device: &'a Device) -> Result<Place<'a>>;
}

/// Device memory that a kernel can write as `OutSlice<T>`: a [`Buffer`], or a cudarc slice or mutable view.
#[diagnostic::on_unimplemented(message = "`{Self}` is not writable device memory that holds `{T}`")]
pub trait Out<T>: In<T> {
    #[doc(hidden)]
    fn locate_mut<'a>(&'a mut self, device: &'a Device) -> Result<Place<'a>>;
}

#[cold]
fn foreign() -> Error {
    Error::usage("the buffer belongs to another device than the kernel")
}

impl<T> In<T> for Buffer<T> {
    #[inline]
    fn locate<'a>(&'a self, device: &'a Device) -> Result<Place<'a>> {
        match &self.slice {
            Some(slice) => slice.locate(device),
            None if device.shares_memory(&self.device) => {
                Ok(Place { address: self.address, len: self.len, order: None })
            }
            None => Err(foreign()),
        }
    }
}

impl<T> Out<T> for Buffer<T> {
    #[inline]
    fn locate_mut<'a>(&'a mut self, device: &'a Device) -> Result<Place<'a>> {
        match self {
            Self { slice: Some(slice), .. } => slice.locate_mut(device),
            simulated => simulated.locate(device),
        }
    }
}

/// The stream of `device`, if it can use the memory of `slice`.
#[inline]
fn stream_for<'a, T>(
    slice: &impl DeviceSlice<T>,
    device: &'a Device,
) -> Result<&'a cudarc::driver::CudaStream> {
    let same = |stream: &&std::sync::Arc<cudarc::driver::CudaStream>| {
        stream.context().cu_ctx() == slice.stream().context().cu_ctx()
    };
    device.stream().filter(same).map(|stream| &**stream).ok_or_else(foreign)
}

macro_rules! cudarc_slice {
    ($trait:ident::$method:ident($($mut:tt)?) by $pointer:ident for $slice:ty) => {
        impl<T> $trait<T> for $slice {
            #[inline]
            fn $method<'a>(&'a $($mut)? self, device: &'a Device) -> Result<Place<'a>> {
                let stream = stream_for(self, device)?;
                Ok(Place::of_cudarc(self.len(), self.$pointer(stream)))
            }
        }
    };
}

cudarc_slice!(In::locate() by device_ptr for CudaSlice<T>);
cudarc_slice!(In::locate() by device_ptr for CudaView<'_, T>);
cudarc_slice!(In::locate() by device_ptr for CudaViewMut<'_, T>);
cudarc_slice!(Out::locate_mut(mut) by device_ptr_mut for CudaSlice<T>);
cudarc_slice!(Out::locate_mut(mut) by device_ptr_mut for CudaViewMut<'_, T>);
