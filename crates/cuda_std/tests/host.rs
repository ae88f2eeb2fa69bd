//! What works on the host, and what says that it does not.

use cuda_std::GpuFloat;
use cuda_std::lowp::{Bf16, F16};

#[cfg(feature = "half")]
#[test]
fn every_16_bit_float_and_every_tie_rounds_as_in_the_half_crate() {
    use cuda_std::{bf16, f16};
    for bits in 0..u16::MAX {
        let (low, high) = (f16::from_bits(bits).to_f32(), f16::from_bits(bits + 1).to_f32());
        assert!(F16::from_bits(bits).to_f32().to_bits() == low.to_bits() || low.is_nan());
        let ties = [(low + high) / 2.0, f32::from_bits(u32::from(bits) << 16 | 0x8000)];
        for value in ties
            .into_iter()
            .flat_map(|tie| [tie.next_down(), tie, tie.next_up(), low])
            .filter(|x| !x.is_nan())
        {
            assert_eq!(F16::from_f32(value).to_bits(), f16::from_f32(value).to_bits(), "{value:e}");
            assert_eq!(Bf16::from_f32(value).to_bits(), bf16::from_f32(value).to_bits(), "{value:e}");
        }
    }
}

#[test]
fn nan_stays_nan_and_prints() {
    assert!(F16::from_f32(f32::NAN).to_f32().is_nan() && Bf16::from_f32(f32::NAN).to_f32().is_nan());
    assert_eq!(format!("{:.2} {:?}", F16::from_f32(1.5), Bf16::ONE), "1.50 1.0");
}

#[test]
fn float_methods_are_stds() {
    fn length<T: GpuFloat>(x: T, y: T) -> T {
        x.hypot(y).powi(2).sqrt()
    }
    assert_eq!((length(3.0f32, 4.0), length(5.0f64, 12.0)), (5.0, 13.0));
}

#[test]
#[should_panic = "runs only on the GPU"]
fn a_device_function_panics() {
    cuda_std::thread::sync_threads();
}

#[test]
#[should_panic = "`device_only` runs only on the GPU"]
fn a_gpu_only_function_panics() {
    #[cuda_std::gpu_only]
    fn device_only(value: u32) -> u32 {
        not_on_the_host(value)
    }
    device_only(1);
}
