//! The sources of the two crates that complete the device sysroot.

use std::path::Path;
use std::{fs, io};

macro_rules! sources {
    ($($path:literal)*) => { &[$(($path, include_str!(concat!("../runtime/", $path)))),*] };
}

const SOURCES: &[(&str, &str)] = sources! {
    "nvvm_rt/lib.rs" "nvvm_rt/brief.rs" "nvvm_rt/heap.rs" "nvvm_rt/kernel.rs" "nvvm_rt/program.rs"
    "std/lib.rs" "std/alloc.rs" "std/floats.rs" "std/hash.rs" "std/io.rs" "std/macros.rs"
    "std/prelude.rs" "std/process.rs"
};

pub(crate) fn write(folder: &Path) -> io::Result<()> {
    SOURCES.iter().try_for_each(|(path, text)| {
        let path = folder.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text))
    })
}
