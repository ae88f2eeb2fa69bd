; A counter steps at the end of a trip, unless the body needs its next value.
;@ passes: step-last
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@steps_first(
; CHECK: latch:
; CHECK-NEXT: add i32 %i, 1
define void @steps_first(ptr %out, i32 %n, i1 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %wanted, label %body, label %latch
body:
  store i32 %i, ptr %out
  br label %latch
latch:
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@needs_next(
; CHECK: %next = add
; CHECK: body:
define void @needs_next(ptr %out, i32 %n, i1 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %wanted, label %body, label %latch
body:
  store i32 %next, ptr %out
  br label %latch
latch:
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
