//! The table of `llvm.nvvm.*` intrinsics: the spellings that both compilers inside libnvvm accept.
//!
//! A name that libnvvm does not know is no error there: it becomes a call of a missing function. Forms with a
//! mode operand (`shfl.sync.i32`, `vote.sync`) are left out because a mode that is not a literal crashes it.

use super::Effect::{Exit, Memory, Ordered, Pure, Ranged};
use super::{Effect, Intrinsic};

const fn row(
    prefix: &'static str,
    endings: &'static str,
    signature: &'static str,
    effect: Effect,
    capability: u32,
) -> Intrinsic {
    Intrinsic { prefix, endings, signature, effect, capability }
}

#[rustfmt::skip]
pub(super) static TABLE: &[Intrinsic] = &[
    row("read.ptx.sreg.", "tid.x tid.y", "i32()", Ranged(0, 1024), 0),
    row("read.ptx.sreg.", "tid.z", "i32()", Ranged(0, 64), 0),
    row("read.ptx.sreg.", "ntid.x ntid.y", "i32()", Ranged(1, 1025), 0),
    row("read.ptx.sreg.", "ntid.z", "i32()", Ranged(1, 65), 0),
    row("read.ptx.sreg.", "ctaid.x", "i32()", Ranged(0, 0x7fff_ffff), 0),
    row("read.ptx.sreg.", "ctaid.y ctaid.z", "i32()", Ranged(0, 0xffff), 0),
    row("read.ptx.sreg.", "nctaid.x", "i32()", Ranged(1, 0x8000_0000), 0),
    row("read.ptx.sreg.", "nctaid.y nctaid.z", "i32()", Ranged(1, 0x1_0000), 0),
    row("read.ptx.sreg.", "laneid", "i32()", Ranged(0, 32), 0),
    row("read.ptx.sreg.", "warpsize", "i32()", Ranged(32, 33), 0),
    row("read.ptx.sreg.lanemask.", "eq le lt ge gt", "i32()", Pure, 0),
    row("read.ptx.sreg.", "nsmid nwarpid", "i32()", Pure, 0),
    row("read.ptx.sreg.", "smid warpid clock", "i32()", Ordered, 0),
    row("read.ptx.sreg.", "clock64", "i64()", Ordered, 0),

    row("barrier0", "", "void()", Memory, 0),
    row("barrier0.", "popc and or", "i32(i32)", Memory, 0),
    row("barrier.", "n", "void(i32)", Memory, 0),
    row("barrier.", "sync", "void(i32)", Memory, 70),
    row("barrier.", "sync.cnt", "void(i32,i32)", Memory, 70),
    row("bar.warp.", "sync", "void(i32)", Memory, 0),
    row("membar.", "cta gl sys", "void()", Memory, 0),
    row("exit", "", "void()", Exit, 0),

    row("shfl.sync.", "idx.i32 up.i32 down.i32 bfly.i32", "i32(i32,i32,i32,i32)", Ordered, 0),
    row("shfl.sync.", "idx.f32 up.f32 down.f32 bfly.f32", "float(i32,float,i32,i32)", Ordered, 0),
    row("vote.", "all.sync any.sync uni.sync", "i1(i32,i1)", Ordered, 0),
    row("vote.", "ballot.sync", "i32(i32,i1)", Ordered, 0),
    row("match.any.sync.", "i32", "i32(i32,i32)", Ordered, 70),
    row("match.any.sync.", "i64", "i32(i32,i64)", Ordered, 70),
    row("match.all.sync.", "i32 i32p", "{i32,i1}(i32,i32)", Ordered, 70),
    row("match.all.sync.", "i64 i64p", "{i32,i1}(i32,i64)", Ordered, 70),

    row("isspacep.", "global shared const local", "i1(ptr)", Pure, 0),
    row("prmt", "", "i32(i32,i32,i32)", Pure, 0),
    row("mulhi.", "i ui", "i32(i32,i32)", Pure, 0),
    row("mulhi.", "ll ull", "i64(i64,i64)", Pure, 0),
    row("", "ex2.approx.f ex2.approx.ftz.f lg2.approx.f lg2.approx.ftz.f", "float(float)", Pure, 0),
    row("", "sin.approx.f cos.approx.f sqrt.approx.f rsqrt.approx.f", "float(float)", Pure, 0),
];
