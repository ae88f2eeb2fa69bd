; The last arm of an exhaustive `match` becomes its default.
;@ passes: close-matches
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@exhaustive(
; CHECK: switch i32 %tag, label %done [
; CHECK-NEXT: i32 0, label %first
; CHECK-NEXT: i32 4, label %done
; CHECK-NEXT: ]
define i32 @exhaustive(i32 %tag) {
entry:
  switch i32 %tag, label %never [ i32 0, label %first  i32 4, label %done  i32 9, label %done ]
never:
  unreachable
first:
  br label %done
done:
  %value = phi i32 [ 1, %first ], [ 2, %entry ], [ 2, %entry ]
  ret i32 %value
}

declare void @panic() noreturn

; CHECK-LABEL: define {{.*}}@panics_otherwise(
; CHECK: switch i32 %tag, label %other [
define void @panics_otherwise(i32 %tag) {
entry:
  switch i32 %tag, label %other [ i32 0, label %done  i32 4, label %done ]
other:
  call void @panic()
  unreachable
done:
  ret void
}
