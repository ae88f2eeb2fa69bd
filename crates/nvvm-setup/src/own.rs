//! Our other crates, which lie beside this one: in a checkout, vendored, or as unpacked packages.
//!
//! They are never fetched by name. On the public registry, several of the names are another project's.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::cache::{mirror, read, write};
use crate::prebuilt::SHARE;
use crate::{Error, Result, toml_path};

pub(crate) const BACKEND: &str = "rustc_codegen_nvvm";

/// The backend, and the crates that are compiled into it.
pub(crate) const BACKEND_CRATES: &[&str] = &[BACKEND, "nvvm-ir", "nvvm-options", "nvvm-sys", "ptx-syntax"];

/// That of `cuda_std` and its macros. It is none of Rust-CUDA's.
const LIBRARY_VERSION: &str = "0.1.100";

/// This crate's folder: where it was compiled, unless the program is the `cargo-nvvm` of a prebuilt archive or wheel.
pub(crate) fn here() -> &'static Path {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| {
        let program = env::current_exe().ok().filter(|program| program.ends_with("bin/cargo-nvvm"));
        let packed =
            program.and_then(|it| Some(it.parent()?.with_file_name(SHARE).join("source/crates/nvvm-setup")));
        packed.filter(|dir| dir.exists()).unwrap_or(env!("CARGO_MANIFEST_DIR").into())
    });
    &HERE
}

/// The folder of another of our crates.
pub fn own_crate(name: &str) -> Result<PathBuf> {
    let crates = here().parent().unwrap_or(here());
    let version = if name.starts_with("cuda_std") { LIBRARY_VERSION } else { env!("CARGO_PKG_VERSION") };
    let is_there = |dir: &PathBuf| dir.join("Cargo.toml").exists();
    [crates.join(format!("{name}-{version}")), crates.join(name)].into_iter().find(is_there).ok_or_else(|| {
        Error(format!(
            "the source of `{name}` is not beside {}. Take this project's crates from its git repository, directly or \
             through `cargo vendor`, and install `cargo-nvvm` again if its source has moved",
            here().display()
        ))
    })
}

/// Whether the crate in `dir` came from `cargo package` or `cargo vendor`, and so belongs to no workspace.
pub fn is_package(dir: &Path) -> bool {
    dir.join("Cargo.toml.orig").exists() || is_vendored(dir)
}

fn is_vendored(dir: &Path) -> bool {
    dir.join(".cargo-checksum.json").exists()
}

/// The end of a manifest, by which it takes the named crates from the packages beside this one. A checkout needs none.
pub fn patches(names: &[&str]) -> Result<String> {
    if !is_package(here()) {
        return Ok(String::new());
    }
    let line = |name: &&str| Ok(format!("{name} = {{ path = {} }}\n", toml_path(&own_crate(name)?)));
    Ok(format!("\n[patch.crates-io]\n{}", names.iter().map(line).collect::<Result<String>>()?))
}

/// Copies the backend's crates into `scratch`, and returns the backend's folder there, and cargo's arguments for that.
///
/// Cargo gives each commit a folder of its own, with new times, and would build all of each. It would also write a lock
/// file among packages, and take them for members of the user's workspace.
pub(crate) fn backend_workspace(scratch: &Path) -> Result<(PathBuf, Vec<String>)> {
    let backend = own_crate(BACKEND)?;
    let are_packages = is_package(&backend);
    let crates = scratch.join(if are_packages { "packages" } else { "checkout/crates" });
    let mut ending = "\n[workspace]\n\n[patch.crates-io]\n".to_owned();
    for name in BACKEND_CRATES.iter().chain(&["nvvm-setup"]) {
        mirror(&own_crate(name)?, &crates.join(name))?;
        if *name != BACKEND {
            ending += &format!("{name} = {{ path = \"../{name}\" }}\n");
        }
    }
    if are_packages {
        let manifest = crates.join(BACKEND).join("Cargo.toml");
        write(&manifest, &(read(&manifest)? + &ending))?;
        return Ok((crates.join(BACKEND), vendored_sources()));
    }
    let root = read(&backend.join("../../Cargo.toml"))?;
    let shared = root.find("[workspace.package]").zip(root.find("[profile."));
    let (start, end) = shared.ok_or(Error("the manifest of this project's workspace is damaged".into()))?;
    let members = format!("[workspace]\nresolver = \"3\"\nmembers = [\"crates/{BACKEND}\"]\n\n");
    write(&crates.with_file_name("Cargo.toml"), &(members + &root[start..end]))?;
    mirror(&backend.join("../../Cargo.lock"), &crates.with_file_name("Cargo.lock"))?;
    Ok((crates.join(BACKEND), Vec::new()))
}

/// The arguments with which cargo takes the registry's crates from beside this one, if it is vendored.
pub(crate) fn vendored_sources() -> Vec<String> {
    let vendor = here().parent().filter(|_| is_vendored(here())).map(|dir| {
        let directory = format!("--config=source.nvvm-vendored.directory={}", toml_path(dir));
        vec!["--config=source.crates-io.replace-with='nvvm-vendored'".to_owned(), directory]
    });
    vendor.unwrap_or_default()
}
