//! Handing the user the modules that the compiler dumped.

use std::ffi::OsStr;
use std::fs;

use nvvm_options::Options;
use nvvm_setup::Context;

use crate::error::Result;
use crate::host;

/// Replaces the folder `name` in `nvvm-dumps` with what the compiler wrote, and names the passes that it never ran.
/// A build that failed before its first dump leaves the earlier ones.
pub(crate) fn deliver(options: &Options, name: &OsStr, has_compiled: bool) -> Result<()> {
    let (from, to) = (&options.dump_dir, host::out_dir().unwrap_or_default().join("nvvm-dumps").join(name));
    let entries = fs::read_dir(from).cannot("read", from)?;
    let files: Vec<_> = entries.flatten().map(|entry| entry.file_name().display().to_string()).collect();
    if files.is_empty() && !has_compiled {
        return Ok(());
    }
    nvvm_setup::clear(&to)?;
    for file in &files {
        fs::copy(from.join(file), to.join(file)).cannot("write", &to.join(file))?;
    }
    if !files.is_empty() {
        host::show(&format!("the dumps are in {}", to.display()));
    }
    // A file is called NUMBER-PASS.MOMENT.EXTENSION.
    let mut dumped: Vec<_> =
        files.iter().filter_map(|file| file.split_once('-')?.1.split('.').next()).collect();
    dumped.push("all");
    for pass in options.dump_before.iter().chain(&options.dump_after) {
        if has_compiled && !dumped.contains(&&**pass) {
            host::warn(&format!(
                "the pass `{pass}` did not run, so it has no dump: it is skipped, or is only for other builds, \
                 as those of `optimize` are for release builds"
            ));
            dumped.push(pass);
        }
    }
    Ok(())
}
