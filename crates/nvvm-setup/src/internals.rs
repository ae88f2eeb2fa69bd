//! rustc's internal crates, which the backend links against: rustup's `rustc-dev`, else its like, made once from source.
//!
//! Their code is in every toolchain's `librustc_driver`, so only their metadata is made. A symbol's name holds a hash of how
//! cargo built its crate and all that the crate depends on. So the settings here are those of Rust's own release build, and
//! with any others the backend would not link.

use std::collections::BTreeSet;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{clear, files_in, link_files, read, remove, write};
use crate::rustup::{self, Component};
use crate::source::MANIFEST;
use crate::{Entry, Error, RUST_VERSION, Result, Toolchain, run, rust_source, toolchain};

const CARGO_ARGS: &[&str] =
    &["build", "--release", "--package=rustc_driver_impl", "--features=llvm,max_level_info"];

/// The release profile. The values that are cargo's defaults keep out the user's configuration.
const PROFILE: &[(&str, &str)] = &[
    ("OPT_LEVEL", "3"),
    ("CODEGEN_UNITS", "1"),
    ("DEBUG", "0"),
    ("DEBUG_ASSERTIONS", "false"),
    ("OVERFLOW_CHECKS", "false"),
    ("STRIP", "false"),
    ("RPATH", "false"),
    ("INCREMENTAL", "false"),
];

const RUSTC_FLAGS: &[&str] = &[
    // This backend makes no code, and knows of fewer features than LLVM's.
    "-Zcodegen-backend=dummy",
    "-Ctarget-feature=+fxsr,+sse",
    "-Csymbol-mangling-version=v0",
    "-Zforce-unstable-if-unmarked",
    "--cfg=windows_raw_dylib",
    // The release build learns this from LLVM.
    r#"--cfg=llvm_component="x86""#,
    // cargo learns from warnings which crate types the backend lacks.
    "--cap-lints=warn",
    "-Awarnings",
];

/// The folder of rustc's internal crates, or `None` if the toolchain's `rustc-dev` component has them. It serves only to
/// compile and link: a program runs with the toolchain's libraries.
pub fn rustc_internals() -> Result<Option<PathBuf>> {
    let toolchain = toolchain()?;
    let entry = entry(&toolchain)?;
    let Component::Absent(failure) =
        toolchain.component("rustc-dev", entry.stamp().is_none(), || rustc_dev(&toolchain).is_some())?
    else {
        return Ok(None);
    };
    let make = |dir: &Path| {
        // An interrupted build goes on from what is in `target`.
        let (source, target, lib) = (rust_source()?, dir.join("target"), dir.join("lib"));
        let (crates, macros) = (target.join(toolchain.host()).join("release"), target.join("release/deps"));
        build_crates(&toolchain, &source, &target)?;
        clear(&lib)?;
        link_files(&crates.join("deps"), &lib, &["rmeta"])?;
        link_files(&macros, &lib, &[DLL_EXTENSION])?;
        add_driver(&toolchain, &source, &crates, &lib)?;
        remove(&target)
    };
    Ok(Some(rustup::or_else(failure, || entry.fill_once(make))?.join("lib")))
}

fn build_crates(toolchain: &Toolchain, source: &Path, target: &Path) -> Result<()> {
    // rustc's glue to LLVM is not built, but its archive must exist.
    let glue = target.join("glue");
    clear(&glue)?;
    write(&glue.join("libllvm-wrapper.a"), "!<arch>\n")?;
    let flags = format!("{}\x1f-Lnative={}", RUSTC_FLAGS.join("\x1f"), glue.display());

    let mut cargo = toolchain.compiler_cargo(target);
    // With a target named, the flags do not reach macros and build scripts, which need code.
    cargo.current_dir(source).args(CARGO_ARGS).args(["--target", toolchain.host()]);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags).env("RUST_CHECK", "1").envs(identity(toolchain));
    // Both go into the hashes, even an empty wrapper.
    cargo
        .env("__CARGO_DEFAULT_LIB_METADATA", format!("stable{RUST_VERSION}"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    cargo.envs(PROFILE.iter().map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
    run("Building", "the metadata of rustc's internal crates (once; about 3 minutes on 2 cores)", cargo)
}

/// Gives `lib` the crate `rustc_driver`, which tells rustc that the others lie in it. rustc reads that from a section of the
/// library, so this links an empty library, and copies the toolchain's with that one's section.
fn add_driver(toolchain: &Toolchain, source: &Path, crates: &Path, lib: &Path) -> Result<()> {
    let work = crates.join("driver");
    let [empty, section, names] = ["librustc_driver.so", "section", "names"].map(|name| work.join(name));
    clear(&work)?;
    let mut rustc = Command::new(toolchain.rustc());
    rustc.env("RUSTC_BOOTSTRAP", "1").arg(source.join("compiler/rustc_driver/src/lib.rs"));
    rustc.args([
        "--crate-name=rustc_driver",
        "--crate-type=dylib",
        "--edition=2024",
        "-Copt-level=3",
        "-Csave-temps",
    ]);
    rustc.args(["-Zforce-unstable-if-unmarked", "-Clink-arg=-Wl,--undefined-version", "-o"]).arg(&empty);
    rustc.arg(format!("--extern=rustc_driver_impl={}", crates.join("librustc_driver_impl.rlib").display()));
    rustc.args([&crates.join("deps"), lib].map(|dir| format!("-Ldependency={}", dir.display())));
    run("Building", "the metadata of rustc_driver", rustc)?;

    let objcopy = |option: &str, file: &Path, from: &Path, to: &Path| {
        let mut objcopy = Command::new(host_dir(toolchain).join("bin/rust-objcopy"));
        objcopy.arg(format!("{option}={}", file.display())).args([from, to]);
        run("Reading", &from.file_name().unwrap_or_default().to_string_lossy(), objcopy)
    };
    let stock = crate_file(&toolchain.sysroot.join("lib"), "rustc_driver")
        .ok_or_else(|| Error(format!("{} has no librustc_driver", toolchain.sysroot.display())))?;
    objcopy("--dump-section=.dynstr", &names, &stock, &work.join("copy"))?;
    let script = files_in(&work)?.into_iter().map(|dir| dir.join("list")).find(|file| file.exists());
    let script = script.ok_or(Error("rustc has left no list of rustc_driver's symbols".into()))?;
    check_symbols(&read(&script)?, &read(&names)?)?;
    objcopy("--dump-section=.rustc", &section, &empty, &empty)?;
    objcopy("--update-section=.rustc", &section, &stock, &lib.join("librustc_driver.so"))
}

/// Compares the symbols that the metadata promises, in a linker's version script, with those that the toolchain's library
/// names. Which functions are among them depends on their optimised MIR, so they agree only if the builds do.
fn check_symbols(script: &str, names: &str) -> Result<()> {
    let is_rusts = |name: &&str| name.starts_with("_R");
    let promised: BTreeSet<_> = script.split([' ', ';', '\n']).filter(is_rusts).collect();
    let present: BTreeSet<_> = names.split('\0').filter(is_rusts).collect();
    let Some(odd) = promised.symmetric_difference(&present).next() else { return Ok(()) };
    Err(Error(format!(
        "rustc's crates were not built as the toolchain's were: only one has the symbol {odd}\n\
         Either the toolchain is not Rust's own release of {RUST_VERSION}, or cargo's configuration files have a \
         `profile.release` or a `rustc-workspace-wrapper` that reaches this build. In the second case, set up once without \
         that, or run `rustup component add --toolchain {RUST_VERSION} rustc-dev`."
    )))
}

pub(crate) fn installed(toolchain: &Toolchain) -> Result<Option<PathBuf>> {
    let entry = entry(toolchain)?;
    Ok(rustc_dev(toolchain).or_else(|| entry.stamp().map(|_| entry.dir.join("lib"))))
}

pub(crate) fn entry(toolchain: &Toolchain) -> Result<Entry> {
    let variables: Vec<_> = PROFILE.iter().chain(&identity(toolchain)).flat_map(|it| [it.0, it.1]).collect();
    Entry::made_from(
        &format!("internals-{}", toolchain.key()),
        &[CARGO_ARGS, RUSTC_FLAGS, &[MANIFEST], &variables].concat(),
    )
}

/// What rustc's crates read as they are compiled.
fn identity(toolchain: &Toolchain) -> [(&'static str, &str); 9] {
    [
        ("CFG_RELEASE", toolchain.field("release")),
        ("CFG_RELEASE_CHANNEL", "stable"),
        ("CFG_VERSION", toolchain.full_version()),
        ("CFG_VER_DATE", toolchain.field("commit-date")),
        ("CFG_VER_HASH", toolchain.field("commit-hash")),
        ("CFG_COMPILER_HOST_TRIPLE", toolchain.host()),
        ("CFG_LIBDIR_RELATIVE", "lib"),
        ("CFG_DEFAULT_CODEGEN_BACKEND", "llvm"),
        ("RUSTC_INSTALL_BINDIR", "bin"),
    ]
}

/// The folder of the toolchain's tools and libraries for this machine.
fn host_dir(toolchain: &Toolchain) -> PathBuf {
    toolchain.sysroot.join("lib/rustlib").join(toolchain.host())
}

fn rustc_dev(toolchain: &Toolchain) -> Option<PathBuf> {
    let lib = host_dir(toolchain).join("lib");
    crate_file(&lib, "rustc_middle").map(|_| lib)
}

fn crate_file(dir: &Path, name: &str) -> Option<PathBuf> {
    let start = format!("lib{name}-");
    files_in(dir)
        .ok()?
        .into_iter()
        .find(|file| file.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_on_one_side_alone_is_refused() {
        let script = "{\n  global:\n    _Ra;\n    _Rb;\n    metadata_1;\n\n  local:\n    *;\n};\n";
        check_symbols(script, "\0_Rb\0malloc\0_Ra\0metadata_2\0").unwrap();
        assert!(check_symbols(script, "\0_Ra\0").unwrap_err().0.contains("the symbol _Rb\n"));
        assert!(check_symbols(script, "\0_Ra\0_Rb\0_Rc\0").unwrap_err().0.contains("the symbol _Rc\n"));
    }
}
