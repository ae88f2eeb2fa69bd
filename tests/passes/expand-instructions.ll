; Instructions that LLVM 7 lacks, or that libnvvm gets wrong.
;@ passes: expand-instructions
;@ pipeline: release
;@ arch: sm_90 sm_100

declare float @__nv_fminf(float, float)

; Only the newer compiler reads `freeze`, and it relies on it.
; CHECK-LABEL: define {{.*}}@freezes(
; SM90-NEXT: ret i32 %x
; SM100-NEXT: freeze i32 %x
; SM90-NOT: freeze i32
; SM100: ret i32 %result
define i32 @freezes(i32 %x) {
  %result = freeze i32 %x
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@freezes_poison(
; CHECK-NEXT: ret i32 0
define i32 @freezes_poison() {
  %result = freeze i32 poison
  ret i32 %result
}

; A NaN's sign must flip.
; CHECK-LABEL: define {{.*}}@negates_bits(
; CHECK-NOT: {{fneg|fsub}}
; SM90: xor i32 %{{[0-9]+}}, -2147483648
; SM100: asm "xor.b32
define float @negates_bits(float %x) {
  %result = fneg float %x
  ret float %result
}

; CHECK-LABEL: define {{.*}}@negates_for_arithmetic(
; CHECK-NEXT: fsub float -0.000000e+00, %x
define float @negates_for_arithmetic(float %x) {
  %negated = fneg float %x
  %result = fmul float %negated, %x
  ret float %result
}

; CHECK-LABEL: define {{.*}}@remainder(
; CHECK-NEXT: call float @__nv_fmodf(float %x, float %y)
define float @remainder(float %x, float %y) {
  %result = frem float %x, %y
  ret float %result
}

; CHECK-LABEL: define {{.*}}@minimum(
; SM90: call float @__nv_fminf(
; SM100: asm "min.f32
define float @minimum(float %x, float %y) {
  %result = call float @__nv_fminf(float %x, float %y)
  ret float %result
}

; CHECK-LABEL: define {{.*}}@divides_96_bits(
; CHECK: sext i96 %x to i128
; CHECK: asm "mov.b64
; CHECK: sext i96 %y to i128
; CHECK: sdiv i128
; CHECK-NEXT: trunc i128
define i96 @divides_96_bits(i96 %x, i96 %y) {
  %result = sdiv i96 %x, %y
  ret i96 %result
}

; CHECK-LABEL: define {{.*}}@divides_unsigned(
; CHECK: zext i96 %x to i128
; CHECK: zext i96 %y to i128
; CHECK: urem i128
define i96 @divides_unsigned(i96 %x, i96 %y) {
  %result = urem i96 %x, %y
  ret i96 %result
}

; CHECK-LABEL: define {{.*}}@divides_128_bits(
; CHECK-NEXT: %result = sdiv i128 %x, %y
define i128 @divides_128_bits(i128 %x, i128 %y) {
  %result = sdiv i128 %x, %y
  ret i128 %result
}

; CHECK-LABEL: define {{.*}}@converts_96_bits(
; CHECK: sext i96 %x to i128
; CHECK: sitofp i128 %{{[0-9]+}} to float
define float @converts_96_bits(i96 %x) {
  %result = sitofp i96 %x to float
  ret float %result
}

; CHECK-LABEL: define {{.*}}@converts_to_half(
; CHECK: uitofp i128 %{{[0-9]+}} to double
; CHECK-NEXT: fptrunc double
define half @converts_to_half(i128 %x) {
  %result = uitofp i128 %x to half
  ret half %result
}

; CHECK-LABEL: define {{.*}}@converts_to_96_bits(
; CHECK-NEXT: fptoui float %x to i128
; CHECK-NEXT: trunc i128
define i96 @converts_to_96_bits(float %x) {
  %result = fptoui float %x to i96
  ret i96 %result
}

; CHECK-LABEL: define {{.*}}@converts_128_bits(
; CHECK-NEXT: %result = uitofp i128 %x to float
define float @converts_128_bits(i128 %x) {
  %result = uitofp i128 %x to float
  ret float %result
}

; CHECK-LABEL: define {{.*}}@variable_lane(
; CHECK-NOT: extractelement <2 x i32> %x, i32 %lane
; CHECK: icmp eq i32 %lane, 0
; CHECK-NEXT: select
; CHECK-NEXT: icmp eq i32 %lane, 1
; CHECK-NEXT: select
define i32 @variable_lane(<2 x i32> %x, i32 %lane) {
  %result = extractelement <2 x i32> %x, i32 %lane
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@constant_lane(
; CHECK-NEXT: %result = extractelement
define i32 @constant_lane(<2 x i32> %x) {
  %result = extractelement <2 x i32> %x, i32 1
  ret i32 %result
}

; One instruction multiplies two words only if both have a sign, or neither.
; CHECK-LABEL: define {{.*}}@meets_unsigned(
; CHECK-NOT: sext
; CHECK: mul i64
define i64 @meets_unsigned(i32 %row, i32 %width) {
  %positive = zext nneg i32 %row to i64
  %any = zext i32 %width to i64
  %product = mul i64 %positive, %any
  ret i64 %product
}

; CHECK-LABEL: define {{.*}}@scales_low_half(
; CHECK: %[[HALF:[0-9]+]] = call i32 asm "cvt.u32.u64
; CHECK-NEXT: %[[WORD:[0-9]+]] = sext i32 %[[HALF]] to i64
; CHECK-NEXT: mul i64 %[[WORD]], 4
define i64 @scales_low_half(i64 %whole) {
  %raised = shl i64 %whole, 32
  %bytes = ashr i64 %raised, 30
  ret i64 %bytes
}
