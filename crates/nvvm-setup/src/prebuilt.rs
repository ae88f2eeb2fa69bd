//! The compiler as `cargo xtask dist` packs it, which saves building it.
//!
//! The archive has `bin/cargo-nvvm`, and in [`SHARE`] the folders `source` and `compiler`. That one holds the driver, the
//! sysroot, a folder for links to the toolchain's libraries, and the file [`MADE_FROM`].

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::cache::{clear, copy, digest, digest_files, files_in, remove};
use crate::own::{BACKEND_CRATES, here};
use crate::source::verify;
use crate::{Context, Entry, Error, Result, Toolchain, offline, own_crate, run, sysroot};

const ARCHIVE_VAR: &str = "NVVM_PREBUILT";
const SUM_VAR: &str = "NVVM_PREBUILT_SHA256";

/// Where all but `cargo-nvvm` lies in the archive, and below the prefix that the wheel is installed to.
pub const SHARE: &str = "share/rust-nvvm";

/// The file with the result of [`made_from`].
pub const MADE_FROM: &str = "made-from";

/// The format's version, and a name for the source and the rustc that a compiler is made from.
pub fn made_from(toolchain: &Toolchain) -> Result<String> {
    let mut parts = vec![sysroot::RECIPE.to_owned()];
    for name in BACKEND_CRATES {
        let folders = ["src", "runtime"].map(|part| own_crate(name).map(|dir| dir.join(part)));
        for dir in folders.into_iter().collect::<Result<Vec<_>>>()?.iter().filter(|dir| dir.exists()) {
            parts.push(digest_files(dir, &[])?);
        }
    }
    Ok(format!("1-{}-{}", toolchain.key(), digest(&parts.iter().map(String::as_str).collect::<Vec<_>>())))
}

/// The folder of a prebuilt compiler for this source: one in the cache, the one that this source came with, or the one that
/// the user names.
pub(crate) fn find(toolchain: &Toolchain) -> Result<Option<PathBuf>> {
    let wanted = made_from(toolchain)?;
    let entry = Entry::new(&format!("prebuilt-{wanted}"))?;
    let fits = |dir: &PathBuf| fs::read_to_string(dir.join(MADE_FROM)).is_ok_and(|found| found == wanted);
    let beside = here().ancestors().nth(3).map(|share| share.join("compiler")).filter(fits);
    let named = env::var(ARCHIVE_VAR).ok().filter(|name| !name.is_empty());
    if entry.stamp().is_none() && beside.is_none() && named.is_none() {
        return Ok(None);
    }
    let dir = entry.fill_once(|dir| {
        clear(dir)?;
        if let Some(beside) = &beside {
            return copy(beside, dir);
        }
        let name = named.as_deref().unwrap_or_default();
        unpack(name, dir)?;
        match fits(&dir.to_owned()) {
            true => Ok(()),
            false => Err(Error(format!(
                "{name} holds the compiler of another commit, or for another build of rustc. Name the one for {}, or unset \
                 {ARCHIVE_VAR} to build it",
                here().display()
            ))),
        }
    })?;
    link_toolchain(toolchain, &dir.join("lib"))?;
    Ok(Some(dir))
}

fn unpack(name: &str, dir: &Path) -> Result<()> {
    let no_sum = |_| Error(format!("{ARCHIVE_VAR} needs the archive's SHA-256 in {SUM_VAR}"));
    let (sum, download) = (env::var(SUM_VAR).map_err(no_sum)?, dir.join("archive.tar.gz"));
    let archive = if name.contains("://") {
        if offline() {
            return Err(Error(format!("nothing is downloaded while offline; give {ARCHIVE_VAR} a file")));
        }
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--location", "--silent", "--show-error", "--globoff", "--output"]);
        curl.arg(&download).arg("--url").arg(name);
        run("Downloading", "the prebuilt compiler", curl)?;
        &download
    } else if Path::new(name).is_absolute() {
        Path::new(name)
    } else {
        // Build scripts run in different folders.
        return Err(Error(format!("{ARCHIVE_VAR} must be a URL or an absolute path, not `{name}`")));
    };
    verify(archive, &sum.trim().to_lowercase())?;
    let mut tar = Command::new("tar");
    tar.arg("-xf").arg(archive).arg("-C").arg(dir).args(["--strip-components=4", "--no-same-owner"]);
    tar.arg(format!("rust-nvvm/{SHARE}/compiler"));
    run("Unpacking", "the prebuilt compiler", tar)?;
    remove(&download)
}

/// The driver looks in `lib` before it looks where its libraries lay on the machine that built it.
fn link_toolchain(toolchain: &Toolchain, lib: &Path) -> Result<()> {
    let _lock = crate::lock(&lib.join("links.lock"))?;
    let all = files_in(&toolchain.sysroot.join("lib"))?;
    for file in
        all.iter().filter(|file| file.file_name().unwrap_or_default().to_string_lossy().contains(".so"))
    {
        let link = lib.join(file.file_name().unwrap_or_default());
        // One that leads nowhere is from before the toolchain moved.
        if !link.exists() {
            remove(&link)?;
            symlink(file, &link).cannot("create", &link)?;
        }
    }
    Ok(())
}
