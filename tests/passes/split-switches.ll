; A switch whose cases all panic becomes one check for each.
;@ passes: split-switches
;@ pipeline: release

declare void @panic(i64) noreturn cold

; CHECK-LABEL: define {{.*}}@all_cases_panic(
; CHECK-NOT: switch
; CHECK: %[[A:[0-9]+]] = icmp ne i64 %len, 0
; CHECK-NEXT: br i1 %[[A]], label %{{[0-9]+}}, label %fail
; CHECK: %[[B:[0-9]+]] = icmp ne i64 %len, 1
; CHECK-NEXT: br i1 %[[B]], label %{{[0-9]+}}, label %fail_again
; CHECK: br label %ok
; CHECK: phi i64 [ 0, %entry ]
define void @all_cases_panic(i64 %len) {
entry:
  switch i64 %len, label %ok [ i64 0, label %fail i64 1, label %fail_again ]
ok:
  ret void
fail:
  %index = phi i64 [ 0, %entry ]
  call void @panic(i64 %index)
  unreachable
fail_again:
  call void @panic(i64 1)
  unreachable
}

; CHECK-LABEL: define {{.*}}@a_case_goes_on(
; CHECK: switch i64
define void @a_case_goes_on(i64 %len) {
entry:
  switch i64 %len, label %ok [ i64 0, label %fail i64 1, label %ok ]
ok:
  ret void
fail:
  %index = phi i64 [ 0, %entry ]
  call void @panic(i64 %index)
  unreachable
fail_again:
  call void @panic(i64 1)
  unreachable
}

; CHECK-LABEL: define {{.*}}@the_default_panics(
; CHECK: switch i64
define void @the_default_panics(i64 %len) {
entry:
  switch i64 %len, label %fail [ i64 0, label %fail i64 1, label %fail_again ]
ok:
  ret void
fail:
  %index = phi i64 [ 0, %entry ], [ 0, %entry ]
  call void @panic(i64 %index)
  unreachable
fail_again:
  call void @panic(i64 1)
  unreachable
}
