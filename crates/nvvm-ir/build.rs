//! Links the libLLVM that ships with rustc. A second copy in the process would mix with it.

use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let rustc = std::env::var_os("RUSTC").expect("cargo sets RUSTC");
    let output = Command::new(rustc).args(["--print", "sysroot"]).output().expect("rustc runs");
    let lib = Path::new(String::from_utf8_lossy(&output.stdout).trim_end()).join("lib");
    let name = std::fs::read_dir(&lib)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .find(|name| name.starts_with("libLLVM-22") && name.ends_with(".so"));
    let Some(name) = name else {
        println!("cargo::error=no libLLVM 22 in {}: the backend needs rustup's Rust 1.95.0", lib.display());
        return;
    };
    println!("cargo::rustc-link-search=native={}", lib.display());
    println!("cargo::rustc-link-lib=dylib:+verbatim={name}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", lib.display());
}
