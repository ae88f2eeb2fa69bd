//! Freeing what other versions have left in the cache.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::cache::{files_in, remove};
use crate::{Entry, Result, driver, home, internals, source, sysroot, toolchain};

/// The starts of the names of those entries that each version has its own of. An older compiler needs the internals that
/// it was linked with, so compilers go first.
const KINDS: [&str; 8] =
    ["driver-", "prebuilt-", "runtime-", "sysroot-", "core-", "cuda_std-", "internals-", "source-"];

/// Removes each such entry, unless this version uses it, it is among `kept`, or a build is filling it. Returns their names
/// and sizes.
pub fn clean(kept: Entry) -> Result<Vec<(String, u64)>> {
    let mut kept = vec![kept, driver::entry()?, source::entry()?];
    if let Some(toolchain) = toolchain::find()? {
        kept.extend([internals::entry(&toolchain)?, driver::build_entry(&toolchain)?]);
        kept.extend(sysroot::entries(&toolchain)?);
    }
    let (home, mut removed) = (home()?, Vec::new());
    let all = if home.exists() { files_in(&home)? } else { Vec::new() };
    let name = |dir: &PathBuf| dir.file_name().unwrap_or_default().display().to_string();
    for kind in KINDS {
        for dir in all.iter().filter(|dir| dir.is_dir() && name(dir).starts_with(kind)) {
            let lock = File::open(dir.with_added_extension("lock")).ok();
            if kept.iter().all(|entry| entry.dir.file_name() != dir.file_name())
                && lock.as_ref().is_none_or(|it| it.try_lock().is_ok())
            {
                removed.push((name(dir), size(dir)));
                // If this is interrupted, the rest must not count as complete.
                remove(&Entry { dir: dir.clone() }.marker())?;
                remove(dir)?;
            }
        }
    }
    Ok(removed)
}

fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            files_in(path).unwrap_or_default().iter().map(|file| size(file)).sum()
        }
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    }
}
