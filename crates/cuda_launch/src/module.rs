//! Loaded device code.

use std::collections::HashMap;
use std::ffi::CString;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use cudarc::driver::{CudaStream, DriverError, result, sys};
use nvvm_options::{KERNEL_NEEDS, LARGE_STACK, PRECONDITIONS, STACK_BYTES};

use crate::bounds::{self, Bounds};
use crate::device::{Backend, lock};
use crate::gpu::{Gpu, finish_all, is_per_thread, is_same};
use crate::needs::{self, Needs};
use crate::panic::REPORT_POINTER;
use crate::precondition::Precondition;
use crate::{Device, Error, Kernel, Result, recording, registers};

/// Device code that a [`Device`] has loaded. It stays loaded while it, a clone or one of its kernels lives.
///
/// ```
/// # let ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry tick() { ret; }";
/// use cuda_launch::{Device, Launch};
///
/// let device = Device::new()?;
/// let (module, stream) = (device.load(ptx.as_bytes())?, device.new_stream()?);
/// let tick = module.on(&stream)?.kernel("tick")?;
/// // SAFETY: the kernel takes nothing.
/// unsafe { tick.call().launch(Launch::new(1, 32)) }?;
/// stream.synchronize()?;
/// # Ok::<(), cuda_launch::Error>(())
/// ```
#[derive(Clone)]
pub struct Module {
    loaded: Arc<Loaded>,
    device: Device,
}

struct Loaded {
    /// The stream that loaded it.
    device: Device,
    /// Null on a simulator.
    handle: sys::CUmodule,
    decoded: Option<ptx_sim::Module>,
    /// By kernel, as are the next two.
    bounds: HashMap<String, Bounds>,
    /// It is read when it is first needed, since not every module has it.
    needs: OnceLock<Option<HashMap<String, Needs>>>,
    preconditions: OnceLock<Option<HashMap<String, Precondition>>>,
    /// Whether some kernel needs a stack that loading did not reserve.
    has_large_stack: AtomicBool,
    /// A launch shares it while it is queued, and the host has it alone while it reads or writes a static.
    statics: RwLock<()>,
    /// Whether another stream than `device` has used it.
    has_left_home: AtomicBool,
}

impl Loaded {
    #[inline]
    fn note_use(&self, stream: &CudaStream) {
        if is_per_thread(stream) || !self.device.stream().is_some_and(|home| is_same(home, stream)) {
            self.has_left_home.store(true, Ordering::Relaxed);
        }
    }

    /// Waits for its kernels in other streams. A launch keeps no record, so that it costs no event.
    fn finish_elsewhere(&self, gpu: &Gpu) -> Result<()> {
        match self.has_left_home.load(Ordering::Relaxed) {
            true => gpu.attempt("finish the kernels", || finish_all(gpu.context())),
            false => Ok(()),
        }
    }
}

// SAFETY: the driver's handles may be used from any thread whose context is current.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

impl Drop for Loaded {
    fn drop(&mut self) {
        // Unloading fails only after a fault, which has been or will be reported by another call.
        match (&*self.device.0, self.decoded.take()) {
            (Backend::Simulator(simulated), Some(module)) => drop(lock(simulated).simulator.unload(module)),
            (Backend::Gpu(gpu), _) => {
                drop(self.finish_elsewhere(gpu));
                // SAFETY: no kernel of it is left to launch.
                drop(gpu.attempt("unload", || unsafe { result::module::unload(self.handle) }))
            }
            _ => {}
        }
    }
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| Error::usage(format!("{name:?} is not a symbol's name")))
}

const NOT_FOUND: DriverError = DriverError(sys::CUresult::CUDA_ERROR_NOT_FOUND);

impl Device {
    /// Loads PTX text, or on a GPU also a cubin or a fatbin. It raises the GPU's stack limit if the module needs that.
    ///
    /// A Rust kernel in PTX that takes up to four registers too many for a step of occupancy is assembled again with a cap,
    /// unless it has `max_registers` or a least number of blocks.
    pub fn load(&self, image: &[u8]) -> Result<Module> {
        self.load_beside(image, str::from_utf8(image).unwrap_or_default())
    }

    /// `ptx` is the text of `image`, or empty.
    pub(crate) fn load_beside(&self, image: &[u8], ptx: &str) -> Result<Module> {
        recording::forbid("load a module")?;
        let (handle, decoded) = match &*self.0 {
            Backend::Gpu(gpu) => (registers::load(gpu, image)?, None),
            Backend::Simulator(simulated) => {
                let text =
                    str::from_utf8(image).map_err(|_| Error::usage("the simulator loads only PTX text"))?;
                (std::ptr::null_mut(), Some(lock(simulated).simulator.load(text)?))
            }
        };
        let loaded = Arc::new(Loaded {
            device: self.clone(),
            handle,
            decoded,
            bounds: bounds::parse(ptx),
            needs: OnceLock::new(),
            preconditions: OnceLock::new(),
            has_large_stack: AtomicBool::new(false),
            statics: RwLock::new(()),
            has_left_home: AtomicBool::new(false),
        });
        let module = Module { loaded, device: self.clone() };
        // On a simulator each launch sets it, since a fault resets the statics.
        if let (Backend::Gpu(gpu), Some((pointer, 8))) = (&*self.0, module.find_global(REPORT_POINTER)?) {
            // SAFETY: the static is a pointer, and the module keeps the device and its report alive.
            unsafe { self.write(pointer, &[gpu.report.address()], Vec::new()) }?;
        }
        if let (Backend::Gpu(gpu), Some((address, 4))) = (&*self.0, module.find_global(STACK_BYTES)?) {
            // SAFETY: the static is a `u32`.
            let bytes = unsafe { self.read::<u32>(address, 1, Vec::new()) }?[0] as usize;
            // The driver reserves it for every thread that the GPU can hold, so a large one waits for its kernel's launch.
            let bytes = match (bytes > LARGE_STACK).then(|| module.needs()).flatten() {
                Some(needs) => {
                    module.loaded.has_large_stack.store(true, Ordering::Relaxed);
                    needs.values().map(|it| it.stack).filter(|&stack| stack <= LARGE_STACK).max().unwrap_or(0)
                }
                None => bytes,
            };
            gpu.reserve_stack(bytes)?;
        }
        Ok(module)
    }
}

impl Module {
    /// The stream that its kernels are launched in.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The same code and statics, for another stream of the same GPU. Nothing is loaded again.
    pub fn on(&self, stream: &Device) -> Result<Self> {
        if !stream.shares_memory_with(&self.device) {
            return Err(Error::usage("the module belongs to another device; each GPU must load its own"));
        }
        Ok(Self { loaded: self.loaded.clone(), device: stream.clone() })
    }

    /// It is the same on all streams.
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.loaded).addr()
    }

    /// Keeps the host off the statics, for a launch in `stream` to be queued.
    #[inline]
    pub(crate) fn share_statics(&self, stream: &CudaStream) -> RwLockReadGuard<'_, ()> {
        let shared = self.loaded.statics.read().unwrap_or_else(PoisonError::into_inner);
        self.loaded.note_use(stream);
        shared
    }

    /// Runs `copy`, which uses this stream and waits for it, after all launches so far and before any other.
    fn with_statics<T>(&self, copy: impl FnOnce() -> Result<T>) -> Result<T> {
        let _alone = self.loaded.statics.write().unwrap_or_else(PoisonError::into_inner);
        if let Backend::Gpu(gpu) = &*self.device.0 {
            self.loaded.note_use(&gpu.stream);
            self.loaded.finish_elsewhere(gpu)?;
        }
        copy()
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Kernel::find(self, name)
    }

    /// The handle of an entry, which is null on a simulator.
    pub(crate) fn function(&self, name: &str) -> Result<sys::CUfunction> {
        let function = match (&*self.device().0, &self.loaded.decoded) {
            (Backend::Gpu(gpu), _) => {
                let symbol = c_name(name)?;
                // SAFETY: the module is loaded.
                match gpu.attempt("find a kernel", || unsafe {
                    result::module::get_function(self.loaded.handle, symbol)
                }) {
                    Err(Error::Driver { error: NOT_FOUND, .. }) => None,
                    found => Some(found?),
                }
            }
            (_, decoded) => decoded
                .as_ref()
                .and_then(|module| module.parameter_sizes(name).ok())
                .map(|_| std::ptr::null_mut()),
        };
        function.ok_or_else(|| Error::usage(format!("the module has no kernel `{name}`")))
    }

    pub(crate) fn decoded(&self) -> &ptx_sim::Module {
        self.loaded.decoded.as_ref().expect("a simulator decodes its modules")
    }

    pub(crate) fn bounds(&self, kernel: &str) -> Option<Bounds> {
        self.loaded.bounds.get(kernel).copied()
    }

    pub(crate) fn has_large_stack(&self) -> bool {
        self.loaded.has_large_stack.load(Ordering::Relaxed)
    }

    pub(crate) fn precondition(&self, kernel: &str) -> Option<&Precondition> {
        self.loaded
            .preconditions
            .get_or_init(|| Precondition::parse(&self.table(PRECONDITIONS)?))
            .as_ref()?
            .get(kernel)
    }

    pub(crate) fn needs(&self) -> Option<&HashMap<String, Needs>> {
        self.loaded.needs.get_or_init(|| needs::parse(&self.table(KERNEL_NEEDS)?)).as_ref()
    }

    /// The bytes of a static that no kernel writes.
    fn table(&self, name: &str) -> Option<Vec<u8>> {
        let (address, size) = self.find_global(name).ok()??;
        let mut table = vec![0u8; size];
        match &*self.device().0 {
            // SAFETY: the static has this many bytes. Our stream may be capturing a graph.
            Backend::Gpu(_) => unsafe { result::memcpy_dtoh_sync(&mut table, address) }.ok()?,
            Backend::Simulator(it) => table.copy_from_slice(lock(it).simulator.bytes(address, size).ok()?),
        }
        Some(table)
    }

    fn find_global(&self, name: &str) -> Result<Option<(u64, usize)>> {
        let Backend::Gpu(gpu) = &*self.device().0 else {
            return Ok(self.loaded.decoded.as_ref().and_then(|module| module.global(name)));
        };
        let (symbol, mut address, mut size) = (c_name(name)?, 0, 0);
        gpu.attempt("find a static", || {
            // SAFETY: the module is loaded, and the pointers are to locals.
            match unsafe {
                sys::cuModuleGetGlobal_v2(&mut address, &mut size, self.loaded.handle, symbol.as_ptr())
            }
            .result()
            {
                Err(NOT_FOUND) => Ok(None),
                found => found.map(|()| Some((address, size))),
            }
        })
    }

    fn global<T>(&self, name: &str) -> Result<u64> {
        match self.find_global(name)? {
            Some((address, size)) if size == size_of::<T>() => Ok(address),
            Some((_, size)) => {
                Err(Error::usage(format!("the static `{name}` has {size} bytes, not {}", size_of::<T>())))
            }
            None => Err(Error::usage(format!("the module exports no static `{name}`"))),
        }
    }

    /// Overwrites an `#[externally_visible]` static in global or constant memory, after its launches so far in all streams.
    ///
    /// # Safety
    /// The static is a `T`, and no kernel has kept a reference into it. One that is only `no_mangle` must be
    /// `static mut`, have interior mutability or ask for constant memory.
    pub unsafe fn write_static<T: Copy>(&self, name: &str, value: T) -> Result<()> {
        // SAFETY: the static has the size of a `T`.
        self.with_statics(|| unsafe { self.device.write(self.global::<T>(name)?, &[value], Vec::new()) })
    }

    /// Reads an `#[externally_visible]` static in global or constant memory, after its launches so far in all streams.
    ///
    /// # Safety
    /// The static is a `T`.
    pub unsafe fn read_static<T: Copy>(&self, name: &str) -> Result<T> {
        // SAFETY: the caller's promise.
        self.with_statics(|| Ok(unsafe { self.device.read(self.global::<T>(name)?, 1, Vec::new()) }?[0]))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(self.device()).finish()
    }
}
