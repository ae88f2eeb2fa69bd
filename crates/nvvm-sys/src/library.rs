//! libnvvm's C interface, loaded into this process.

use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};
use std::fmt;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use crate::NvvmOption;

/// A failure that libnvvm reported through its status code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NvvmError {
    /// It ran out of memory.
    OutOfMemory,
    /// It could not create a program.
    ProgramCreationFailure,
    /// The module's `!nvvmir.version` does not suit this library.
    IrVersionMismatch,
    /// An argument was invalid.
    InvalidInput,
    /// The program handle was invalid.
    InvalidProgram,
    /// The module could not be read.
    InvalidIr,
    /// An option is unknown to this library.
    InvalidOption,
    /// No module was added.
    NoModuleInProgram,
    /// Compilation failed; the log says why.
    CompilationError,
}

impl fmt::Display for NvvmError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfMemory => "out of memory",
            Self::ProgramCreationFailure => "could not create a program",
            Self::IrVersionMismatch => "unsupported NVVM IR version",
            Self::InvalidInput => "invalid input",
            Self::InvalidProgram => "invalid program",
            Self::InvalidIr => "invalid IR",
            Self::InvalidOption => "invalid option",
            Self::NoModuleInProgram => "no module in the program",
            Self::CompilationError => "compilation failed",
        })
    }
}

impl Error for NvvmError {}

fn check(status: c_int) -> Result<(), NvvmError> {
    Err(match status {
        0 => return Ok(()),
        1 => NvvmError::OutOfMemory,
        2 => NvvmError::ProgramCreationFailure,
        3 => NvvmError::IrVersionMismatch,
        4 => NvvmError::InvalidInput,
        5 => NvvmError::InvalidProgram,
        6 => NvvmError::InvalidIr,
        7 => NvvmError::InvalidOption,
        8 => NvvmError::NoModuleInProgram,
        _ => NvvmError::CompilationError,
    })
}

/// A file that could not be loaded as libnvvm.
#[derive(Debug)]
pub struct LoadError {
    path: PathBuf,
    cause: libloading::Error,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load libnvvm from {}: {}", self.path.display(), self.cause)
    }
}

impl Error for LoadError {}

type Handle = *mut c_void;
type AddModule = unsafe extern "C" fn(Handle, *const u8, usize, *const c_char) -> c_int;
type Run = unsafe extern "C" fn(Handle, c_int, *const *const c_char) -> c_int;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

macro_rules! functions {
    ($($field:ident: $ty:ty = $symbol:literal,)*) => {
        /// A loaded libnvvm. It stays loaded until the process ends, as it registers exit handlers.
        #[derive(Clone, Copy, Debug)]
        pub struct Libnvvm { $($field: $ty,)* }

        impl Libnvvm {
            /// Loads the shared library at `path`, which runs its initialisers.
            pub fn load(path: &Path) -> Result<Self, LoadError> {
                let failed = |cause| LoadError { path: path.to_owned(), cause };
                // SAFETY: the caller names a libnvvm, whose functions have the types in `nvvm.h`. It is
                // never unloaded, so they stay valid.
                unsafe {
                    let library = ManuallyDrop::new(libloading::Library::new(path).map_err(failed)?);
                    Ok(Self { $($field: *library.get($symbol).map_err(failed)?,)* })
                }
            }
        }
    };
}

functions! {
    version: unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int = b"nvvmVersion",
    ir_version: unsafe extern "C" fn(&mut c_int, &mut c_int, &mut c_int, &mut c_int) -> c_int = b"nvvmIRVersion",
    create: unsafe extern "C" fn(&mut Handle) -> c_int = b"nvvmCreateProgram",
    destroy: unsafe extern "C" fn(&mut Handle) -> c_int = b"nvvmDestroyProgram",
    add_module: AddModule = b"nvvmAddModuleToProgram",
    add_lazy_module: AddModule = b"nvvmLazyAddModuleToProgram",
    compile: Run = b"nvvmCompileProgram",
    verify: Run = b"nvvmVerifyProgram",
    result_size: GetSize = b"nvvmGetCompiledResultSize",
    result: GetBytes = b"nvvmGetCompiledResult",
    log_size: GetSize = b"nvvmGetProgramLogSize",
    log: GetBytes = b"nvvmGetProgramLog",
}

impl Libnvvm {
    /// The major and minor version of the library's interface.
    pub fn nvvm_version(&self) -> (i32, i32) {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it only writes the two integers.
        unsafe { (self.version)(&mut major, &mut minor) };
        (major, minor)
    }

    /// The major and minor version of NVVM IR that it reads.
    pub fn ir_version(&self) -> (i32, i32) {
        self.ir_versions().0
    }

    /// The major and minor version of debug metadata that it reads.
    pub fn dbg_version(&self) -> (i32, i32) {
        self.ir_versions().1
    }

    fn ir_versions(&self) -> ((i32, i32), (i32, i32)) {
        let (mut ir, mut debug) = ((0, 0), (0, 0));
        // SAFETY: it only writes the four integers.
        unsafe { (self.ir_version)(&mut ir.0, &mut ir.1, &mut debug.0, &mut debug.1) };
        (ir, debug)
    }

    /// Starts an empty program.
    pub fn program(&self) -> Result<NvvmProgram, NvvmError> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: it only writes the handle.
        check(unsafe { (self.create)(&mut handle) })?;
        Ok(NvvmProgram { library: *self, handle })
    }
}

/// Modules that are compiled together, in this process: a crash in libnvvm ends it.
#[derive(Debug)]
pub struct NvvmProgram {
    library: Libnvvm,
    handle: Handle,
}

impl NvvmProgram {
    /// Adds a module of NVVM IR, as text or bitcode.
    pub fn add_module(&self, module: &[u8], name: String) -> Result<(), NvvmError> {
        self.add(self.library.add_module, module, name)
    }

    /// Adds a module of which only the definitions that other modules use are compiled.
    pub fn add_lazy_module(&self, module: &[u8], name: String) -> Result<(), NvvmError> {
        self.add(self.library.add_lazy_module, module, name)
    }

    fn add(&self, add: AddModule, module: &[u8], name: String) -> Result<(), NvvmError> {
        let name = CString::new(name).map_err(|_| NvvmError::InvalidInput)?;
        // SAFETY: the handle is live, and libnvvm copies the buffer and the name.
        check(unsafe { add(self.handle, module.as_ptr(), module.len(), name.as_ptr()) })
    }

    /// Compiles the modules to PTX.
    pub fn compile(&self, options: &[NvvmOption]) -> Result<Vec<u8>, NvvmError> {
        self.run(self.library.compile, options)?;
        let bytes = self.read(self.library.result_size, self.library.result)?;
        Ok(if options.contains(&NvvmOption::GenLto) { bytes } else { without_nuls(bytes) })
    }

    /// Runs libnvvm's verifier, which refuses some modules that compile and passes some that do not.
    pub fn verify(&self) -> Result<(), NvvmError> {
        self.run(self.library.verify, &[])
    }

    /// What the last compilation or verification had to say, if anything.
    pub fn compiler_log(&self) -> Result<Option<String>, NvvmError> {
        let log = without_nuls(self.read(self.library.log_size, self.library.log)?);
        Ok((!log.is_empty()).then(|| String::from_utf8_lossy(&log).into_owned()))
    }

    fn run(&self, run: Run, options: &[NvvmOption]) -> Result<(), NvvmError> {
        let texts: Vec<String> = options.iter().map(|option| format!("{option}\0")).collect();
        let pointers: Vec<*const c_char> = texts.iter().map(|text| text.as_ptr().cast()).collect();
        // SAFETY: the handle is live, and the strings end in NUL and outlive the call.
        check(unsafe { run(self.handle, pointers.len() as c_int, pointers.as_ptr()) })
    }

    fn read(&self, size: GetSize, get: GetBytes) -> Result<Vec<u8>, NvvmError> {
        let mut length = 0;
        // SAFETY: the handle is live, and it only writes the length.
        check(unsafe { size(self.handle, &mut length) })?;
        let mut bytes = vec![0; length + 1];
        // SAFETY: the buffer has the size that libnvvm asked for.
        check(unsafe { get(self.handle, bytes.as_mut_ptr()) })?;
        bytes.truncate(length);
        Ok(bytes)
    }
}

fn without_nuls(mut text: Vec<u8>) -> Vec<u8> {
    while text.pop_if(|byte| *byte == 0).is_some() {}
    text
}

impl Drop for NvvmProgram {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.library.destroy)(&mut self.handle) };
    }
}
