//! Building `nvvm-rustc`, the compiler, from the source that came with this crate.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Context, Entry, Error, Result, Stamp, run, rustc_internals, toml_path, toolchain};

/// The variable that names a ready `nvvm-rustc` to use instead of the cached one.
pub const DRIVER_VAR: &str = "NVVM_RUSTC";

const VERSION: &str = env!("CARGO_PKG_VERSION");
const BACKEND: &str = "rustc_codegen_nvvm";
const BACKEND_CRATES: &[&str] = &[BACKEND, "nvvm-ir", "nvvm-options", "nvvm-sys", "ptx-syntax"];

/// The folder of another of our crates, if it lies beside this one: in a checkout, or as an unpacked package.
pub fn own_crate(name: &str) -> Option<PathBuf> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent()?;
    let places = [crates.join(name), crates.join(format!("{name}-{VERSION}"))];
    places.into_iter().find(|dir| dir.join("Cargo.toml").exists())
}

/// Cargo arguments that take the named crates from unpacked packages beside this one, not from the registry.
pub fn patches(names: &[&str]) -> Vec<String> {
    let patch = |name: &&str| {
        let dir = own_crate(name).filter(|dir| is_package(dir))?;
        Some(format!("--config=patch.crates-io.{name}.path={}", toml_path(&dir)))
    };
    names.iter().filter_map(patch).collect()
}

/// Whether the crate in `dir` came from `cargo package`.
pub fn is_package(dir: &Path) -> bool {
    dir.join("Cargo.toml.orig").exists()
}

/// The `nvvm-rustc` executable. It is built again when its source changes.
pub fn driver() -> Result<PathBuf> {
    if let Some(named) = named()? {
        return Ok(named);
    }
    let toolchain = toolchain()?;
    let checkout = checkout();
    let stamp = Stamp::default().value(toolchain.key()).value(&toolchain.sysroot);
    let stamp = driver_inputs()?.iter().fold(stamp, |stamp, input| stamp.files(input));
    let dir = entry()?.ensure(&stamp.finish(), |dir| {
        // The backend's build script would do this, but out of sight.
        rustc_internals()?;
        let mut cargo = toolchain.cargo(&dir.join("target"));
        cargo.current_dir(dir);
        let built = if let Some(checkout) = &checkout {
            cargo.args(["build", "--release", "--bin=nvvm-rustc", "--manifest-path"]);
            cargo.arg(checkout.join("Cargo.toml"));
            dir.join("target/release")
        } else {
            cargo.args(["install", "--force", "--no-track", "--root"]).arg(dir.join("installed"));
            cargo.args(patches(&["nvvm-ir", "nvvm-options", "nvvm-setup", "nvvm-sys", "ptx-syntax"]));
            match own_crate(BACKEND) {
                Some(package) => cargo.arg("--path").arg(package),
                None if is_package(env!("CARGO_MANIFEST_DIR").as_ref()) => {
                    cargo.arg(format!("{BACKEND}@={VERSION}"))
                }
                None => {
                    let place = env!("CARGO_MANIFEST_DIR");
                    return Err(Error(format!(
                        "the compiler's source is no longer beside {place}; install it again"
                    )));
                }
            };
            dir.join("installed/bin")
        };
        run("Building", "nvvm-rustc, the GPU compiler", cargo)?;
        // Other builds may be running the old file, so it is replaced and not overwritten.
        let draft = dir.join("new");
        fs::copy(executable(&built), &draft).cannot("copy", &executable(&built))?;
        fs::rename(&draft, executable(dir)).cannot("rename", &draft)
    })?;
    Ok(executable(&dir))
}

/// The files and folders whose change gives a new driver. A package has none, as it never changes.
pub fn driver_inputs() -> Result<Vec<PathBuf>> {
    if let Some(named) = named()? {
        return Ok(vec![named]);
    }
    let crates = BACKEND_CRATES.iter().filter(|_| checkout().is_some()).filter_map(|name| own_crate(name));
    let parts =
        crates.flat_map(|dir| ["Cargo.toml", "build.rs", "src", "runtime"].map(|part| dir.join(part)));
    Ok(parts.filter(|part| part.exists()).collect())
}

fn checkout() -> Option<PathBuf> {
    own_crate(BACKEND).filter(|dir| !is_package(dir))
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

fn entry() -> Result<Entry> {
    Entry::new(&format!("driver-{VERSION}-{}", Stamp::default().value(env!("CARGO_MANIFEST_DIR")).finish()))
}

fn executable(dir: &Path) -> PathBuf {
    dir.join(format!("nvvm-rustc{EXE_SUFFIX}"))
}
