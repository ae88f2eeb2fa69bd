//! After any change, the PTX that a build script leaves computes the new values. After none, the script does not run.

#![cfg(unix)]

mod support;

use std::path::Path;
use std::time::SystemTime;
use std::{fs, thread};

use cuda_launch::{Device, Launch};
use nvvm_setup::toml_path;
use support::{Folder, repository, succeeds};

/// A host whose build script compiles the kernel `value`, which stores one number.
struct Project {
    folder: Folder,
    variables: Vec<(&'static str, &'static str)>,
}

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{rest}\n")
}

fn kernel(value: &str) -> String {
    format!(
        "#[unsafe(no_mangle)]\n#[nvvm::kernel]\npub unsafe fn value(out: *mut u32) {{ unsafe {{ *out = {value} }} }}\n"
    )
}

impl Project {
    /// `builder` follows `CudaBuilder::`. The script carries on after an error.
    fn new(builder: &str) -> Self {
        let folder = Folder::new();
        // All hosts share a target folder, so that `cuda_builder` is built once. Cargo tells them apart by name.
        let name = format!("host-{}", thread::current().name().unwrap());
        let source = toml_path(&repository().join("crates/cuda_builder"));
        let manifest =
            package(&name, &format!("[build-dependencies]\ncuda_builder.path = {source}\n[workspace]"));
        let script = format!(
            "fn main() {{
                std::fs::write(\"../ran\", \"yes\").unwrap();
                let builder = cuda_builder::CudaBuilder::{builder};
                let built = builder.release(true).target_dir(\"../target\").copy_to(\"../k.ptx\").build();
                std::fs::write(\"../error\", built.err().map(|it| it.to_string()).unwrap_or_default()).unwrap();
            }}"
        );
        folder
            .write("host/Cargo.toml", &manifest)
            .write("host/build.rs", &script)
            .write("host/src/lib.rs", "");
        fs::copy(repository().join("Cargo.lock"), folder.path("host/Cargo.lock")).unwrap();
        Self { folder, variables: Vec::new() }
    }

    /// The kernels are a workspace of their own, below a folder that the host's cargo never looks into.
    fn with_crate(value: &str, builder: &str) -> Self {
        let project = Self::new(&format!("new(\"../gpu/kernels\"){builder}"));
        project
            .write(
                "gpu/kernels/Cargo.toml",
                &package("kernels", "[dependencies]\ncommon.path = \"../../common\""),
            )
            .write("gpu/kernels/src/lib.rs", &kernel(value))
            .write("common/Cargo.toml", &package("common", ""))
            .write(
                "common/src/lib.rs",
                "pub const N: u32 = if option_env!(\"BUILT\").is_some() { 2 } else { 1 };",
            );
        project
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        self.folder.write(path, text);
        self
    }

    fn set(&mut self, name: &'static str, value: &'static str) -> &Self {
        self.variables.push((name, value));
        self
    }

    /// Builds the host, and returns whether its script ran.
    #[track_caller]
    fn build(&self) -> bool {
        self.write("ran", "");
        let mut cargo = self.folder.cargo("check --config=profile.dev.debug=false");
        cargo.current_dir(self.folder.path("host")).envs(self.variables.iter().copied());
        succeeds(cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("freshness")));
        !self.folder.read("ran").is_empty()
    }

    #[track_caller]
    fn build_and_run(&self) -> u32 {
        self.build();
        assert_eq!(self.folder.read("error"), "");
        let device = Device::simulator();
        let kernel = device.load(self.folder.read("k.ptx").as_bytes()).unwrap().kernel("value").unwrap();
        let mut out = device.zeros::<u32>(1).unwrap();
        // SAFETY: the kernel takes a pointer to a `u32`.
        unsafe { kernel.call().output_pointer(&mut out).launch(Launch::new(1, 1)) }.unwrap();
        out.to_vec().unwrap()[0]
    }

    /// The next build gives this value, and the one after it has nothing to do.
    #[track_caller]
    fn gives(&self, value: u32) {
        assert_eq!(self.build_and_run(), value);
        assert!(!self.build(), "the script ran though nothing had changed");
    }
}

/// A build script that gives its crate `expression` as `env!("BUILT")`, after `directives`.
fn script(directives: &str, expression: &str) -> String {
    format!(
        "fn main() {{ println!({directives:?}); println!(\"cargo::rustc-env=BUILT={{}}\", {expression}); }}"
    )
}

const BUILT: &str = "const { (env!(\"BUILT\").as_bytes()[0] - b'0') as u32 }";
const DATA: &str = "std::fs::read_to_string(\"data\").unwrap_or(\"0\".into())";
const ASSERTS: &str = "cfg!(debug_assertions) as u32";
const ASSERTING: &str = "[profile.release]\ndebug-assertions = true\n";

#[test]
fn what_the_kernels_build_script_reads() {
    let mut project = Project::with_crate(BUILT, "");
    let variable = "std::env::var(\"KNOB\").unwrap_or(\"1\".into())";
    project.write("gpu/kernels/build.rs", &script("cargo:rerun-if-env-changed=KNOB", variable)).gives(1);
    project.set("KNOB", "2").gives(2);

    project.write("gpu/kernels/build.rs", &script("", DATA)).gives(0);
    project.write("gpu/kernels/data", "3").gives(3);
    project.write("gpu/kernels/data", "4").gives(4);

    project.write("gpu/kernels/build.rs", &script("cargo::rerun-if-changed=data", DATA)).gives(4);
    project.write("gpu/kernels/data", "5").gives(5);
    fs::remove_file(project.folder.path("gpu/kernels/data")).unwrap();
    assert_eq!(project.build_and_run(), 0);
    project.write("gpu/kernels/data", "6").gives(6);
}

#[test]
fn what_a_dependency_reads() {
    let mut project = Project::with_crate("common::N", "");
    project.gives(1);
    // A file that is moved into place keeps its old time.
    project.write("common/build.rs", &script("", DATA));
    fs::File::open(project.folder.path("common/build.rs"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    project.gives(2);
    project.write("common/src/lib.rs", &format!("pub const N: u32 = {BUILT};")).gives(0);
    project.write("common/data", "3").gives(3);
    project
        .write("common/src/lib.rs", "pub const N: u32 = option_env!(\"CARGO_KNOB\").is_some() as u32;")
        .gives(0);
    project.set("CARGO_KNOB", "").gives(1);
}

#[test]
fn what_a_vendored_dependency_reads() {
    let mut project = Project::with_crate("vendored::N", "");
    let source = "[source.crates-io]\nreplace-with = \"here\"\n[source.here]\ndirectory = \"../vendor\"\n";
    let variable = "std::env::var(\"KNOB\").unwrap_or(\"1\".into())";
    let library = format!("pub const N: u32 = {BUILT} + option_env!(\"MORE\").is_some() as u32;");
    project
        .write("gpu/.cargo/config.toml", source)
        .write("gpu/kernels/Cargo.toml", &package("kernels", "[dependencies]\nvendored = \"0.1\""))
        .write("vendor/vendored/Cargo.toml", &package("vendored", ""))
        .write("vendor/vendored/.cargo-checksum.json", "{\"files\": {}}")
        .write("vendor/vendored/build.rs", &script("cargo::rerun-if-env-changed=KNOB", variable))
        .write("vendor/vendored/src/lib.rs", &library)
        .gives(1);
    project.set("KNOB", "2").gives(2);
    project.set("MORE", "").gives(3);
}

#[test]
fn a_profile_from_anywhere() {
    let mut project = Project::with_crate(ASSERTS, ".build_args(&[\"--config\", \"../../named.toml\"])");
    project.write("named.toml", "").gives(0);
    for file in ["gpu/kernels/.cargo/config.toml", "gpu/.cargo/config"] {
        project.write(file, ASSERTING).gives(1);
        fs::remove_file(project.folder.path(file)).unwrap();
        project.gives(0);
    }
    project.write("named.toml", ASSERTING).gives(1);
    project.write("named.toml", "include = [{ path = \"later.toml\", optional = true }]").gives(0);
    project.write("later.toml", ASSERTING).gives(1);
    project.write("later.toml", "").gives(0);

    // The crate becomes a member of a workspace above it, then of one beside it.
    project.write("gpu/Cargo.toml", &format!("[workspace]\nmembers = [\"kernels\"]\n{ASSERTING}")).gives(1);
    let beside = "[workspace]\nmembers = [\"../gpu/kernels\"]\n";
    project.write("gpu/kernels/Cargo.toml", &package("kernels", "workspace = \"../../beside\""));
    project.write("beside/Cargo.toml", beside).gives(0);
    project.write("beside/Cargo.toml", &format!("{beside}{ASSERTING}")).gives(1);
    project.set("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS", "false").gives(0);
}

#[test]
fn sources_whatever_the_form_of_dep_info() {
    let project = Project::with_crate("1", "");
    project.write("gpu/.cargo/config.toml", "build.dep-info-basedir = \".\"").gives(1);
    project.write("gpu/kernels/src/lib.rs", &kernel("2")).gives(2);

    // Neither rustc nor we can name this file to cargo.
    project.write("gpu/kernels/src/lib.rs", &kernel("include!(\"two\\nlines\")"));
    for value in [3, 4] {
        assert_eq!(project.write("gpu/kernels/src/two\nlines", &value.to_string()).build_and_run(), value);
    }
}

#[test]
fn a_failure_that_the_script_survives_is_tried_again() {
    let project = Project::with_crate("missing", "");
    assert!(project.build() && project.folder.read("error").contains("did not compile"));
    project.write("gpu/kernels/src/lib.rs", &kernel("1")).gives(1);
}

#[test]
fn what_a_single_file_reads() {
    let mut project = Project::new("new(\"../k.rs\").build_args(&[\"@../flags\"])");
    let sum = "include!(\"number\") + option_env!(\"CARGO_KNOB\").is_some() as u32 + cfg!(more) as u32";
    project.write("k.rs", &kernel(sum)).write("number", "10").write("flags", "--cfg=less").gives(10);
    project.write("number", "20").gives(20);
    project.set("CARGO_KNOB", "").gives(21);
    project.write("flags", "--cfg=more").gives(22);
}

#[test]
fn what_linked_cuda_reads() {
    let toolkit = nvvm_setup::Wheels::DEFAULT.install().unwrap();
    let mut project =
        Project::new(&format!("new(\"../k.rs\").link_cuda(\"../c.cu\").cuda_path({toolkit:?})"));
    let declaration = "unsafe extern \"C\" {\n#[nvvm::linked]\nfn number() -> u32;\n}\n";
    let definition = "#include \"own.h\"\n#include <system.h>\n\
                      extern \"C\" __device__ unsigned number() { return OWN + SYSTEM + FLAG; }\n";
    project.set("CPLUS_INCLUDE_PATH", "../include");
    project.set("NVCC_APPEND_FLAGS", "-DFLAG=1");
    project.write("k.rs", &(kernel("number()") + declaration)).write("c.cu", definition);
    project.write("own.h", "#define OWN 100").write("include/system.h", "#define SYSTEM 10").gives(111);
    project.write("own.h", "#define OWN 200").gives(211);
    project.write("include/system.h", "#define SYSTEM 20").gives(221);
    project.set("NVCC_APPEND_FLAGS", "-DFLAG=2").gives(222);
}
