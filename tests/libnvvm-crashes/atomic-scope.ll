; libnvvm drops the scope of an atomic.

; CHECK: atom.relaxed.cta.global.add.u32

define ptx_kernel void @k(ptr %cell, i32 %step) {
  atomicrmw add ptr %cell, i32 %step syncscope("block") monotonic
  ret void
}
