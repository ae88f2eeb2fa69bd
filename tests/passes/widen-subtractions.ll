; In LTO IR, a 16-bit subtraction that may be a negation is done in 32 bits.
;@ passes: widen-subtractions
;@ pipeline: release
;@ rustc-flags: --nvvm-lto-ir=true

; CHECK-LABEL: define {{.*}}@negates(
; CHECK-NEXT: sub.s32 {{.*}}(i16 0, i16 %x)
define i16 @negates(i16 %x) {
  %result = sub i16 0, %x
  ret i16 %result
}

; CHECK-LABEL: define {{.*}}@may_negate(
; CHECK-NEXT: sub.s32 {{.*}}(i16 %x, i16 %y)
define i16 @may_negate(i16 %x, i16 %y) {
  %result = sub i16 %x, %y
  ret i16 %result
}

; CHECK-LABEL: define {{.*}}@takes_a_constant(
; CHECK-NEXT: %result = sub i16
define i16 @takes_a_constant(i16 %x) {
  %result = sub i16 %x, 3
  ret i16 %result
}

; CHECK-LABEL: define {{.*}}@adds(
; CHECK-NEXT: %result = add i16
define i16 @adds(i16 %x) {
  %result = add i16 %x, %x
  ret i16 %result
}

; CHECK-LABEL: define {{.*}}@is_wider(
; CHECK-NEXT: %result = sub i32
define i32 @is_wider(i32 %x) {
  %result = sub i32 0, %x
  ret i32 %result
}
