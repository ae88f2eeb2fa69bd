; A module for another target crashes libnvvm from compute_100 on.

; CHECK: .entry k

target triple = "x86_64-unknown-linux-gnu"

define ptx_kernel void @k(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
