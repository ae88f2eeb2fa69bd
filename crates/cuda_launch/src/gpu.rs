//! The calls to the driver that cudarc has no safe form of.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock, Weak};

use cudarc::driver::{CudaContext, CudaStream, DriverError, result, sys};

use crate::panic::{ALSO_PRINT, REPORT_BYTES};
use crate::{Error, Launch, Panic, Result, driver, explain};

/// Host memory that kernels can write, and that can still be read after one has faulted.
pub(crate) struct Mapped {
    context: Arc<CudaContext>,
    start: *mut u8,
    len: usize,
}

// SAFETY: it owns its memory, which is only copied to and from.
unsafe impl Send for Mapped {}
// SAFETY: as above.
unsafe impl Sync for Mapped {}

impl Mapped {
    pub(crate) fn new(context: &Arc<CudaContext>, len: usize) -> std::result::Result<Self, DriverError> {
        context.bind_to_thread()?;
        // SAFETY: the context is current.
        let start = unsafe {
            result::malloc_host(len, sys::CU_MEMHOSTALLOC_DEVICEMAP | sys::CU_MEMHOSTALLOC_PORTABLE)
        }?;
        Ok(Self { context: context.clone(), start: start.cast(), len })
    }

    /// Its address for kernels, which unified addressing makes the host's.
    pub(crate) fn address(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    /// Overwrites its start. No kernel may be using it.
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        assert!(bytes.len() <= self.len);
        // SAFETY: the bytes fit.
        unsafe { self.start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// Fills it with zeros. No kernel may be using it.
    pub(crate) fn clear(&mut self) {
        // SAFETY: it is this long.
        unsafe { self.start.write_bytes(0, self.len) }
    }

    /// Its first `len` bytes, once the kernels that write it have ended.
    pub(crate) fn read(&self, len: usize) -> Vec<u8> {
        // SAFETY: the range lies in the allocation.
        unsafe { std::slice::from_raw_parts(self.start, len.min(self.len)) }.to_vec()
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // After a fault these fail, and the memory goes with the context.
        if self.context.bind_to_thread().is_ok() {
            // SAFETY: it came from `malloc_host`, and freeing waits for running kernels.
            let _ = unsafe { result::free_host(self.start.cast()) };
        }
    }
}

/// `CU_STREAM_PER_THREAD`. The handles below it are those of the default stream.
const PER_THREAD: usize = 2;

/// Whether it is another stream in each host thread.
#[inline]
pub(crate) fn is_per_thread(stream: &CudaStream) -> bool {
    stream.cu_stream().addr() == PER_THREAD
}

/// Whether it is none of the streams that a context has from the start.
pub(crate) fn is_created(stream: &CudaStream) -> bool {
    stream.cu_stream().addr() > PER_THREAD
}

/// Whether two streams are the same, for one host thread.
#[inline]
pub(crate) fn is_same(a: &CudaStream, b: &CudaStream) -> bool {
    a.cu_stream() == b.cu_stream() && a.context().cu_ctx() == b.context().cu_ctx()
}

pub(crate) fn is_capturing(stream: &CudaStream) -> std::result::Result<bool, DriverError> {
    Ok(stream.capture_status()? != sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
}

/// A wait for a whole context is an error while any of its streams captures, and breaks that capture too.
static CAPTURE: RwLock<()> = RwLock::new(());

/// Runs `capture`, which begins and ends one, while none of our threads waits for a context.
pub(crate) fn while_none_waits<T>(capture: impl FnOnce() -> T) -> T {
    let _alone = CAPTURE.write().unwrap_or_else(PoisonError::into_inner);
    capture()
}

/// Runs `wait`, which may wait for a context, while none of our threads captures.
pub(crate) fn while_none_captures<T>(wait: impl FnOnce() -> T) -> T {
    let _shared = CAPTURE.read().unwrap_or_else(PoisonError::into_inner);
    wait()
}

/// Waits for all streams of a context.
pub(crate) fn finish_all(context: &CudaContext) -> std::result::Result<(), DriverError> {
    while_none_captures(|| context.synchronize())
}

pub(crate) struct Gpu {
    pub(crate) stream: Arc<CudaStream>,
    pub(crate) report: Arc<Mapped>,
}

static REPORTS: Mutex<Vec<Weak<Mapped>>> = Mutex::new(Vec::new());

/// The panic report of a context. Its streams share one, since a kernel's panic fails the next wait on any of them.
fn report_of(context: &Arc<CudaContext>) -> Result<Arc<Mapped>> {
    let mut reports = REPORTS.lock().unwrap_or_else(PoisonError::into_inner);
    reports.retain(|report| report.strong_count() > 0);
    if let Some(report) =
        reports.iter().filter_map(Weak::upgrade).find(|report| report.context.cu_ctx() == context.cu_ctx())
    {
        return Ok(report);
    }
    let mut report = Mapped::new(context, REPORT_BYTES)?;
    report.write(&[0; REPORT_BYTES]);
    report.write(&ALSO_PRINT.to_le_bytes());
    let report = Arc::new(report);
    reports.push(Arc::downgrade(&report));
    Ok(report)
}

/// The panic that has ended some context of this process.
pub(crate) fn any_panic() -> Option<Panic> {
    let reports = REPORTS.lock().unwrap_or_else(PoisonError::into_inner);
    reports.iter().filter_map(Weak::upgrade).find_map(|report| Panic::read(&report.read(REPORT_BYTES)))
}

/// `CUlaunchAttribute`, whose value is a union of 64 bytes.
#[repr(C, align(8))]
struct Attribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

const COOPERATIVE: u32 = 2;
const CLUSTER_DIMENSION: u32 = 4;

/// `CUlaunchConfig`.
#[repr(C)]
struct Config {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    stream: sys::CUstream,
    attributes: *const Attribute,
    count: u32,
}

type LaunchKernelEx =
    unsafe extern "C" fn(*const Config, sys::CUfunction, *mut *mut c_void, *mut *mut c_void) -> sys::CUresult;

static LAUNCH_KERNEL_EX: LazyLock<std::result::Result<LaunchKernelEx, DriverError>> =
    // SAFETY: this is its type in `cuda.h`.
    LazyLock::new(|| unsafe { driver::function("cuLaunchKernelEx") });

impl Gpu {
    pub(crate) fn new(stream: Arc<CudaStream>) -> Result<Self> {
        Ok(Self { report: report_of(stream.context())?, stream })
    }

    pub(crate) fn context(&self) -> &Arc<CudaContext> {
        self.stream.context()
    }

    /// The error for a failed call: the panic that caused it, if there was one.
    #[cold]
    pub(crate) fn error(&self, action: &str, error: DriverError) -> Error {
        match Panic::read(&self.report.read(REPORT_BYTES)) {
            Some(panic) => Error::Panic(Box::new(panic)),
            None => Error::Driver { action: action.to_owned(), error },
        }
    }

    /// Makes driver calls with the context current.
    #[inline]
    pub(crate) fn attempt<T>(
        &self,
        action: &str,
        calls: impl FnOnce() -> std::result::Result<T, DriverError>,
    ) -> Result<T> {
        self.context().bind_to_thread().and_then(|()| calls()).map_err(|error| self.error(action, error))
    }

    /// Makes the driver calls of a destructor. Their error is kept for the next call, as cudarc keeps its own.
    pub(crate) fn tidy(&self, calls: impl FnOnce() -> std::result::Result<(), DriverError>) {
        // One that is kept already would make these fail in its place.
        let earlier = self.context().check_err();
        self.context().record_err(earlier.and(calls()));
    }

    /// Loads PTX, a cubin or a fatbin.
    pub(crate) fn load(&self, image: &[u8], level: usize) -> Result<sys::CUmodule> {
        // The driver wants PTX to end in a NUL, and a binary to be aligned.
        let mut aligned = vec![0u64; image.len() / 8 + 1];
        let (mut module, mut log) = (std::ptr::null_mut(), [0u8; 4096]);
        let mut options = [
            sys::CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            sys::CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            sys::CUjit_option::CU_JIT_OPTIMIZATION_LEVEL,
        ];
        let mut values: [*mut c_void; 3] = [
            log.as_mut_ptr().cast(),
            std::ptr::without_provenance_mut(log.len() - 1),
            std::ptr::without_provenance_mut(level),
        ];
        self.context().bind_to_thread().map_err(|error| self.error("load the module", error))?;
        // SAFETY: the copy fits, and each option has the value that the driver documents for it.
        let loaded = unsafe {
            aligned.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(image.as_ptr(), image.len());
            sys::cuModuleLoadDataEx(
                &mut module,
                aligned.as_ptr().cast(),
                3,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };
        loaded.result().map(|()| module).map_err(|error| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            let why = explain::load(self.context(), image, error).unwrap_or_else(|| log.trim().to_owned());
            let detail = if why.is_empty() { why } else { format!(" ({why})") };
            self.error(&format!("load the module{detail}"), error)
        })
    }

    /// Gives each thread at least this much stack.
    #[cold]
    pub(crate) fn reserve_stack(&self, bytes: usize) -> Result<()> {
        let (context, stack) = (self.context(), sys::CUlimit::CU_LIMIT_STACK_SIZE);
        self.attempt(&format!("reserve {bytes} bytes of stack for each thread"), || {
            if context.get_limit(stack)? < bytes { context.set_limit(stack, bytes) } else { Ok(()) }
        })
    }

    /// Lets a kernel have all the dynamic shared memory that the device can give it, instead of 48 KiB.
    pub(crate) fn allow_all_shared(&self, function: sys::CUfunction) -> std::result::Result<(), DriverError> {
        use sys::CUfunction_attribute::*;
        let most = self
            .context()
            .attribute(sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let mut fixed = 0;
        // SAFETY: the function's module is loaded.
        unsafe {
            sys::cuFuncGetAttribute(&mut fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function).result()?;
            sys::cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most - fixed)
                .result()
        }
    }
}

/// # Safety
/// The context is current, and `parameters` point to what the function takes.
#[inline]
pub(crate) unsafe fn launch(
    stream: sys::CUstream,
    function: sys::CUfunction,
    launch: &Launch,
    parameters: &mut [*mut c_void],
) -> std::result::Result<(), DriverError> {
    let Launch { grid, block, shared_bytes, cluster, cooperative, .. } = *launch;
    if cluster.is_none() && !cooperative {
        // SAFETY: the caller's promise.
        return unsafe {
            result::launch_kernel(function, grid.into(), block.into(), shared_bytes, stream, parameters)
        };
    }
    let wanted = [(CLUSTER_DIMENSION, cluster), (COOPERATIVE, cooperative.then_some([1, 0, 0]))];
    let attribute = |(id, words): (u32, Option<[u32; 3]>)| {
        let mut value = [0; 16];
        value[..3].copy_from_slice(&words?);
        Some(Attribute { id, padding: 0, value })
    };
    let attributes: Vec<_> = wanted.into_iter().filter_map(attribute).collect();
    let (attributes, count) = (attributes.as_ptr(), attributes.len() as u32);
    let config = Config { grid, block, shared_bytes, stream, attributes, count };
    // SAFETY: the caller's promise.
    unsafe { (*LAUNCH_KERNEL_EX)?(&config, function, parameters.as_mut_ptr(), std::ptr::null_mut()) }.result()
}
