//! `CudaBuilder` in the build script of a user's workspace, under every kind of outer cargo.

#![cfg(unix)]

mod support;

use std::path::Path;
use std::process::Command;
use std::thread;

use support::{Folder, exits, ours, repository, succeeds};

/// Two builders with different options run at once. `runs` gets a mark each time that the script does.
const BUILD_SCRIPT: &str = r#"
use cuda_builder::{CudaBuilder, NvvmArch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    std::fs::write("../runs", std::fs::read_to_string("../runs").unwrap_or_default() + "x")?;
    let builder = CudaBuilder::new("../kernels");
    let other = builder.clone().arch(NvvmArch::Compute90).build_args(&["--features", "extra"]).copy_to("../other.ptx");
    let other = std::thread::spawn(move || other.build());
    builder.copy_to("../main.ptx").build()?;
    other.join().unwrap()?;
    Ok(())
}
"#;

const KERNELS: &str = r#"
use cuda_std::prelude::*;

#[kernel]
pub unsafe fn numbers(out: *mut [u32; 4], divisor: u32) {
    let pipeline = if cfg!(debug_assertions) { 70001 } else { 70002 };
    unsafe { *out = [common::NUMBER, include!("../../included.txt"), pipeline, common::share(divisor)] };
}

#[cfg(feature = "extra")]
#[kernel]
pub fn extra() {}

#[cfg(any(leaked_flag, leaked_feature))]
compile_error!("the host's settings reached the device");
"#;

const KERNELS_BUILD_SCRIPT: &str = r#"
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(leaked_flag, leaked_feature)");
    if std::env::var_os("CARGO_FEATURE_HOST_ONLY").is_some() {
        println!("cargo::rustc-cfg=leaked_feature");
    }
}
"#;

const COMMON: &str = "pub const NUMBER: u32 = 50001;\npub fn share(of: u32) -> u32 { 1000 / of }\n";

/// The kernel crate has neither `cdylib` nor `no_std`, and one of its inputs lies outside its folder.
fn workspace() -> Folder {
    let folder = Folder::new();
    let package =
        |name: &str, rest: &str| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{rest}");
    let root = "[workspace]\nresolver = \"3\"\nmembers = [\"host\", \"kernels\"]\ndefault-members = [\"host\"]\n\
                [profile.dev]\ndebug = false\n[profile.release]\nlto = true\n[profile.shipping]\ninherits = \"release\"\n";
    let host = format!(
        "[features]\nhost-only = []\n[build-dependencies]\ncuda_builder.path = {}\n",
        ours("cuda_builder")
    );
    let kernels = format!(
        "[features]\nextra = []\n[dependencies]\ncommon.path = \"../common\"\n\
         cuda_std = {{ path = {}, default-features = false }}\n",
        ours("cuda_std")
    );
    folder.write("Cargo.toml", root).write("included.txt", "60001");
    folder
        .write("host/Cargo.toml", &package("host", &host))
        .write("host/build.rs", BUILD_SCRIPT)
        .write("host/src/lib.rs", "");
    folder.write("kernels/Cargo.toml", &package("kernels", &kernels)).write("kernels/src/lib.rs", KERNELS);
    folder.write("kernels/build.rs", KERNELS_BUILD_SCRIPT);
    folder.write("common/Cargo.toml", &package("common", "")).write("common/src/lib.rs", COMMON);
    folder
}

/// Runs the command, and returns whether the build script ran.
fn rebuilds(folder: &Folder, command: &mut Command) -> bool {
    folder.write("runs", "");
    succeeds(command);
    !folder.read("runs").is_empty()
}

#[test]
fn it_rebuilds_when_an_input_changes_and_not_otherwise() {
    let folder = workspace();
    let build = || folder.cargo("build");
    let has = |text| folder.read("main.ptx").contains(text);
    let first = succeeds(&mut build());
    assert_eq!(first.stderr.matches("unoptimised").count(), 1, "{}", first.stderr);
    assert!(has("50001") && has("60001") && has("70001") && has(".target sm_75") && !has(".entry extra"));
    assert!([".target sm_90", ".entry extra"].iter().all(|text| folder.read("other.ptx").contains(text)));
    let original = folder.read("main.ptx");
    assert!(!rebuilds(&folder, &mut build()));
    folder.write("host/src/lib.rs", "// An edit.").write("kernels/NOTES.md", "");
    assert!(!rebuilds(&folder, &mut build()));

    folder.write("common/src/lib.rs", &COMMON.replace("50001", "50002"));
    assert!(rebuilds(&folder, &mut build()) && has("50002"));
    folder.write("included.txt", "60002");
    assert!(rebuilds(&folder, &mut build()) && has("60002"));
    folder.write("common/src/lib.rs", COMMON).write("included.txt", "60001");
    assert!(rebuilds(&folder, &mut build()) && folder.read("main.ptx") == original);

    // The stand-in gives empty PTX, and the stand-in for the backend fails.
    folder.stand_in_toolkit("crash");
    assert!(rebuilds(&folder, build().env("CUDA_PATH", folder.path("cuda"))) && !has(".entry"));
    assert!(rebuilds(&folder, &mut build()) && folder.read("main.ptx") == original);
    let driver = nvvm_setup::driver().unwrap();
    let with_backend = |refused: &str| {
        folder.script(
            "backend",
            &format!("case \"$*\" in *{refused}*) exit 1;; esac\nexec '{}' \"$@\"", driver.display()),
        );
        let mut build = build();
        build.env("NVVM_RUSTC", folder.path("backend"));
        build
    };
    assert!(rebuilds(&folder, &mut with_backend("nothing-at-all")));
    exits(101, &mut with_backend("--nvvm-libnvvm"));

    folder.write("kernels/src/lib.rs", &format!("{KERNELS}fn idle() {{}}\n"));
    succeeds(&mut build()).says("warning: function `idle` is never used").says("--> kernels/src/lib.rs:16:4");
    folder.write("kernels/src/lib.rs", &format!("{KERNELS}const WRONG: u8 = true;\n"));
    let failed =
        exits(101, &mut build()).says("error[E0308]: mismatched types").says("--> kernels/src/lib.rs:16:19");
    assert!(failed.stderr.matches("rerun-if").count() <= 2, "one for each builder: {}", failed.stderr);
}

#[test]
fn the_ptx_is_the_same_under_any_outer_cargo_and_in_any_place() {
    let (folder, elsewhere) = (workspace(), workspace());
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared target é");
    let ptx = |folder: &Folder, command: &mut Command| {
        // Cargo takes the two workspaces' packages for one, so each build needs a change to see.
        thread::sleep(std::time::Duration::from_millis(20));
        folder.write("host/build.rs", BUILD_SCRIPT).write("main.ptx", "");
        succeeds(command.env("CARGO_TARGET_DIR", &shared).env("CARGO_BUILD_BUILD_DIR", shared.join("build")));
        folder.read("main.ptx")
    };
    let plain = ptx(&folder, &mut folder.cargo("build --profile shipping"));
    assert!(plain.contains("70002"), "a profile that inherits from release is optimised");
    assert_eq!(ptx(&elsewhere, &mut elsewhere.cargo("build --profile shipping")), plain);
    assert_eq!(ptx(&folder, &mut folder.cargo("clippy --profile shipping --features host-only")), plain);

    // Like rust-analyzer's wrapper, this one reports success for device code without compiling it.
    folder.script("wrapper", "case \"$*\" in *nvptx64*) exit 0;; esac\nexec \"$@\"");
    folder.write("included.txt", "60001");
    let mut check = folder.cargo("check --profile shipping");
    check.env("RUSTC_WRAPPER", folder.path("wrapper")).env("RUSTC_WORKSPACE_WRAPPER", folder.path("wrapper"));
    assert_eq!(ptx(&folder, check.env("RUSTFLAGS", "--cfg leaked_flag")), plain);

    let wrapper = folder.path("wrapper");
    let config = format!("[build]\nrustc-wrapper = {wrapper:?}\nrustc-workspace-wrapper = {wrapper:?}\n");
    folder.write(".cargo/config.toml", &config).write("included.txt", "60001");
    assert_eq!(ptx(&folder, &mut folder.cargo("check --profile shipping")), plain);
}

#[test]
fn settings_that_are_written_for_the_host_do_not_spoil_the_kernels() {
    let folder = Folder::new();
    let manifest = "[package]\nname = \"kernels\"\nedition = \"2024\"\nrust-version = \"1.200\"\n\
                    [profile.release.package.kernels]\nopt-level = 0\n";
    let kernel = "#[unsafe(no_mangle)]\n#[nvvm::kernel]\n\
                  pub unsafe fn sum(out: *mut u32) { unsafe { *out = (1..1000).sum() } }\n";
    folder.write("kernels/Cargo.toml", manifest).write("kernels/src/lib.rs", kernel);
    folder.write(".cargo/config.toml", "[build]\ntarget-dir = \"built here\"\n");
    let printed =
        succeeds(folder.nvvm("build kernels --release").env("CARGO_PROFILE_RELEASE_PANIC", "abort"));
    let ptx = printed.stdout.trim_end();
    assert!(Path::new(ptx).starts_with(folder.path("built here")) && !folder.path("kernels/target").exists());
    assert!(folder.read(ptx).contains("499500"));
}

/// Cargo allows a project one package for each `links` key, and counts the compiler's dependencies, which it never builds
/// there. One such as mimalloc's would hold back the user's own copy.
#[test]
fn our_crates_claim_no_native_library_but_llvm() {
    let folder = Folder::new();
    let dependencies = ["cuda_builder", "cuda_launch", "cuda_std"]
        .map(|name| format!("{name} = {{ path = {} }}\n", ours(name)))
        .concat();
    let manifest = format!("[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\n{dependencies}");
    folder.write("Cargo.toml", &manifest).write("src/lib.rs", "");
    succeeds(&mut folder.cargo("generate-lockfile"));
    let lock = folder.read("Cargo.lock");

    // The project's own metadata leaves the compiler out.
    let metadata = succeeds(folder.cargo("metadata --format-version=1").current_dir(repository())).stdout;
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let locked = packages.filter(|package| lock.contains(&format!("name = {}", package["name"])));
    assert_eq!(Vec::from_iter(locked.filter_map(|package| package["links"].as_str())), ["llvm-22"]);
}
