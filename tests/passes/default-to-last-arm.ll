; The last arm of a `match` needs no test.
;@ passes: default-to-last-arm
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@covers_all(
; CHECK: switch i32 %tag, label %two [
; CHECK-NEXT: i32 0, label %zero
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: ]
; CHECK-NOT: unreachable
define i32 @covers_all(i32 %tag) {
  switch i32 %tag, label %never [ i32 0, label %zero  i32 1, label %one  i32 2, label %two ]
never:
  unreachable
zero:
  ret i32 5
one:
  ret i32 7
two:
  ret i32 9
}

; CHECK-LABEL: define {{.*}}@panics_otherwise(
; CHECK: switch i32 %tag, label %other [
define i32 @panics_otherwise(i32 %tag) {
  switch i32 %tag, label %other [ i32 0, label %zero  i32 1, label %one ]
other:
  call void @panic()
  unreachable
zero:
  ret i32 5
one:
  ret i32 7
}

declare void @panic() noreturn cold
