//! PTX that NVIDIA's linker makes of our code.

mod support;

use std::fs;

use cuda_builder::{CudaBuilder, Output};
use cuda_launch::{Device, Launch};
use support::{Folder, succeeds};

const NEGATIONS: &str = "\
use cuda_std::prelude::*;

#[kernel]
pub fn negate(x: i16, mut out: OutSlice<[i32; 4]>) {
    if let Some((_, slot)) = out.get_mut() {
        let results = [x.wrapping_neg(), x.wrapping_abs(), (x | 1).overflowing_neg().0, 0i16.saturating_sub(x)];
        *slot = results.map(i32::from);
    }
}
";

fn builder(folder: &Folder, release: bool) -> CudaBuilder {
    folder.write("k.rs", NEGATIONS);
    let toolkit = nvvm_setup::Wheels::DEFAULT.install().unwrap();
    CudaBuilder::new(folder.path("k.rs"))
        .cuda_path(toolkit)
        .target_dir(folder.path("target"))
        .release(release)
}

/// Whether ptxas could find a 16-bit negation. Formatting a panic's numbers takes a remainder, which is none.
fn may_negate_in_16_bits(ptx: &str) -> bool {
    let functions = ptx.split("\n}").filter(|function| {
        let header = function.lines().rfind(|line| line.contains(".func") || line.contains(".entry"));
        !header.is_some_and(|header| header.contains("core$fmt$num$"))
    });
    functions.flat_map(str::split_whitespace).any(|word| ["neg.s16", "abs.s16", "sub.s16"].contains(&word))
}

/// The simulator does not share ptxas's fault, so the text is checked too.
fn assert_negation_wraps(ptx: &str) {
    assert!(!may_negate_in_16_bits(ptx), "{ptx}");
    let device = Device::new().unwrap();
    let kernel = device.load(ptx.as_bytes()).unwrap().kernel("negate").unwrap();
    let mut out = device.zeros::<[i32; 4]>(1).unwrap();
    // SAFETY: these are the parameters of `negate`.
    unsafe { kernel.call().value(i16::MIN).output(&mut out).launch(Launch::new(1, 1)) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [[-32768, -32768, 32767, 32767]]);
}

#[test]
fn negation_wraps_when_linked_with_cuda() {
    for release in [true, false] {
        let folder = Folder::new();
        folder.write("other.cu", "extern \"C\" __global__ void other() {}\n");
        let ptx = builder(&folder, release).link_cuda(folder.path("other.cu")).build().unwrap();
        let ptx = fs::read_to_string(ptx).unwrap();
        assert_negation_wraps(&ptx);
        let signatures = String::from_utf8(ptx_syntax::initial_bytes(&ptx, "RUST_SIGNATURES")).unwrap();
        assert!(signatures.contains("kernel\tnegate\tsafe\nparameter\tx\ti16\t0\tvalue\n"), "{signatures}");
        // compute-sanitizer counts it as an error if the host looks for a table or an entry that is not there.
        assert_eq!(ptx_syntax::initial_bytes(&ptx, "RUST_PRECONDITIONS"), b"1\n");
        assert!(ptx_syntax::initial_bytes(&ptx, "RUST_KERNEL_NEEDS").starts_with(b"1\n"));
    }
}

#[test]
fn negation_wraps_in_lto_ir() {
    let toolkit = nvvm_setup::Wheels::DEFAULT.install().unwrap();
    let linked = |release, skipped: &[&str]| {
        let folder = Folder::new();
        let lto_ir = builder(&folder, release).skip_passes(skipped).output(Output::LtoIr).build().unwrap();
        fs::create_dir(folder.path("lib64")).unwrap();
        std::os::unix::fs::symlink(toolkit.join("lib/libnvvm.so.4"), folder.path("lib64/libnvvm.so"))
            .unwrap();
        let mut nvlink = folder.command(toolkit.join("bin/nvlink"));
        succeeds(nvlink.args("--arch sm_75 -dlto --emit-ptx --nvvmpath . -o k.ptx".split(' ')).arg(lto_ir));
        folder.read("k.ptx").trim_end_matches('\0').to_owned()
    };
    for release in [true, false] {
        assert_negation_wraps(&linked(release, &[]));
        assert!(may_negate_in_16_bits(&linked(release, &["widen-subtractions"])));
    }
}
