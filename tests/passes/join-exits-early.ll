; A `zip` tests one side at its head and the other at its end. Both tests move to the end, where the precondition can count them.
;@ passes: join-exits-early
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@zipped(
; CHECK: %row = phi
; CHECK-NOT: br
; CHECK: [[BOTH:%.*]] = {{select|and}} i1
; CHECK-NEXT: br i1 [[BOTH]]
define ptx_kernel void @zipped(ptr %out, i64 %length, i64 %step) {
entry:
  %any = icmp ne i64 %length, 0
  br label %head
head:
  %has_more = phi i1 [ %any, %entry ], [ %is_inside, %body ]
  %at = phi i64 [ 0, %entry ], [ %further, %body ]
  %row = phi i64 [ 0, %entry ], [ %next, %body ]
  br i1 %has_more, label %body, label %done
body:
  store volatile i64 %at, ptr %out
  %further = add i64 %at, %step
  %is_inside = icmp ult i64 %further, %length
  %next = add i64 %row, 1
  %goes_on = icmp ne i64 %next, 224
  br i1 %goes_on, label %head, label %done
done:
  ret void
}
