//! Running and timing one kernel's variants on the GPU.

use std::error::Error;
use std::ffi::{CString, c_void};
use std::path::PathBuf;

use cuda_launch::{Device, Kernel, Launch};
use cudarc::driver::result::{self, event, function, module, stream};
use cudarc::driver::sys::{CUevent_flags, CUfunction, CUfunction_attribute};
use nvvm_bench::cases::{Abi, Argument, Case};
use nvvm_bench::report::Measurement;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WARM_UPS: usize = 3;
const ROUNDS: usize = 21;
/// Launches between two events, so that the time to start the first weighs little.
const LAUNCHES: usize = 4;

/// A folder with one compiler's `KERNEL.ptx` files.
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) dir: PathBuf,
    pub(crate) abi: Abi,
    /// Whether each kernel's own entry is launched, as a host other than `cuda_launch` does.
    pub(crate) is_plain: bool,
}

struct Loaded {
    function: CUfunction,
    /// It keeps the function loaded.
    _launcher: Option<Kernel>,
    parameters: Vec<Vec<u8>>,
    milliseconds: Vec<f32>,
}

/// A case's buffers in device memory. They are freed when it is dropped.
struct Buffers(Vec<u64>);

impl Drop for Buffers {
    fn drop(&mut self) {
        for address in self.0.iter().filter(|address| **address != 0) {
            // SAFETY: it was allocated by `measure`, and freeing waits for the launches that use it.
            let _ = unsafe { result::free_sync(*address) };
        }
    }
}

/// Checks each variant's output against the first's, then times them in turns. A variant with a wrong output is
/// added to `faults`; an error leaves the context unusable.
pub(crate) fn measure(
    device: &Device,
    kernel: &str,
    case: &Case,
    variants: &[Variant],
    faults: &mut Vec<String>,
) -> Result<Vec<Option<Measurement>>> {
    let (mut buffers, mut output) = (Buffers(Vec::new()), (0, 0));
    for argument in &case.arguments {
        // SAFETY: each copy fills the allocation that was just made for it.
        buffers.0.push(unsafe {
            match argument {
                Argument::Input(words, _) => {
                    let address = result::malloc_sync(4 * words.len())?;
                    result::memcpy_htod_sync(address, words)?;
                    address
                }
                Argument::Output(words, _) => {
                    output = (result::malloc_sync(4 * words)?, *words);
                    output.0
                }
                _ => 0,
            }
        });
    }

    let (mut loaded, mut expected, mut found) = (Vec::new(), None, vec![0u32; output.1]);
    for variant in variants {
        let Some(mut image) = variant.image(kernel) else {
            // rustc's own target cannot express every kernel.
            if variant.abi != Abi::Upstream {
                faults.push(format!("{kernel} ({}): there is no PTX", variant.name));
            }
            loaded.push(None);
            continue;
        };
        let run = || -> Result<Loaded> {
            let parameters = case.parameters(variant.abi, &buffers.0);
            let launcher =
                variant.uses_launcher().then(|| device.load(&image)?.kernel(kernel)).transpose()?;
            image.push(0);
            // SAFETY: the image ends in NUL, the module is never unloaded, and `output` is one allocation.
            unsafe {
                let bytes: Vec<_> = parameters.iter().map(Vec::as_slice).collect();
                let function = match &launcher {
                    Some(launcher) => launcher.function_for(&Launch::new(case.grid, case.block), &bytes),
                    None => module::get_function(
                        module::load_data(image.as_ptr().cast())?,
                        CString::new(kernel)?,
                    )?,
                };
                let loaded = Loaded { function, _launcher: launcher, parameters, milliseconds: Vec::new() };
                result::memset_d8_sync(output.0, case.poison(), 4 * output.1)?;
                loaded.launch(case)?;
                result::memcpy_dtoh_sync(&mut found, output.0)?;
                Ok(loaded)
            }
        };
        let kernel_code = { run }().map_err(|error| format!("{kernel} ({}): {error}", variant.name))?;
        let verdict = case.compare(&found, expected.get_or_insert_with(|| found.clone()));
        faults.extend(verdict.as_ref().err().map(|why| format!("{kernel} ({}): {why}", variant.name)));
        loaded.push(verdict.is_ok().then_some(kernel_code));
    }

    let [start, end] = [(); 2].map(|()| event::create(CUevent_flags::CU_EVENT_DEFAULT));
    let (start, end) = (start?, end?);
    for _ in 0..WARM_UPS + ROUNDS {
        for kernel in loaded.iter_mut().flatten() {
            // An untimed launch keeps the GPU busy while the timed ones are queued.
            kernel.launch(case)?;
            // SAFETY: the events are live.
            kernel.milliseconds.push(unsafe {
                event::record(start, stream::null())?;
                (0..LAUNCHES).try_for_each(|_| kernel.launch(case))?;
                event::record(end, stream::null())?;
                event::synchronize(end)?;
                event::elapsed(start, end)? / LAUNCHES as f32
            });
        }
    }
    loaded.into_iter().map(|kernel| kernel.map(Loaded::measurement).transpose()).collect()
}

impl Variant {
    fn uses_launcher(&self) -> bool {
        self.abi == Abi::Rust && !self.is_plain
    }

    /// A kernel's cubin, if the folder has that, or else its PTX. The launcher gets PTX, as it does by default.
    pub(crate) fn image(&self, kernel: &str) -> Option<Vec<u8>> {
        let mut kinds = ["cubin", "ptx"].into_iter().skip(self.uses_launcher().into());
        kinds.find_map(|kind| std::fs::read(self.dir.join(kernel).with_extension(kind)).ok())
    }
}

impl Loaded {
    fn launch(&self, case: &Case) -> Result<()> {
        let mut parameters: Vec<*mut c_void> =
            self.parameters.iter().map(|bytes| bytes.as_ptr().cast_mut().cast()).collect();
        let (grid, block) = ((case.grid.0, case.grid.1, 1), (case.block.0, case.block.1, 1));
        // SAFETY: the case gives the kernel's own parameters, and buffers of the sizes that they state.
        Ok(unsafe { result::launch_kernel(self.function, grid, block, 0, stream::null(), &mut parameters) }?)
    }

    fn measurement(mut self) -> Result<Measurement> {
        // SAFETY: the function is live.
        let attribute =
            |which| unsafe { function::get_function_attribute(self.function, which) }.map(i32::unsigned_abs);
        let times = &mut self.milliseconds[WARM_UPS..];
        times.sort_by(f32::total_cmp);
        Ok(Measurement {
            microseconds: f64::from(times[ROUNDS / 2]) * 1e3,
            registers: attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            local: attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
        })
    }
}
