//! The source of the pinned rustc: the user's copy, else Debian's source package.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use sha2::{Digest, Sha256};

use crate::cache::{clear, copy, read, remove, write};
use crate::process::{offline, output, run};
use crate::progress::status;
use crate::{Context, Entry, Error, RUST_VERSION, Result};

const SOURCE_VAR: &str = "NVVM_RUST_SRC";
const DEBIAN_SUITE: &str = "trixie-backports";
const DEBIAN_PACKAGE: &str = "rustc=1.95.0+dfsg1-2~bpo13+1";
const DEBIAN_TARBALL: &str = "rustc_1.95.0+dfsg1.orig.tar.xz";
const DEBIAN_SHA256: &str = "fee0a232c32b6f919b2166efc441a7c37884905bdcc2170163579eeed5feee6b";

/// The parts of the source that are kept.
const PARTS: &[&str] = &["compiler", "library", "tests/ui", "tests/auxiliary", "src/version", "Cargo.lock"];

/// A workspace of the compiler alone, with what rustc's own sets for its crates.
pub(crate) const MANIFEST: &str = r#"[workspace]
resolver = "2"
members = ["compiler/rustc"]
exclude = ["library", "compiler/rustc_codegen_cranelift", "compiler/rustc_codegen_gcc"]

[profile.release.package.rustc_thread_pool]
overflow-checks = false
"#;

/// A folder with rustc's `compiler`, `library` and `tests/ui`.
pub fn rust_source() -> Result<PathBuf> {
    let dir = entry()?.fill_once(|dir| {
        clear(dir)?;
        let (tree, download) = (dir.join("rust"), dir.join("download"));
        match env::var_os(SOURCE_VAR).map(PathBuf::from) {
            Some(named) if named.is_dir() => copy_parts(&named, &tree)?,
            Some(named) => unpack(&named, &tree)?,
            None => unpack(&from_debian(&download).map_err(with_advice)?, &tree)?,
        }
        remove(&download)?;
        let version = read(&tree.join("src/version"))?;
        if version.trim() != RUST_VERSION {
            return Err(Error(format!("{SOURCE_VAR} names rustc {}, not {RUST_VERSION}", version.trim())));
        }
        write(&tree.join("Cargo.toml"), MANIFEST)
    })?;
    Ok(dir.join("rust"))
}

pub(crate) fn entry() -> Result<Entry> {
    Entry::made_from(&format!("source-{RUST_VERSION}"), &[PARTS, &[MANIFEST]].concat())
}

fn with_advice(error: Error) -> Error {
    Error(format!(
        "cannot get the source of rustc {RUST_VERSION}: {error}\n\
         Either run `rustup component add --toolchain {RUST_VERSION} rustc-dev rust-src`, or set {SOURCE_VAR} \
         to rustc-{RUST_VERSION}-src.tar.xz or the folder that it unpacks to."
    ))
}

/// Downloads with a private apt state, which needs no root and changes nothing on the machine.
fn from_debian(dir: &Path) -> Result<PathBuf> {
    if offline() {
        return Err(Error("nothing is downloaded while offline".into()));
    }
    let mut targets = Command::new("apt-get");
    targets.args(["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
    let targets = output(&mut targets).ok_or(Error("this machine has no `apt-get`".into()))?;
    let mut mirrors: Vec<&str> = targets.lines().filter(|uri| !uri.contains("security")).collect();
    // Other vendors' repositories stand in the same list, and lack the suite.
    mirrors
        .sort_by_key(|uri| (!uri.trim_end_matches('/').ends_with("/debian"), !uri.contains("debian."), *uri));
    let mirror = mirrors.first().ok_or(Error("apt has no Debian mirror configured".into()))?;

    for folder in ["lists/partial", "cache/archives/partial", "parts"] {
        clear(&dir.join(folder))?;
    }
    // The machine may lack the suite's key. The checksum below is what vouches for the file.
    write(&dir.join("sources.list"), &format!("deb-src [trusted=yes] {mirror} {DEBIAN_SUITE} main\n"))?;
    let apt = |args: &[&str]| {
        let mut apt = Command::new("apt-get");
        let places = [
            ("Etc::sourcelist", "sources.list"),
            ("Etc::sourceparts", "parts"),
            ("State::lists", "lists"),
            ("Cache", "cache"),
        ];
        for (option, place) in places {
            apt.arg("-o").arg(format!("Dir::{option}={}", dir.join(place).display()));
        }
        apt.args(["-o", "Acquire::Retries=3"]).args(args).current_dir(dir);
        apt
    };
    run("Downloading", "Debian's list of source packages", apt(&["update"]))?;
    let source = apt(&["source", "--download-only", "--tar-only", DEBIAN_PACKAGE]);
    run("Downloading", &format!("the source of rustc {RUST_VERSION} (88 MB)"), source)?;
    let tarball = dir.join(DEBIAN_TARBALL);
    verify(&tarball, DEBIAN_SHA256)?;
    Ok(tarball)
}

pub(crate) fn verify(file: &Path, expected: &str) -> Result<()> {
    status("Checking", &file.file_name().unwrap_or_default().display().to_string());
    let mut hasher = Sha256::new();
    File::open(file).and_then(|mut file| io::copy(&mut file, &mut hasher)).cannot("read", file)?;
    let found = format!("{:x}", hasher.finalize());
    if found == expected {
        return Ok(());
    }
    Err(Error(format!("{} has the SHA-256 {found}, where {expected} was expected", file.display())))
}

fn unpack(tarball: &Path, tree: &Path) -> Result<()> {
    fs::metadata(tarball).cannot("read", tarball)?;
    clear(tree)?;
    let mut tar = Command::new("tar");
    tar.arg("-xf").arg(tarball).arg("-C").arg(tree).args(["--strip-components=1", "--no-same-owner"]);
    tar.args(PARTS.iter().map(|part| format!("rustc-{RUST_VERSION}-src/{part}")));
    run("Unpacking", &format!("the source of rustc {RUST_VERSION}"), tar)
}

/// The build changes the manifest and lock file, so it works on a copy of the user's tree.
fn copy_parts(from: &Path, tree: &Path) -> Result<()> {
    status("Copying", &format!("the source of rustc from {}", from.display()));
    clear(&tree.join("src"))?;
    PARTS.iter().try_for_each(|part| copy(&from.join(part), &tree.join(part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_download_is_refused() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("source.tar.xz");
        let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        write(&file, "abc").unwrap();
        verify(&file, abc).unwrap();
        write(&file, "ab").unwrap();
        assert!(verify(&file, abc).unwrap_err().0.ends_with(&format!("where {abc} was expected")));
    }
}
