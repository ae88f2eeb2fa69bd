; What only a loop that stays rolled needs is computed right in front of it.
;@ passes: sink-into-slow-loops
;@ pipeline: release

declare void @panic(i64) noreturn cold

; CHECK-LABEL: define {{.*}}@sinks(
; CHECK-NOT: mul
; CHECK: slow:
; CHECK-NEXT: mul i64 %n, 3
define i64 @sinks(ptr %p, i64 %n, i1 %is_fast) {
entry:
  %bound = mul i64 %n, 3
  br i1 %is_fast, label %fast, label %slow
fast:
  store i64 1, ptr %p
  ret i64 0
slow:
  br label %loop
loop:
  %i = phi i64 [ 0, %slow ], [ %next, %body ]
  %fits = icmp ult i64 %i, %bound
  br i1 %fits, label %body, label %fail
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i64 0
fail:
  call void @panic(i64 0)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_used_elsewhere(
; CHECK: entry:
; CHECK-NEXT: %bound =
define i64 @is_used_elsewhere(ptr %p, i64 %n, i1 %is_fast) {
entry:
  %bound = mul i64 %n, 3
  br i1 %is_fast, label %fast, label %slow
fast:
  store i64 1, ptr %p
  ret i64 %bound
slow:
  br label %loop
loop:
  %i = phi i64 [ 0, %slow ], [ %next, %body ]
  %fits = icmp ult i64 %i, %bound
  br i1 %fits, label %body, label %fail
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i64 0
fail:
  call void @panic(i64 0)
  unreachable
}

; Memory may change on the way.
; CHECK-LABEL: define {{.*}}@is_a_load(
; CHECK: entry:
; CHECK-NEXT: %bound =
define i64 @is_a_load(ptr %p, i64 %n, i1 %is_fast) {
entry:
  %bound = load i64, ptr %p
  br i1 %is_fast, label %fast, label %slow
fast:
  store i64 1, ptr %p
  ret i64 0
slow:
  br label %loop
loop:
  %i = phi i64 [ 0, %slow ], [ %next, %body ]
  %fits = icmp ult i64 %i, %bound
  br i1 %fits, label %body, label %fail
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i64 0
fail:
  call void @panic(i64 0)
  unreachable
}

; It would be computed on each trip of the outer loop.
; CHECK-LABEL: define {{.*}}@is_outside_a_nest(
; CHECK: entry:
; CHECK-NEXT: %bound =
define i64 @is_outside_a_nest(ptr %p, i64 %n, i1 %is_fast) {
entry:
  %bound = mul i64 %n, 3
  br label %outer
outer:
  br i1 %is_fast, label %fast, label %slow
fast:
  store i64 1, ptr %p
  ret i64 0
slow:
  br label %loop
loop:
  %i = phi i64 [ 0, %slow ], [ %next, %body ]
  %fits = icmp ult i64 %i, %bound
  br i1 %fits, label %body, label %fail
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  br label %outer
fail:
  call void @panic(i64 0)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_no_slow_loop(
; CHECK: entry:
; CHECK-NEXT: %bound =
define i64 @is_no_slow_loop(ptr %p, i64 %n, i1 %is_fast) {
entry:
  %bound = mul i64 %n, 3
  br i1 %is_fast, label %fast, label %slow
fast:
  store i64 1, ptr %p
  ret i64 0
slow:
  br label %loop
loop:
  %i = phi i64 [ 0, %slow ], [ %next, %body ]
  %fits = icmp ult i64 %i, %bound
  br i1 %fits, label %body, label %fail
body:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 0
fail:
  call void @panic(i64 0)
  unreachable
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
