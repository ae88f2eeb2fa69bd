//! Starting and ending a program.

use core::convert::Infallible;
use core::fmt::Debug;

/// Ends the program with this exit code.
pub fn exit(code: i32) -> ! {
    nvvm_rt::program::exit(code)
}

/// Ends the program abnormally.
pub fn abort() -> ! {
    core::intrinsics::abort()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExitCode(u8);

impl ExitCode {
    pub const SUCCESS: Self = Self(0);
    pub const FAILURE: Self = Self(1);
}

impl From<u8> for ExitCode {
    fn from(code: u8) -> Self {
        Self(code)
    }
}

/// What `main` can return.
#[lang = "termination"]
pub trait Termination {
    fn report(self) -> ExitCode;
}

impl Termination for () {
    fn report(self) -> ExitCode {
        ExitCode::SUCCESS
    }
}

impl Termination for ! {
    fn report(self) -> ExitCode {
        self
    }
}

impl Termination for Infallible {
    fn report(self) -> ExitCode {
        match self {}
    }
}

impl Termination for ExitCode {
    fn report(self) -> ExitCode {
        self
    }
}

impl<T: Termination, E: Debug> Termination for Result<T, E> {
    fn report(self) -> ExitCode {
        self.map(T::report).unwrap_or_else(|error| {
            nvvm_rt::eprint(format_args!("Error: {error:?}\n"));
            ExitCode::FAILURE
        })
    }
}

#[lang = "start"]
fn start<T: Termination + 'static>(main: fn() -> T, _: isize, channel: *const *const u8, _: u8) -> isize {
    // SAFETY: the backend passes the entry's parameter here, and a program is launched with one thread.
    unsafe { nvvm_rt::program::open(channel.cast_mut().cast()) };
    exit(main().report().0.into())
}
