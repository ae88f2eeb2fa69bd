//! Talking to the cargo whose build script we run in, if there is one.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

/// The build script's `OUT_DIR`. `cargo run` sets that variable too, but not the other.
pub(crate) fn out_dir() -> Option<PathBuf> {
    env::var_os("CARGO_CFG_TARGET_ARCH").and(env::var_os("OUT_DIR")).map(PathBuf::from)
}

/// Cargo reports a custom profile as the one that it inherits from.
pub(crate) fn is_release() -> bool {
    out_dir().is_none() || env::var_os("PROFILE").is_none_or(|profile| profile != "debug")
}

/// The folder that the host's build lies in, whatever its profile, target and layout.
pub(crate) fn target_root() -> Option<PathBuf> {
    let out_dir = out_dir()?;
    // It is ROOT/[TRIPLE/]PROFILE/build/PACKAGE/out, and the two profiles can share what lies above them.
    let root =
        out_dir.ancestors().take(4).find(|dir| dir.ends_with("build")).and_then(|dir| dir.parent()?.parent());
    Some(root.unwrap_or(&out_dir).to_owned())
}

/// Whether messages may have colours.
pub(crate) fn colours() -> bool {
    io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none()
}

/// Shows text on a build that succeeds, when cargo hides a build script's stderr.
pub(crate) fn show(text: &str) {
    if out_dir().is_some() {
        text.trim_end().lines().for_each(|line| println!("cargo::warning={line}"));
    } else if !text.is_empty() {
        eprintln!("{}", text.trim_end());
    }
}

/// Where `NVVM_LOG`'s lines go, each in one write.
pub(crate) struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        show(&String::from_utf8_lossy(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Shows a warning of our own.
pub(crate) fn warn(text: &str) {
    show(&format!("{}{text}", if out_dir().is_some() { "" } else { "warning: " }));
}

/// Runs the build script again in the next build, whatever changes.
pub(crate) fn always_rerun() {
    if out_dir().is_some() {
        println!("cargo::rerun-if-changed=a file that is never there, so that the kernels are built again");
    }
}
