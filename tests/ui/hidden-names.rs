//! An exported name must not be one that libnvvm declares inside functions.

use cuda_std::prelude::*;

#[unsafe(no_mangle)]
static entry_param_0: u32 = 1; //~ ERROR libnvvm uses the exported name `entry_param_0`
#[unsafe(no_mangle)]
static func_retval0: u32 = 2; //~ ERROR libnvvm uses the exported name `func_retval0`
#[unsafe(no_mangle)]
static model_param_0: u32 = 3;

#[kernel]
pub unsafe fn entry(out: *mut u32) {
    unsafe { *out = entry_param_0 + func_retval0 + model_param_0 };
}
