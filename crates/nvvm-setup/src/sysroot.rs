//! The device sysroot, in two layers: `core` and `alloc`, and on them the driver's runtime and `std`.
//!
//! Its rlibs hold MIR and no code, so one sysroot serves every architecture and both pipelines.

use std::path::{Path, PathBuf};
use std::process::Command;

use nvvm_options::TARGET;

use crate::cache::{clear, copy, digest_files, link_files, read, remove, write};
use crate::own::vendored_sources;
use crate::prebuilt::MADE_FROM;
use crate::rustup::{self, Component};
use crate::{Entry, Error, Result, Stamp, Toolchain, driver, run, rust_source, toml_path};

/// How the sysroot is built is among what it is made from.
pub(crate) const RECIPE: &str = include_str!("sysroot.rs");

/// The file in which the driver describes those of its parts that shape the MIR and metadata of a library.
const FRONT_END: &str = "front-end";

/// The oldest architecture, so that no `cfg` in the sysroot assumes more than a kernel may use.
const BASE_CPU: &str = "-Ctarget-cpu=sm_50";

/// What `std` needs of the registry on a GPU. This crate's manifest has the same.
const STD_DEPENDENCIES: &str = r#"cfg-if = "1"
hashbrown = { version = "0.16.1", default-features = false, features = ["nightly", "rustc-internal-api"] }
rustc-demangle = "0.1.27"
"#;

/// The folder to pass to `driver` as `--sysroot`.
pub fn sysroot(toolchain: &Toolchain, driver: &Path) -> Result<PathBuf> {
    if let Some(prebuilt) = prebuilt(driver) {
        return Ok(prebuilt.join("sysroot"));
    }
    let sources = runtime_sources(driver)?;
    sysroot_entry(toolchain, &sources)?.fill_once(|dir| {
        let libraries = libraries(toolchain, driver, &read(&sources.join(FRONT_END))?)?;
        let lib = dir.join("lib/rustlib").join(TARGET).join("lib");
        clear(&lib)?;
        link_files(&libraries, &lib, &["rlib"])?;
        let library = library_source(toolchain)?;
        let compile = |name: &str, root: &Path, flags: &[String]| {
            let mut rustc = Command::new(driver);
            rustc.current_dir(&sources).arg(root).args([
                "--crate-name",
                name,
                "--crate-type=rlib",
                "--edition=2024",
            ]);
            rustc.args(["--target", TARGET, "-Copt-level=3"]).args(flags).arg("--out-dir").arg(&lib);
            run("Building", &format!("{name} for the device"), rustc)
        };
        let runtime_flags = [
            format!("--sysroot={}", dir.display()),
            format!("--remap-path-prefix={}=/nvvm", sources.display()),
            BASE_CPU.into(),
            "--cap-lints=allow".into(),
        ];
        compile("nvvm_rt", "nvvm_rt/lib.rs".as_ref(), &runtime_flags)?;
        let flags = library_flags(toolchain, &library, dir)?;
        compile("std_detect", &library.join("std_detect/src/lib.rs"), &flags)?;
        // Cargo's feature of this name would bring in stand-ins for `core` and `alloc`.
        let flags = [&flags[..], &[r#"--cfg=feature="rustc-dep-of-std""#.to_owned()]].concat();
        build_std(
            toolchain.device_cargo(driver, &dir.join("std/target"), &flags),
            &library,
            &dir.join("std"),
            &lib,
        )
    })
}

/// Builds rustc's `std` in the folder `project`, and puts it into `lib` with its dependencies. The driver edits it as it
/// reads it.
fn build_std(mut cargo: Command, library: &Path, project: &Path, lib: &Path) -> Result<()> {
    clear(project)?;
    let manifest = format!(
        "[package]\nname = \"std\"\nedition = \"2024\"\n\n[lib]\npath = {}\n\n[dependencies]\n{STD_DEPENDENCIES}\n[workspace]\n",
        toml_path(&library.join("std/src/lib.rs"))
    );
    write(&project.join("Cargo.toml"), &manifest)?;
    let vendored = vendored_sources();
    if vendored.is_empty() {
        // It has the versions that this release of `std` was tested with, and their checksums.
        copy(&library.join("Cargo.lock"), &project.join("Cargo.lock"))?;
    }
    cargo.current_dir(project).env("STD_ENV_ARCH", "nvptx64");
    cargo.args(["rustc", "--release", "--target", TARGET]).args(vendored);
    // The places of the dependencies' panics then hold no path of this machine.
    cargo.args(["-Ztrim-paths", "--config=profile.release.trim-paths='all'", "--"]);
    cargo.args([
        "--extern=alloc",
        "--extern=std_detect",
        "--cfg=backtrace_in_libstd",
        "--cfg=target_thread_local",
    ]);
    // Only this crate has all the others in sight.
    cargo.arg("--nvvm-check-library=true");
    run("Building", "std for the device", cargo)?;
    link_files(&project.join("target").join(TARGET).join("release/deps"), lib, &["rlib"])?;
    remove(project)
}

/// The flags for each of rustc's libraries.
fn library_flags(toolchain: &Toolchain, library: &Path, sysroot: &Path) -> Result<[String; 7]> {
    let root = library.parent().ok_or(Error("rustc's library has no parent folder".into()))?;
    Ok([
        format!("--sysroot={}", sysroot.display()),
        format!("--remap-path-prefix={}=/rustc/{}", root.display(), toolchain.field("commit-hash")),
        BASE_CPU.into(),
        "-Zforce-unstable-if-unmarked".into(),
        // As in the stock sysroot: inlined functions keep their frames, and tiny ones lose their locals.
        "-Zinline-mir-preserve-debug".into(),
        "-Zmir-strip-debuginfo=locals-in-tiny-functions".into(),
        "--cap-lints=allow".into(),
    ])
}

pub(crate) fn installed(toolchain: &Toolchain) -> Result<Option<PathBuf>> {
    Ok(entries(toolchain)?.pop().filter(|sysroot| sysroot.stamp().is_some()).map(|sysroot| sysroot.dir))
}

/// The folder of a prebuilt driver, which has its sysroot beside it.
fn prebuilt(driver: &Path) -> Option<PathBuf> {
    Some(driver.canonicalize().ok()?.parent()?.to_owned()).filter(|dir| dir.join(MADE_FROM).exists())
}

/// The entries that the installed driver's sysroot is made from, and last the one that holds it.
pub(crate) fn entries(toolchain: &Toolchain) -> Result<Vec<Entry>> {
    let driver = driver::installed()?;
    if let Some(dir) = driver.as_deref().and_then(prebuilt) {
        return Ok(vec![Entry { dir }]);
    }
    let runtime = driver.map(|driver| runtime_entry(&driver)).transpose()?;
    let Some(runtime) = runtime.filter(|runtime| runtime.stamp().is_some()) else { return Ok(Vec::new()) };
    let libraries = libraries_entry(toolchain, &read(&runtime.dir.join(FRONT_END))?)?;
    let sysroot = sysroot_entry(toolchain, &runtime.dir)?;
    Ok(vec![runtime, libraries, sysroot])
}

fn sysroot_entry(toolchain: &Toolchain, runtime_sources: &Path) -> Result<Entry> {
    Entry::made_from("sysroot", &[&toolchain.key(), RECIPE, &read(&runtime_sources.join("hash"))?])
}

fn runtime_entry(driver: &Path) -> Result<Entry> {
    Entry::new(&format!("runtime-{}", Stamp::default().value(driver).finish()))
}

/// The folder of the runtime sources that are embedded in `driver`, with [`FRONT_END`] and the `hash` of all those.
fn runtime_sources(driver: &Path) -> Result<PathBuf> {
    runtime_entry(driver)?.ensure(&Stamp::default().files(driver).finish(), |dir| {
        clear(dir)?;
        let mut rustc = Command::new(driver);
        rustc.arg(format!("--nvvm-write-runtime={}", dir.display()));
        run("Unpacking", "the device runtime", rustc)?;
        write(&dir.join("hash"), &digest_files(dir, &[])?)
    })
}

fn libraries_entry(toolchain: &Toolchain, front_end: &str) -> Result<Entry> {
    Entry::made_from(&format!("core-{}", toolchain.key()), &[RECIPE, front_end])
}

/// The folder of the rlibs of `core`, `alloc` and `compiler_builtins`.
fn libraries(toolchain: &Toolchain, driver: &Path, front_end: &str) -> Result<PathBuf> {
    let dir = libraries_entry(toolchain, front_end)?.fill_once(|dir| {
        let (library, target, lib) = (library_source(toolchain)?, dir.join("target"), dir.join("lib"));
        let manifest = format!(
            "[package]\nname = \"sysroot\"\nedition = \"2024\"\n\n[lib]\npath = \"lib.rs\"\n\n\
             [dependencies]\nalloc = {{ path = {} }}\n\n[workspace]\n",
            toml_path(&library.join("alloc"))
        );
        write(&dir.join("Cargo.toml"), &manifest)?;
        write(&dir.join("lib.rs"), "")?;
        let flags = library_flags(toolchain, &library, dir)?;
        remove(&target)?;
        let mut cargo = toolchain.device_cargo(driver, &target, &flags);
        cargo.current_dir(dir).args(["build", "--release", "--package=alloc", "--target", TARGET]);
        run("Building", "core and alloc for the device (once; about a minute)", cargo)?;
        clear(&lib)?;
        link_files(&target.join(TARGET).join("release/deps"), &lib, &["rlib"])?;
        remove(&target)
    })?;
    Ok(dir.join("lib"))
}

fn library_source(toolchain: &Toolchain) -> Result<PathBuf> {
    let rust_src = toolchain.sysroot.join("lib/rustlib/src/rust/library");
    match toolchain.component("rust-src", true, || rust_src.exists())? {
        Component::Present => Ok(rust_src),
        Component::Absent(failure) => Ok(rustup::or_else(failure, rust_source)?.join("library")),
    }
}
