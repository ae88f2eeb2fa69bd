; The range of a byte is tested in 32 bits, with no mask.
;@ passes: byte-ranges
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@digit(
; CHECK: %[[WORD:[0-9]+]] = zext i8 %byte to i32
; CHECK: %[[PLACE:[0-9]+]] = sub i32 %[[WORD]], 48
; CHECK: icmp ult i32 %[[PLACE]], 10
define i1 @digit(i8 %byte) {
  %place = add i8 %byte, -48
  %test = icmp ult i8 %place, 10
  ret i1 %test
}

; 250 to 5 are all but 6 to 249.
; CHECK-LABEL: define {{.*}}@goes_round(
; CHECK: %[[PLACE:[0-9]+]] = sub i32 {{.*}}, 6
; CHECK: icmp uge i32 %[[PLACE]], 244
define i1 @goes_round(i8 %byte) {
  %place = add i8 %byte, 6
  %test = icmp ult i8 %place, 12
  ret i1 %test
}

; CHECK-LABEL: define {{.*}}@signed(
; CHECK: %[[PLACE:[0-9]+]] = sub i32 {{.*}}, 128
; CHECK: icmp ult i32 %[[PLACE]], 64
define i1 @signed(i8 %byte) {
  %test = icmp slt i8 %byte, -64
  ret i1 %test
}

; CHECK-LABEL: define {{.*}}@needs_no_mask(
; CHECK: icmp ult i8 %byte, 10
define i1 @needs_no_mask(i8 %byte) {
  %test = icmp ult i8 %byte, 10
  ret i1 %test
}
