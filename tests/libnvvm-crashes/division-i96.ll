; Division and float conversion of a 96-bit integer crash libnvvm.

; CHECK: .entry k
; CHECK: st.

define ptx_kernel void @k(ptr %in, ptr %out) {
  %a = load volatile i96, ptr %in
  %b = load volatile i96, ptr %in
  %quotient = udiv i96 %a, %b
  %rounded = uitofp i96 %quotient to float
  store float %rounded, ptr %out
  ret void
}
