//! Buffers, arguments, statics and errors, on the device that `Device::new` picks.

use cuda_launch::{Device, End, Error, Launch, Program, ProgramLimits, Swizzle, Tiling};

/// `scale(input: &[u32], _: (), factor: [u8; 3], output: OutSlice<u32>)` multiplies by `factor[2]` and adds `BIAS`.
/// `panics` fills the report as the device runtime does. `rust_program` writes three records.
const PTX: &str = ".version 7.0
.target sm_75
.address_size 64
.visible .global .u32 BIAS = 100;
.visible .global .u64 RUST_PANIC_REPORT;
.visible .entry scale(.param .u64 a, .param .u64 a_len, .param .align 1 .b8 factor[3], .param .u64 b, .param .u64 b_len) {
    .reg .pred p; .reg .b32 x, y, z; .reg .b64 i, n, at;
    mov.u32 x, %tid.x; cvt.u64.u32 i, x; ld.param.u64 n, [b_len]; setp.ge.u64 p, i, n; @p ret;
    ld.param.u64 at, [a]; mad.lo.u64 at, i, 4, at; ld.u32 x, [at];
    ld.param.u8 y, [factor+2]; ld.global.u32 z, [BIAS]; mad.lo.u32 x, x, y, z;
    ld.param.u64 at, [b]; mad.lo.u64 at, i, 4, at; st.u32 [at], x;
    ret;
}
.visible .entry panics() {
    .reg .b64 at;
    ld.global.u64 at, [RUST_PANIC_REPORT];
    st.v4.u32 [at], {1, 12, 5, 7}; st.v4.u32 [at+16], {8, 9, 1, 2}; st.v4.u32 [at+32], {3, 4, 2, 0x73722e61};
    st.u16 [at+512], 0x6f6e;
    trap;
}
.visible .entry rust_program(.param .u64 channel) {
    .reg .b32 code; .reg .b64 at;
    ld.param.u64 at, [channel]; mov.u32 code, %dynamic_smem_size;
    st.v2.u32 [at+24], {1, 1}; st.v2.u32 [at+32], {0x61, 2}; st.v2.u32 [at+40], {2, 0x6362};
    st.v2.u32 [at+48], {1, 4}; st.u32 [at+56], 0x67666564;
    st.u64 [at+8], 36; st.v2.u32 [at+16], {1, code};
    ret;
}";

#[test]
fn arguments_and_statics_reach_the_kernel() -> cuda_launch::Result<()> {
    let device = Device::new()?;
    let module = device.load(PTX.as_bytes())?;
    let (scale, input, mut output) =
        (module.kernel("scale")?, device.upload(&[1u32, 2, 3])?, device.zeros::<u32>(3)?);
    // SAFETY: these are the kernel's and the static's types.
    unsafe {
        assert_eq!(module.read_static::<u32>("BIAS")?, 100);
        module.write_static("BIAS", 1000u32)?;
        // The kernel keeps its module loaded.
        drop(module);
        scale
            .call()
            .input(&input)
            .value(())
            .value([0u8, 0, 7])
            .output(&mut output)
            .launch(Launch::for_elements(3))?;
    }
    assert_eq!(output.to_vec()?, [1007, 1014, 1021]);
    output.copy_from(&[4, 5, 6])?;
    assert_eq!((output.to_vec()?, device.upload::<u32>(&[])?.to_vec()?), (vec![4, 5, 6], vec![]));
    Ok(())
}

#[test]
fn mistakes_are_errors_that_say_what_is_wrong() -> cuda_launch::Result<()> {
    let device = Device::new()?;
    let module = device.load(PTX.as_bytes())?;
    let (scale, foreign) = (module.kernel("scale")?, Device::simulator().zeros::<u32>(1)?);
    let mut buffer = device.zeros::<u32>(64)?;
    let map = |tiling: Tiling| device.tensor_map(&buffer, &tiling).map(drop);
    // SAFETY: each call is refused before it reaches the device.
    let results = unsafe {
        [
            (module.kernel("scales").map(drop), "no kernel `scales`"),
            (module.read_static::<u64>("BIAS").map(drop), "has 4 bytes, not 8"),
            (module.write_static("BASE", 0u32), "no static `BASE`"),
            (scale.call().input(&foreign).launch(Launch::new(1, 1)), "another device"),
            (
                scale.call().input_reference(&device.zeros::<u32>(0)?).launch(Launch::new(1, 1)),
                "empty buffer",
            ),
            (device.zeros::<u64>(usize::MAX).map(drop), "cannot allocate"),
            (map(Tiling::new(&[8, 9], &[4, 4])), "must fit in the buffer"),
            (map(Tiling::new(&[6, 4], &[4, 4])), "pad the rows"),
            (map(Tiling::new(&[8, 8], &[4])), "must match"),
            (map(Tiling::new(&[], &[])), "1 to 5 dimensions"),
            (map(Tiling::new(&[8, 8], &[4, 4]).swizzle(Swizzle::Bytes64)), "the swizzle's width"),
            (buffer.copy_from(&[1]), "1 elements into a buffer of 64"),
        ]
    };
    for (result, text) in results {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
    }
    assert!(device.load(b"not PTX").is_err());
    Ok(())
}

/// On a GPU this would end the context for the other tests; `tests/run` has its like.
#[test]
fn a_panic_is_the_error_of_the_next_wait() -> cuda_launch::Result<()> {
    let device = Device::simulator();
    let (panics, buffer) = (device.load(PTX.as_bytes())?.kernel("panics")?, device.zeros::<u8>(1)?);
    for _ in 0..2 {
        // SAFETY: it takes nothing.
        unsafe { panics.call().launch(Launch::new(1, 1)) }?;
        let error = buffer.to_vec().unwrap_err();
        assert!(matches!(error, Error::Panic(_)));
        assert_eq!(error.to_string(), "thread [1, 2, 3] of block [7, 8, 9] panicked at a.rs:12:5:\nno");
        device.synchronize()?;
    }
    Ok(())
}

#[test]
fn a_programs_records_become_its_two_streams() -> cuda_launch::Result<()> {
    let mut program = Program::load(&Device::simulator(), PTX.as_bytes(), &ProgramLimits::default())?;
    for code in [0, 3] {
        let output = program.run(code)?;
        assert_eq!((output.stdout(), output.stderr()), (b"adefg".to_vec(), b"bc".to_vec()));
        assert_eq!(output.end, End::Exited(code as i32));
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn launches_go_to_the_users_stream_and_graph() -> cuda_launch::Result<()> {
    use cuda_launch::cudarc::driver::{CudaContext, sys};

    let context = CudaContext::new(0)?;
    // SAFETY: every buffer stays on the one stream. A capture cannot wait for events from before it.
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream()?;
    let scale = Device::from_stream(stream.clone())?.load(PTX.as_bytes())?.kernel("scale")?;
    let (mut a, mut b) = (stream.clone_htod(&[1u32, 2, 3])?, stream.alloc_zeros::<u32>(2)?);
    stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    // SAFETY: these are the kernel's types.
    unsafe {
        scale.call().input(&a.slice(1..)).value([2u8; 3]).output(&mut b).launch(Launch::new(1, 32))?;
        scale.call().input(&b).value([1u8; 3]).output(&mut a.slice_mut(1..)).launch(Launch::new(1, 32))?;
    }
    let flags = sys::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    let graph = stream.end_capture(flags)?.expect("two launches were captured");
    assert_eq!(stream.clone_dtoh(&a)?, [1, 2, 3]);
    graph.launch()?;
    graph.launch()?;
    assert_eq!(stream.clone_dtoh(&a)?, [1, 608, 612]);
    Ok(())
}
