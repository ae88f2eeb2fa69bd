; The high half of a product of two words is one instruction, unless the low half is needed too.
;@ passes: high-halves
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@only_high(
; CHECK: @nvvm.mulhi.ui(i32 %x, i32 -1)
define i64 @only_high(i32 %x, ptr %out) {
  %wide = zext i32 %x to i64
  %product = mul i64 %wide, 4294967295
  %high = lshr i64 %product, 32
  ret i64 %high
}

; CHECK-LABEL: define {{.*}}@wide_factor(
; CHECK: %high = lshr
define i64 @wide_factor(i32 %x, ptr %out) {
  %wide = zext i32 %x to i64
  %product = mul i64 %wide, 4294967296
  %high = lshr i64 %product, 32
  ret i64 %high
}

; CHECK-LABEL: define {{.*}}@both_halves(
; CHECK: %high = lshr
define i64 @both_halves(i32 %x, ptr %out) {
  %wide = zext i32 %x to i64
  %product = mul i64 %wide, 7
  store i64 %product, ptr %out
  %high = lshr i64 %product, 32
  ret i64 %high
}
