; Small numbers are divided in 32 bits, and their saturating difference is a signed maximum.
;@ passes: small-numbers
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@tile_row(
; CHECK-NOT: udiv
; CHECK: mul i32 %small, 57
; CHECK: lshr i32 {{.*}}, 11
define i32 @tile_row(i32 %k) {
  %small = and i32 %k, 255
  %short = trunc i32 %small to i16
  %row = udiv i16 %short, 36
  %wide = zext i16 %row to i32
  ret i32 %wide
}

; CHECK-LABEL: define {{.*}}@halo(
; CHECK: llvm.smax.i32
define i32 @halo(i32 %x) {
  %small = lshr i32 %x, 1
  %left = call i32 @llvm.usub.sat.i32(i32 %small, i32 2)
  ret i32 %left
}

; CHECK-LABEL: define {{.*}}@any_number(
; CHECK: llvm.usub.sat.i32
define i32 @any_number(i32 %x) {
  %left = call i32 @llvm.usub.sat.i32(i32 %x, i32 2)
  ret i32 %left
}
