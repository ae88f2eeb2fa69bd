; The greater less the lesser is one instruction.
;@ passes: distances
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@unsigned(
; CHECK: asm "sad.u32 $0, $1, $2, 0;", "=r,r,r"(i32 %x, i32 %y)
define i32 @unsigned(i32 %x, i32 %y) {
  %test = icmp ult i32 %x, %y
  %up = sub i32 %y, %x
  %down = sub i32 %x, %y
  %result = select i1 %test, i32 %up, i32 %down
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@signed(
; CHECK: sad.s32
define i32 @signed(i32 %x, i32 %y) {
  %test = icmp sgt i32 %x, %y
  %up = sub i32 %y, %x
  %down = sub i32 %x, %y
  %result = select i1 %test, i32 %down, i32 %up
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@negated(
; CHECK: %result = select
define i32 @negated(i32 %x, i32 %y) {
  %test = icmp ult i32 %x, %y
  %up = sub i32 %y, %x
  %down = sub i32 %x, %y
  %result = select i1 %test, i32 %down, i32 %up
  ret i32 %result
}
