//! Finds rustc's internal crates, puts the toolchain's libraries on the driver's run path, and hashes the front end.

/// The parts of `src` that run only in the crate that becomes PTX. An edit of any other builds the sysroot again.
const BACK_END: &[&str] = &["inputs.rs", "lower"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=NVVM_HOME");
    if let Err(error) = link().and_then(|()| hash_front_end()) {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn hash_front_end() -> nvvm_setup::Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=FRONT_END_HASH={}", nvvm_setup::digest_files("src".as_ref(), BACK_END)?);
    Ok(())
}

fn link() -> nvvm_setup::Result<()> {
    let toolchain = nvvm_setup::toolchain()?;
    let internals = nvvm_setup::rustc_internals()?;
    // The run path is absolute, and cargo takes a file that has moved away for a changed one.
    println!("cargo::rerun-if-changed={}", toolchain.rustc().display());
    if let Some(folder) = &internals {
        println!("cargo::rustc-link-search=all={}", folder.display());
    }
    let lib = toolchain.sysroot.join("lib");
    // The older kind of run path also serves the libraries that those libraries load.
    println!("cargo::rustc-link-arg=-Wl,--disable-new-dtags");
    // A prebuilt driver has links to its libraries beside it.
    for folder in ["$ORIGIN/lib".into(), lib] {
        for arg in ["-Xlinker", "-rpath", "-Xlinker", &folder.display().to_string()] {
            println!("cargo::rustc-link-arg={arg}");
        }
    }
    Ok(())
}
