; With its optimiser off, libnvvm would give this function an empty body.
;@ passes: drop-dead-blocks
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@steps(
; CHECK: ret i64
; CHECK-NOT: unreachable
define i64 @steps(i64 %start, i64 %count) {
entry:
  %next = add nuw i64 %start, %count
  ret i64 %next
dead:
  unreachable
}
