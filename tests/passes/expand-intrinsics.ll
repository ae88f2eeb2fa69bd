; Intrinsics that some libnvvm lacks or gets wrong become plain instructions, inline PTX or calls of libdevice.
;@ passes: expand-intrinsics
;@ pipeline: release
;@ arch: sm_90 sm_100

declare void @rust.unroll(i32)

; CHECK-LABEL: define {{.*}}@hints(
; CHECK-NEXT: alloca
; CHECK-NEXT: ret void
define void @hints(i1 %c) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.assume(i1 %c)
  call void @rust.unroll(i32 2)
  ret void
}

; CHECK-LABEL: define {{.*}}@signed_maximum(
; CHECK-NEXT: %[[C:[0-9]+]] = icmp sgt i32 %x, %y
; CHECK-NEXT: select i1 %[[C]], i32 %x, i32 %y
define i32 @signed_maximum(i32 %x, i32 %y) {
  %result = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@saturates(
; CHECK-NEXT: %[[C:[0-9]+]] = icmp ugt i32 %x, %y
; CHECK-NEXT: %[[D:[0-9]+]] = sub i32 %x, %y
; CHECK-NEXT: select i1 %[[C]], i32 %[[D]], i32 0
define i32 @saturates(i32 %x, i32 %y) {
  %result = call i32 @llvm.usub.sat.i32(i32 %x, i32 %y)
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@funnel_shift(
; CHECK-NEXT: "shf.l.wrap.b32 $0, $1, $2, $3;", "=r,r,r,r"(i32 %low, i32 %high, i32 %n)
define i32 @funnel_shift(i32 %high, i32 %low, i32 %n) {
  %result = call i32 @llvm.fshl.i32(i32 %high, i32 %low, i32 %n)
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@overflows_128_bits(
; CHECK-NOT: call
; CHECK: insertvalue
define { i128, i1 } @overflows_128_bits(i128 %x, i128 %y) {
  %result = call { i128, i1 } @llvm.umul.with.overflow.i128(i128 %x, i128 %y)
  ret { i128, i1 } %result
}

; CHECK-LABEL: define {{.*}}@overflows_64_bits(
; CHECK-NEXT: %result = call
define { i64, i1 } @overflows_64_bits(i64 %x, i64 %y) {
  %result = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %x, i64 %y)
  ret { i64, i1 } %result
}

; CHECK-LABEL: define {{.*}}@overflows_32_bits(
; SM90: %result = call
; SM100-NOT: call
; SM100: insertvalue
define { i32, i1 } @overflows_32_bits(i32 %x, i32 %y) {
  %result = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %y)
  ret { i32, i1 } %result
}

; libnvvm's own sends ties to even.
; CHECK-LABEL: define {{.*}}@rounds(
; CHECK-NEXT: call float @__nv_roundf(float %x)
define float @rounds(float %x) {
  %result = call float @llvm.round.f32(float %x)
  ret float %result
}

; Only this conversion gives 0 for a NaN by itself.
; CHECK-LABEL: define {{.*}}@casts(
; CHECK-NEXT: "cvt.rzi.s32.f32 
; CHECK-NEXT: ret
define i32 @casts(float %x) {
  %result = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@casts_a_double(
; CHECK-NEXT: "cvt.rzi.s32.f64 
; CHECK-NEXT: %[[NAN:[0-9]+]] = fcmp uno double %x, %x
; CHECK-NEXT: select i1 %[[NAN]], i32 0,
define i32 @casts_a_double(double %x) {
  %result = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@absolute_bits(
; CHECK-NOT: call
; CHECK: and i32 %{{[0-9]+}}, 2147483647
define float @absolute_bits(float %x) {
  %result = call float @llvm.fabs.f32(float %x)
  ret float %result
}

; CHECK-LABEL: define {{.*}}@float_minimum(
; SM90: call float @llvm.minnum.f32(
; SM100: asm "min.f32
define float @float_minimum(float %x, float %y) {
  %result = call float @llvm.minnum.f32(float %x, float %y)
  ret float %result
}

; CHECK-LABEL: define {{.*}}@exact_root(
; CHECK-NEXT: %result = call float @llvm.sqrt.f32(
define float @exact_root(float %x) {
  %result = call float @llvm.sqrt.f32(float %x)
  ret float %result
}

; What an expansion brings is expanded in turn.
; CHECK-LABEL: define {{.*}}@lanes(
; CHECK-NOT: call
; CHECK: icmp ult i32
; CHECK-NOT: call
; CHECK: icmp ult i32
define <2 x i32> @lanes(<2 x i32> %x, <2 x i32> %y) {
  %result = call <2 x i32> @llvm.umin.v2i32(<2 x i32> %x, <2 x i32> %y)
  ret <2 x i32> %result
}

; CHECK-LABEL: define {{.*}}@counts_bits(
; CHECK-NEXT: %result = call i32 @llvm.ctpop.i32(
define i32 @counts_bits(i32 %x) {
  %result = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %result
}
