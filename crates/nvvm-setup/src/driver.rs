//! Building `nvvm-rustc`, the compiler, from the source that came with this crate, unless there is a prebuilt one for that.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::cache::{lock, remove};
use crate::own::{BACKEND_CRATES, backend_workspace, here};
use crate::{
    Context, Entry, Error, Result, Stamp, Toolchain, own_crate, prebuilt, run, rustc_internals, toolchain,
};

/// The variable that names a ready `nvvm-rustc` to use instead of the cached one.
pub const DRIVER_VAR: &str = "NVVM_RUSTC";

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The `nvvm-rustc` executable. It is built again when its source changes.
pub fn driver() -> Result<PathBuf> {
    if let Some(named) = named()? {
        return Ok(named);
    }
    let (inputs, toolchain, entry) = (driver_inputs()?, toolchain()?, entry()?);
    // The driver finds its libraries in the toolchain by their absolute paths.
    let stamp = Stamp::default().value((toolchain.key(), &toolchain.sysroot, &entry.dir));
    let stamp = inputs.iter().fold(stamp, |stamp, input| stamp.files(input));
    let dir = entry.ensure(&stamp.finish(), |dir| {
        // Other builds may be running the old file, so it is replaced and not overwritten.
        let draft = dir.join("new");
        remove(&draft)?;
        if let Some(prebuilt) = prebuilt::find(&toolchain)? {
            symlink(executable(&prebuilt), &draft).cannot("create", &draft)?;
            return fs::rename(&draft, executable(dir)).cannot("rename", &draft);
        }
        // The backend's build script would do this, but out of sight.
        rustc_internals()?;
        let shared = build_entry(&toolchain)?.dir;
        let _lock = lock(&shared.with_added_extension("lock"))?;
        let (workspace, args) = backend_workspace(&shared)?;
        let (mut cargo, built) =
            (toolchain.compiler_cargo(&shared.join("target")), shared.join("target/release"));
        cargo.current_dir(&shared).args(["build", "--release", "--bin=nvvm-rustc"]).args(args);
        cargo.arg("--manifest-path").arg(workspace.join("Cargo.toml"));
        run("Building", "nvvm-rustc, the GPU compiler", cargo)?;
        fs::copy(executable(&built), &draft).cannot("copy", &executable(&built))?;
        fs::rename(&draft, executable(dir)).cannot("rename", &draft)
    })?;
    Ok(executable(&dir))
}

/// The files and folders whose change gives a new driver.
pub fn driver_inputs() -> Result<Vec<PathBuf>> {
    if let Some(named) = named()? {
        return Ok(vec![named]);
    }
    let crates = BACKEND_CRATES.iter().map(|name| own_crate(name)).collect::<Result<Vec<_>>>()?;
    let parts =
        crates.iter().flat_map(|dir| ["Cargo.toml", "build.rs", "src", "runtime"].map(|part| dir.join(part)));
    Ok(parts.filter(|part| part.exists()).collect())
}

pub(crate) fn installed() -> Result<Option<PathBuf>> {
    let entry = entry()?;
    Ok(named()?.or_else(|| entry.stamp().map(|_| executable(&entry.dir))))
}

fn named() -> Result<Option<PathBuf>> {
    let Some(path) = env::var_os(DRIVER_VAR).filter(|path| !path.is_empty()).map(PathBuf::from) else {
        return Ok(None);
    };
    if !path.is_file() {
        return Err(Error(format!("{DRIVER_VAR} names {}, which is no file", path.display())));
    }
    std::path::absolute(&path).map(Some).cannot("find", &path)
}

pub(crate) fn entry() -> Result<Entry> {
    Entry::new(&format!("driver-{VERSION}-{}", Stamp::default().value(here()).finish()))
}

/// Where all versions are built, so that each compiles only the crates in which it differs from the last.
pub(crate) fn build_entry(toolchain: &Toolchain) -> Result<Entry> {
    Entry::new(&format!(
        "driver-build-{}",
        Stamp::default().value((toolchain.key(), &toolchain.sysroot)).finish()
    ))
}

fn executable(dir: &Path) -> PathBuf {
    dir.join(format!("nvvm-rustc{EXE_SUFFIX}"))
}
