//! Runs a Rust kernel that calls CUDA C++, and a CUDA C++ kernel that calls Rust.

use cuda_launch::{Device, Launch};

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

fn main() -> cuda_launch::Result<()> {
    let device = Device::new()?;
    let kernels = Kernels::load(&device)?;
    let (mut out, launch) = (device.zeros::<u32>(1000)?, Launch::for_elements(1000));

    kernels.triangles(launch, &mut out)?;
    assert!(out.to_vec()?.into_iter().eq((0..1000).map(|n| (0..=n).sum())));

    let square_roots = kernels.module.kernel("square_roots")?;
    // SAFETY: the kernel takes a pointer to `unsigned` and a length.
    unsafe { square_roots.call().output(&mut out).launch(launch) }?;
    assert!(out.to_vec()?.into_iter().eq((0..1000).map(u32::isqrt)));

    println!("Rust and CUDA C++ called each other on {}", device.name()?);
    Ok(())
}

#[test]
fn linking_keeps_the_statics_that_only_the_host_uses() {
    let module = Kernels::load(&Device::simulator()).unwrap().module;
    // SAFETY: any bits make a number.
    assert_eq!(unsafe { module.read_static::<u64>("RUST_PANIC_REPORT") }.unwrap(), 0);
    // SAFETY: likewise.
    assert!(unsafe { module.read_static::<u32>("RUST_STACK_BYTES") }.is_ok());
}
