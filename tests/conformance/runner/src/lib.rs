//! The index of a folder of compiled conformance tests, which `cargo xtask conformance` writes.

use serde::{Deserialize, Serialize};

/// The index's file name. It holds a JSON list of [`Test`]s.
pub const INDEX: &str = "index.json";

/// The file name of the list of tests that do not pass.
pub const KNOWN_FAILURES: &str = "known-failures.txt";

/// The stack that every test gets on a GPU. A module that asks for more holds a single test.
pub const STACK_BYTES: usize = 128 << 10;

/// One test in one pipeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// Its name, which starts with its suite and a slash.
    pub name: String,
    /// `release` or `debug`.
    pub pipeline: String,
    /// What became of it.
    pub plan: Plan,
}

/// How far a test got at compile time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Plan {
    /// It is part of a program.
    Run {
        /// The program's PTX file.
        module: String,
        /// The size of dynamic shared memory that makes the program run this test.
        slot: u32,
        /// What it must do.
        expected: Expected,
    },
    /// The compiler refused it, or crashed, with this message.
    NotBuilt(String),
    /// The suite's rule leaves it out, for this reason.
    OutOfScope(String),
}

/// What a test must do to pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expected {
    /// Whether it must panic, and not end with success.
    pub panics: bool,
    /// What it must print, if that is known.
    pub stdout: Option<String>,
}
