; A collective whose block is not known to be whole keeps only its general code.
;@ passes: ragged-blocks
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@asks(
; CHECK-NOT: store i32 1
; CHECK: store i32 2, ptr %out
define void @asks(ptr %out) {
  %answer = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  %is_whole = icmp ne i32 %answer, 0
  br i1 %is_whole, label %whole, label %ragged
whole:
  store i32 1, ptr %out
  ret void
ragged:
  store i32 2, ptr %out
  ret void
}
