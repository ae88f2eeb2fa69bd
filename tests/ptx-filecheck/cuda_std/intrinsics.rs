//! Each row of the `llvm.nvvm.*` table becomes its instruction in both of libnvvm's compilers. A name that libnvvm does
//! not know would be left as a call.
//@ arch: sm_75 sm_120

#![allow(clippy::unit_arg, reason = "macros write the same code for every type")]
#![feature(link_llvm_intrinsics)]
#![allow(internal_features)]

use core::hint::black_box;

use cuda_std::__private::family;
use cuda_std::kernel;

#[repr(C)]
struct Flagged(u32, bool);

// CHECK-NOT: llvm.nvvm
// CHECK-DAG: %nctaid.z
// CHECK-DAG: %lanemask_ge
// CHECK-DAG: %nwarpid
// CHECK-DAG: %clock64
// CHECK-DAG: membar.sys
// CHECK-DAG: bar.warp.sync
// CHECK-DAG: red.popc.u32
// CHECK-DAG: shfl.sync.bfly.b32
// CHECK-DAG: vote.sync.uni.pred
// CHECK-DAG: match.any.sync.b64
// CHECK-DAG: match.all.sync.b64
// CHECK-DAG: isspacep.const
// CHECK-DAG: prmt.b32
// CHECK-DAG: mul.hi.u64
// CHECK-DAG: ex2.approx.ftz.f32
// CHECK-DAG: rsqrt.approx.f32
// CHECK-DAG: exit;
#[kernel]
pub unsafe fn every_intrinsic(n: u32, wide: u64, x: f32, p: bool, address: *const u8) {
    family! {
        (PREFIX, ENDINGS, PARAMETERS, RESULT, ARGUMENTS) in [
            ("read.ptx.sreg.", [
                "tid.x", "tid.y", "tid.z", "ntid.x", "ntid.y", "ntid.z", "ctaid.x", "ctaid.y", "ctaid.z", "nctaid.x",
                "nctaid.y", "nctaid.z", "laneid", "warpsize", "nsmid", "nwarpid", "smid", "warpid", "clock",
            ], (), u32, ()),
            ("read.ptx.sreg.lanemask.", ["eq", "le", "lt", "ge", "gt"], (), u32, ()),
            ("read.ptx.sreg.", ["clock64"], (), u64, ()),
            ("", ["barrier0", "membar.cta", "membar.gl", "membar.sys"], (), (), ()),
            ("barrier0.", ["popc", "and", "or"], (a: u32), u32, (n)),
            ("", ["barrier.n", "barrier.sync", "bar.warp.sync"], (a: u32), (), (n)),
            ("barrier.", ["sync.cnt"], (a: u32, b: u32), (), (n, n)),
            ("shfl.sync.", ["idx.i32", "up.i32", "down.i32", "bfly.i32"], (a: u32, b: u32, c: u32, d: u32), u32, (n, n, n, n)),
            ("shfl.sync.", ["idx.f32", "up.f32", "down.f32", "bfly.f32"], (a: u32, b: f32, c: u32, d: u32), f32, (n, x, n, n)),
            ("vote.", ["all.sync", "any.sync", "uni.sync"], (a: u32, b: bool), bool, (n, p)),
            ("vote.", ["ballot.sync"], (a: u32, b: bool), u32, (n, p)),
            ("match.any.sync.", ["i32"], (a: u32, b: u32), u32, (n, n)),
            ("match.any.sync.", ["i64"], (a: u32, b: u64), u32, (n, wide)),
            ("match.all.sync.", ["i32", "i32p"], (a: u32, b: u32), Flagged, (n, n)),
            ("match.all.sync.", ["i64", "i64p"], (a: u32, b: u64), Flagged, (n, wide)),
            ("isspacep.", ["global", "shared", "const", "local"], (a: *const u8), bool, (black_box(address))),
            ("", ["prmt"], (a: u32, b: u32, c: u32), u32, (n, black_box(n), black_box(n))),
            ("mulhi.", ["i", "ui"], (a: u32, b: u32), u32, (n, n)),
            ("mulhi.", ["ll", "ull"], (a: u64, b: u64), u64, (wide, wide)),
            ("", ["ex2.approx.f", "ex2.approx.ftz.f", "lg2.approx.f", "lg2.approx.ftz.f"], (a: f32), f32, (x)),
            ("", ["sin.approx.f", "cos.approx.f", "sqrt.approx.f", "rsqrt.approx.f"], (a: f32), f32, (x)),
            ("", ["exit"], (), (), ()),
        ],
        ENDING in ENDINGS =>
        {
            unsafe extern "C" {
                #[link_name = concat!("llvm.nvvm.", PREFIX, ENDING)]
                fn intrinsic PARAMETERS -> RESULT;
            }
            black_box(unsafe { intrinsic ARGUMENTS });
        }
    }
}
