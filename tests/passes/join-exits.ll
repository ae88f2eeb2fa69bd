; A loop's test at its head moves ahead of it and to its end, so that what each trip loads can leave it.
;@ passes: join-exits
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@two_tests(
; CHECK: icmp ugt i32 %length, 7
; CHECK: load i32, ptr %weight
; CHECK: %trip = phi
; CHECK-NOT: br
; CHECK: icmp ugt i32 %fewer, 7
; CHECK-NOT: load
; CHECK: ret void
define ptx_kernel void @two_tests(ptr noalias readonly %weight, ptr noalias %out, i32 %length, i32 %most) {
entry:
  br label %head
head:
  %left = phi i32 [ %length, %entry ], [ %fewer, %body ]
  %trip = phi i32 [ 0, %entry ], [ %next, %body ]
  %is_short = icmp ult i32 %left, 8
  br i1 %is_short, label %done, label %body
body:
  %value = load i32, ptr %weight
  %place = getelementptr i32, ptr %out, i32 %trip
  store i32 %value, ptr %place
  %fewer = add i32 %left, -3
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %most
  br i1 %more, label %head, label %done
done:
  %count = phi i32 [ %trip, %head ], [ -1, %body ]
  store i32 %count, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@the_head_stores(
; CHECK: br i1 %is_short,
; CHECK: load i32, ptr %weight
define ptx_kernel void @the_head_stores(ptr noalias readonly %weight, ptr noalias %out, i32 %length, i32 %most) {
entry:
  br label %head
head:
  %left = phi i32 [ %length, %entry ], [ %fewer, %body ]
  %trip = phi i32 [ 0, %entry ], [ %next, %body ]
  store volatile i32 0, ptr %out
  %is_short = icmp ult i32 %left, 8
  br i1 %is_short, label %done, label %body
body:
  %value = load i32, ptr %weight
  %place = getelementptr i32, ptr %out, i32 %trip
  store i32 %value, ptr %place
  %fewer = add i32 %left, -3
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %most
  br i1 %more, label %head, label %done
done:
  %count = phi i32 [ %trip, %head ], [ -1, %body ]
  store i32 %count, ptr %out
  ret void
}
