//! A kernel: its entries, and a launch of one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use cudarc::driver::{DriverError, result, sys};
use nvvm_options::FAST_ENTRY;

use crate::bounds::Bounds;
use crate::device::{Backend, Simulated};
use crate::fit::Residence;
use crate::gpu::{self, Gpu};
use crate::needs::Needs;
use crate::panic::REPORT_POINTER;
use crate::precondition::Precondition;
use crate::{Call, Device, Error, Launch, Module, Result, explain};

/// An entry point of a [`Module`].
///
/// ```
/// # let ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry tick() { ret; }";
/// let device = cuda_launch::Device::new()?;
/// let tick = device.load(ptx.as_bytes())?.kernel("tick")?;
/// let at_once = tick.blocks_per_multiprocessor(128, 0)? * device.multiprocessors()?;
/// println!("{} holds {at_once} blocks of 128 threads", device.name()?);
/// # Ok::<(), cuda_launch::Error>(())
/// ```
#[derive(Debug)]
pub struct Kernel {
    own: Arc<Entry>,
    fast: Option<FastEntry>,
    /// `None` if the module came without its PTX.
    pub(crate) bounds: Option<Bounds>,
    /// That of the last resident launch.
    pub(crate) residence: Mutex<Option<Residence>>,
}

#[derive(Debug)]
struct Entry {
    module: Module,
    /// The kernel's name, and the entry's own.
    kernel: String,
    symbol: String,
    /// Null on a simulator.
    function: sys::CUfunction,
    has_all_shared: AtomicBool,
    may_lack_stack: AtomicBool,
}

// SAFETY: as for the module.
unsafe impl Send for Entry {}
// SAFETY: as for the module.
unsafe impl Sync for Entry {}

/// The entry of a kernel that may be launched only if its precondition holds.
#[derive(Debug)]
struct FastEntry {
    entry: Arc<Entry>,
    precondition: Precondition,
    /// It may have more registers than the kernel's own entry.
    most_threads: u32,
}

impl Entry {
    fn find(module: &Module, kernel: &str, suffix: &str) -> Result<Arc<Self>> {
        let symbol = format!("{kernel}{suffix}");
        Ok(Arc::new(Self {
            module: module.clone(),
            kernel: kernel.to_owned(),
            function: module.function(&symbol)?,
            symbol,
            has_all_shared: AtomicBool::new(false),
            may_lack_stack: AtomicBool::new(module.has_large_stack()),
        }))
    }

    /// The most threads in a block that a GPU allows it.
    fn most_threads(&self) -> Result<u32> {
        let Backend::Gpu(gpu) = &*self.module.device().0 else { return Ok(u32::MAX) };
        let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
        // SAFETY: the function's module is loaded.
        let ask = || unsafe { result::function::get_function_attribute(self.function, most) };
        Ok(gpu.attempt("ask for a kernel's limits", ask)? as u32)
    }

    fn blocks_per_multiprocessor(&self, gpu: &Gpu, threads: u32, shared_bytes: u32) -> Result<u32> {
        gpu.attempt("compute the occupancy", || {
            self.allow_shared(gpu, shared_bytes)?;
            let (threads, bytes) = (threads.min(i32::MAX as u32) as i32, shared_bytes as usize);
            // SAFETY: the function's module is loaded.
            Ok(unsafe {
                result::occupancy::max_active_block_per_multiprocessor(self.function, threads, bytes)
            }? as u32)
        })
    }

    #[inline]
    fn allow_shared(&self, gpu: &Gpu, shared_bytes: u32) -> std::result::Result<(), DriverError> {
        if shared_bytes > 0 && !self.has_all_shared.load(Ordering::Acquire) {
            gpu.context().bind_to_thread()?;
            gpu.allow_all_shared(self.function)?;
            self.has_all_shared.store(true, Ordering::Release);
        }
        Ok(())
    }

    fn needs(&self) -> Needs {
        self.module.needs().and_then(|table| table.get(&self.kernel)).copied().unwrap_or_default()
    }

    #[cold]
    fn reserve_stack(&self, gpu: &Gpu) -> Result<()> {
        gpu.reserve_stack(self.needs().stack).map_err(|error| match error {
            Error::Driver { action, error } => {
                Error::Driver { action: format!("{action} of `{}`", self.kernel), error }
            }
            other => other,
        })?;
        self.may_lack_stack.store(false, Ordering::Release);
        Ok(())
    }
}

impl FastEntry {
    /// Without it every launch still works, so no failure here is an error.
    fn find(module: &Module, kernel: &str) -> Option<Self> {
        let precondition = module.precondition(kernel)?.clone();
        let entry = Entry::find(module, kernel, FAST_ENTRY).ok()?;
        Some(Self { most_threads: entry.most_threads().ok()?, entry, precondition })
    }
}

impl Kernel {
    pub(crate) fn find(module: &Module, name: &str) -> Result<Self> {
        let (own, fast) = (Entry::find(module, name, "")?, FastEntry::find(module, name));
        Ok(Self { own, fast, bounds: module.bounds(name), residence: Mutex::default() })
    }

    /// Its bounds. Without its PTX, a `launch_bounds` shows only in [`most_threads`](Self::most_threads).
    pub(crate) fn declared(&self) -> Bounds {
        self.bounds.unwrap_or_else(|| {
            let Needs { block, cluster, .. } = self.own.needs();
            Bounds { block, cluster, most_threads: None }
        })
    }

    pub(crate) fn most_threads(&self) -> Result<u32> {
        self.own.most_threads()
    }

    pub(crate) fn on(&self, stream: &Device) -> Result<Self> {
        Self::find(&self.own.module.on(stream)?, &self.own.kernel)
    }

    /// The device that it runs on.
    #[inline]
    pub fn device(&self) -> &Device {
        self.own.module.device()
    }

    /// Starts a list of arguments, which ends in [`Call::launch`].
    #[inline]
    pub fn call(&self) -> Call<'_> {
        Call::new(self)
    }

    /// The kernel as a host that knows of no fast entry launches it, if that is any different.
    #[doc(hidden)]
    pub fn own_entry(&self) -> Option<Self> {
        self.fast.as_ref().map(|_| Self {
            own: self.own.clone(),
            fast: None,
            bounds: self.bounds,
            residence: Mutex::default(),
        })
    }

    /// The name of the entry that a launch with these PTX parameters uses.
    #[doc(hidden)]
    pub fn entry_for(&self, launch: &Launch, parameters: &[&[u8]]) -> &str {
        &self.choose(launch, parameters).symbol
    }

    /// The driver's handle of that entry, which lives as long as this kernel.
    #[doc(hidden)]
    pub fn function_for(&self, launch: &Launch, parameters: &[&[u8]]) -> sys::CUfunction {
        self.choose(launch, parameters).function
    }

    #[inline]
    fn choose(&self, launch: &Launch, parameters: &[&[u8]]) -> &Arc<Entry> {
        let threads = launch.block.into_iter().fold(1, u32::saturating_mul);
        let fits = |fast: &&FastEntry| threads <= fast.most_threads && !launch.cooperative;
        let fast = self.fast.as_ref().filter(fits).filter(|it| it.precondition.holds(launch, parameters));
        fast.map_or(&self.own, |fast| &fast.entry)
    }

    /// How many blocks of this many threads and this much dynamic shared memory fit on one multiprocessor. A
    /// simulator says 1.
    pub fn blocks_per_multiprocessor(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        let Backend::Gpu(gpu) = &*self.device().0 else { return Ok(1) };
        let fast = self.fast.as_ref().filter(|fast| threads <= fast.most_threads);
        let most =
            fast.map_or(Ok(u32::MAX), |it| it.entry.blocks_per_multiprocessor(gpu, threads, shared_bytes))?;
        Ok(self.own.blocks_per_multiprocessor(gpu, threads, shared_bytes)?.min(most))
    }

    #[inline]
    pub(crate) fn start(&self, launch: Launch, arguments: Arguments) -> Start {
        let entry = self.choose(&launch, &Vec::from_iter(arguments.parameters())).clone();
        Start { entry, launch, arguments }
    }
}

/// The values of a launch's PTX parameters.
pub(crate) struct Arguments {
    pub(crate) bytes: Vec<u8>,
    /// Where each parameter ends in `bytes`.
    pub(crate) ends: Vec<usize>,
    /// On a simulator, the address and the size of each owned output.
    pub(crate) owned: Vec<(u64, usize)>,
}

impl Arguments {
    #[inline]
    fn parameters(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.bytes[std::mem::replace(&mut start, end)..end])
    }
}

/// A launch of which all is settled.
pub(crate) struct Start {
    entry: Arc<Entry>,
    launch: Launch,
    arguments: Arguments,
}

impl Start {
    #[inline]
    pub(crate) fn module(&self) -> &Module {
        &self.entry.module
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.module().device().is_simulator() {
            let parameters = Vec::from_iter(self.arguments.parameters());
            self.module().decoded().check_launch(
                &self.entry.symbol,
                &self.launch.for_simulator(),
                &parameters,
            )?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn prepare(&self, gpu: &Gpu) -> Result<()> {
        if self.entry.may_lack_stack.load(Ordering::Acquire) {
            self.entry.reserve_stack(gpu)?;
        }
        self.entry.allow_shared(gpu, self.launch.shared_bytes).map_err(|error| self.refusal(gpu, error))
    }

    /// # Safety
    /// As [`Call::launch`], and the stream's context is current.
    #[inline]
    pub(crate) unsafe fn queue(&self, stream: sys::CUstream) -> std::result::Result<(), DriverError> {
        let mut pointers: Vec<_> =
            self.arguments.parameters().map(|bytes| bytes.as_ptr().cast_mut().cast()).collect();
        // SAFETY: the caller's promise.
        unsafe { gpu::launch(stream, self.entry.function, &self.launch, &mut pointers) }
    }

    #[cold]
    pub(crate) fn refusal(&self, gpu: &Gpu, error: DriverError) -> Error {
        let Self { entry, launch, .. } = self;
        let why = explain::is_about_shape(error)
            .then(|| explain::launch(gpu.context(), entry.function, entry.needs(), launch))
            .flatten();
        let detail = why.map_or_else(|| format!("with {launch:?}"), |why| format!("({why})"));
        gpu.error(&format!("launch `{}` {detail}", entry.kernel), error)
    }

    pub(crate) fn simulate(&self, simulated: &mut Simulated) -> Result<()> {
        let (module, parameters) = (self.entry.module.decoded(), Vec::from_iter(self.arguments.parameters()));
        if let Some((pointer, 8)) = module.global(REPORT_POINTER) {
            let report = simulated.report.to_le_bytes();
            simulated.simulator.bytes(pointer, 8)?.copy_from_slice(&report);
        }
        simulated.launch(module, &self.entry.symbol, &self.launch, &parameters, &self.arguments.owned)
    }
}
