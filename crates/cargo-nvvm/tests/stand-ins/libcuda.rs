//! A driver of the version that `BEHAVIOUR` gives, on a machine without a GPU.

#![allow(non_snake_case)]

const NO_DEVICE: i32 = 100;

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: &mut i32) -> i32 {
    *version = env!("BEHAVIOUR").parse().unwrap();
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuInit() -> i32 {
    NO_DEVICE
}
