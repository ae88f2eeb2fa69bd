; `powi` with a constant exponent becomes the products that its loop would compute.
;@ passes: constant-powers
;@ pipeline: release

declare half @llvm.powi.f16.i32(half, i32)
declare float @llvm.powi.f32.i32(float, i32)
declare double @llvm.powi.f64.i32(double, i32)
declare <2 x float> @llvm.powi.v2f32.i32(<2 x float>, i32)

; CHECK-LABEL: define {{.*}}@fifth(
; CHECK-NEXT: %[[SECOND:[0-9]+]] = fmul float %x, %x
; CHECK-NEXT: %[[FOURTH:[0-9]+]] = fmul float %[[SECOND]], %[[SECOND]]
; CHECK-NEXT: %[[FIFTH:[0-9]+]] = fmul float %x, %[[FOURTH]]
; CHECK: ret float %[[FIFTH]]
define float @fifth(float %x, i32 %n) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 5)
  ret float %power
}

; CHECK-LABEL: define {{.*}}@zeroth(
; CHECK-NEXT: ret float 1.0
define float @zeroth(float %x, i32 %n) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 0)
  ret float %power
}

; CHECK-LABEL: define {{.*}}@negative(
; CHECK-NEXT: %[[SECOND:[0-9]+]] = fmul double %x, %x
; CHECK: %[[INVERSE:[0-9]+]] = fdiv double 1.{{[0e+]+}}, %[[SECOND]]
; CHECK-NEXT: ret double %[[INVERSE]]
define double @negative(double %x, i32 %n) {
  %power = call double @llvm.powi.f64.i32(double %x, i32 -2)
  ret double %power
}

; CHECK-LABEL: define {{.*}}@least(
; CHECK-COUNT-31: fmul float
; CHECK: fdiv float 1.0
define float @least(float %x, i32 %n) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 -2147483648)
  ret float %power
}

; CHECK-LABEL: define {{.*}}@varies(
; CHECK-NEXT: %power = call
define float @varies(float %x, i32 %n) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 %n)
  ret float %power
}

; Each product would be rounded to 16 bits.
; CHECK-LABEL: define {{.*}}@is_half(
; CHECK-NEXT: %power = call
define half @is_half(half %x, i32 %n) {
  %power = call half @llvm.powi.f16.i32(half %x, i32 3)
  ret half %power
}

; CHECK-LABEL: define {{.*}}@is_a_vector(
; CHECK-NEXT: %power = call
define <2 x float> @is_a_vector(<2 x float> %x, i32 %n) {
  %power = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> %x, i32 3)
  ret <2 x float> %power
}
