//! `cargo xtask dist`: the prebuilt compiler, as an archive and as a wheel; and the test of both.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;
use nvvm_setup::prebuilt::{MADE_FROM, SHARE, made_from};
use nvvm_setup::{DRIVER_VAR, clear, write};

use crate::support::{Result, Tally, build_program, capture, pip_install, read, root, scratch, source_files};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const WHEEL_PACKAGE: &str = "wheel==0.45.1";

/// Writes the archive, the wheel and their checksums to `out`. With `release`, `cargo-nvvm` is optimised, and the
/// Python package's wheel is written too.
pub(crate) fn run(out: &Path, release: bool) -> Result<[PathBuf; 2]> {
    let (out, wheel_root) = (std::path::absolute(out)?, scratch("dist")?.join("wheel"));
    let tree = wheel_root.with_file_name("rust-nvvm");
    [&tree, &wheel_root].into_iter().try_for_each(|dir| clear(dir))?;
    fs::create_dir_all(&out)?;
    gather(&tree, release)?;

    let archive = out.join(format!("rust-nvvm-{VERSION}-x86_64-linux.tar.gz"));
    let mut tar = Command::new("tar");
    tar.current_dir(scratch("dist")?).args([
        "--owner=0",
        "--group=0",
        "-I",
        if release { "gzip -9" } else { "gzip -1" },
    ]);
    capture(tar.arg("-cf").arg(&archive).arg("rust-nvvm"))?;
    let files = [archive, pack_wheel(&tree, &wheel_root, &out)?];
    let package = release.then(|| crate::python::wheel(&out, true)).transpose()?;
    let names = files.iter().chain(&package).filter_map(|file| file.file_name());
    write(&out.join("SHA256SUMS"), &capture(Command::new("sha256sum").current_dir(&out).args(names))?)?;
    Ok(files)
}

fn gather(tree: &Path, release: bool) -> Result<()> {
    let (toolchain, driver) = (nvvm_setup::toolchain()?, nvvm_setup::driver()?);
    let (compiler, source) = (tree.join(SHARE).join("compiler"), tree.join(SHARE).join("source"));
    [&tree.join("bin"), &compiler.join("lib"), &source].into_iter().try_for_each(fs::create_dir_all)?;
    let strip = |from: &Path, to: PathBuf| capture(Command::new("strip").arg(from).arg("-o").arg(to));
    strip(&build_program("cargo-nvvm", release)?, tree.join("bin/cargo-nvvm"))?;
    strip(&driver, compiler.join("nvvm-rustc"))?;
    let sysroot = nvvm_setup::sysroot(&toolchain, &driver)?;
    capture(Command::new("cp").arg("-R").arg(sysroot).arg(compiler.join("sysroot")))?;
    write(&compiler.join(MADE_FROM), &made_from(&toolchain)?)?;

    capture(Command::new("cp").current_dir(root()).arg("--parents").args(source_files()?).arg(source))
        .map(drop)
}

/// Moves `tree` into the folder `contents`, and packs that into `out`.
fn pack_wheel(tree: &Path, contents: &Path, out: &Path) -> Result<PathBuf> {
    let tag = "py3-none-linux_x86_64";
    let [data, info] = ["data", "dist-info"].map(|part| contents.join(format!("rust_nvvm-{VERSION}.{part}")));
    [&data, &info].into_iter().try_for_each(fs::create_dir_all)?;
    fs::rename(tree.join("bin"), data.join("scripts"))?;
    fs::rename(tree, data.join("data"))?;
    let about = "Summary: Compiles Rust kernels for NVIDIA GPUs\nLicense: MIT OR Apache-2.0";
    write(
        &info.join("METADATA"),
        &format!("Metadata-Version: 2.1\nName: rust-nvvm\nVersion: {VERSION}\n{about}\n"),
    )?;
    write(
        &info.join("WHEEL"),
        &format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    )?;
    let packer = pip_install("wheel", WHEEL_PACKAGE, &[])?;
    let mut python = Command::new("python3");
    capture(
        python.env("PYTHONPATH", packer).args(["-m", "wheel", "pack", "--dest-dir"]).args([out, contents]),
    )?;
    Ok(out.join(format!("rust_nvvm-{VERSION}-{tag}.whl")))
}

pub(crate) fn test() -> Result<Tally> {
    Tally::of_trials(vec![Trial::test("the prebuilt compiler", || Ok(install_and_run()?))], None)
}

fn install_and_run() -> Result<()> {
    let home = tempfile::Builder::new().prefix("prebuilt é ").tempdir()?;
    let (home, toolkit) = (home.path(), nvvm_setup::Wheels::DEFAULT.install()?);
    let [archive, wheel] = run(home, false)?;
    let sum = read(&home.join("SHA256SUMS"))?[..64].to_owned();
    let user = |program: &Path, cache: &str, words: &str| {
        let mut command = Command::new(program);
        command
            .current_dir(home)
            .env_remove(DRIVER_VAR)
            .env("NVVM_HOME", home.join(cache))
            .env("CUDA_PATH", &toolkit);
        // Without the prebuilt one, this makes the set-up fail at once.
        command
            .env("NVVM_RUST_SRC", home.join("none"))
            .env("RUSTUP_AUTO_INSTALL", "0")
            .args(words.split(' '));
        command
    };

    capture(Command::new("tar").current_dir(home).arg("-xf").arg(&archive))?;
    fs::rename(home.join("rust-nvvm"), home.join("moved"))?;
    write(&home.join("hello.rs"), "fn main() { println!(\"{}\", std::hint::black_box(6) * 7) }")?;
    let printed = capture(&mut user(&home.join("moved/bin/cargo-nvvm"), "cache", "run --on sim hello.rs"))?;
    let driver = fs::read_dir(home.join("cache"))?
        .flatten()
        .map(|entry| entry.path().join("nvvm-rustc"))
        .find(|it| it.exists());
    let libraries = capture(Command::new("ldd").arg(driver.ok_or("there is no driver")?.canonicalize()?))?;
    let is_rusts = |line: &&str| ["librustc", "libLLVM", "libstd-"].iter().any(|name| line.contains(name));
    if printed != "42\n"
        || !libraries.lines().filter(is_rusts).all(|line| line.contains(&*home.to_string_lossy()))
    {
        return Err(format!("the moved archive printed `{printed}`, and uses:\n{libraries}").into());
    }

    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--no-index", "--ignore-installed", "--no-compile", "--prefix"])
        .arg(home.join("prefix"));
    capture(pip.arg(wheel).env("PIP_REQUIRE_VIRTUALENV", "false"))?;
    // Debian's pip adds a folder to the prefix.
    let installed = ["prefix", "prefix/local"]
        .map(|dir| home.join(dir).join("bin/cargo-nvvm"))
        .into_iter()
        .find(|it| it.exists());
    let installed = installed.ok_or("the wheel has no `cargo-nvvm`")?;
    capture(&mut user(&installed, "wheel-cache", "passes"))?;
    capture(&mut user(&installed, "wheel-cache", "new first"))?;
    if !read(&home.join("first/Cargo.toml"))?.contains(&format!("{SHARE}/source/crates/cuda_launch")) {
        return Err("the wheel's new project does not use the wheel's crates".into());
    }

    let own = build_program("cargo-nvvm", false)?;
    let from_url = |sum: &str| {
        let url = format!("file://{}", archive.display()).replace(' ', "%20");
        capture(user(&own, "url-cache", "passes").env("NVVM_PREBUILT", url).env("NVVM_PREBUILT_SHA256", sum))
    };
    match from_url(&"0".repeat(64)) {
        Err(error) if error.to_string().contains(&format!("has the SHA-256 {sum}")) => {
            from_url(&sum).map(drop)
        }
        other => Err(format!("a wrong checksum gave {other:?}").into()),
    }
}
