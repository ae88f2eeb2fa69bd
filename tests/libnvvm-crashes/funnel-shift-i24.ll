; libnvvm's 24-bit funnel shift takes its count modulo 32. The right one divides by 24.

; CHECK: {{mul.*|rem.*}}, {{-?24}};

define ptx_kernel void @k(ptr %in, ptr %out) {
  %a = load volatile i24, ptr %in
  %count = load volatile i24, ptr %in
  %rotated = call i24 @llvm.fshl.i24(i24 %a, i24 %a, i24 %count)
  store i24 %rotated, ptr %out
  ret void
}
