//! The one error type: a message that says what failed and what to do.

use std::fmt;

/// A failed set-up step.
pub struct Error(pub String);

/// The result of a set-up step.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// Build scripts show errors through `unwrap`, which should not escape the message's line breaks.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Adds the action and the file to an I/O error.
pub trait Context<T> {
    /// Makes the error read "cannot `verb` `path`: cause".
    fn cannot(self, verb: &str, path: &std::path::Path) -> Result<T>;
}

impl<T> Context<T> for std::io::Result<T> {
    fn cannot(self, verb: &str, path: &std::path::Path) -> Result<T> {
        self.map_err(|error| Error(format!("cannot {verb} {}: {error}", path.display())))
    }
}
