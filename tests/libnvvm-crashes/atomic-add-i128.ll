; A 128-bit atomic addition crashes libnvvm.

; REFUSED: libnvvm cannot compile

define ptx_kernel void @k(ptr %cell, i128 %step) {
  atomicrmw add ptr %cell, i128 %step monotonic
  ret void
}
