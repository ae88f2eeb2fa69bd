; A pointer that moves up to an end becomes an index below a count.
;@ passes: index-cursors
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@forwards(
; CHECK: %[[LAST:[0-9]+]] = sub i64 %{{[0-9]+}}, 1
; CHECK: %[[INDEX:[0-9]+]] = phi i64 [ 0, %entry ]
; CHECK: getelementptr inbounds nuw [12 x i8], ptr %start, i64 %[[INDEX]]
; CHECK: icmp uge i64 %[[INDEX]], %[[LAST]]
define void @forwards(ptr %start, i64 %count) {
entry:
  %end = getelementptr inbounds [12 x i8], ptr %start, i64 %count
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  store i32 0, ptr %at
  %next = getelementptr inbounds i8, ptr %at, i64 12
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

; The loop's own counter serves, and it goes from the far end.
; CHECK-LABEL: define {{.*}}@backwards(
; CHECK: %trip = phi i64
; CHECK-NEXT: %[[BACK:[0-9]+]] = sub i64 0, %trip
; CHECK-NEXT: getelementptr inbounds [4 x i8], ptr %start, i64 %[[BACK]]
; CHECK: icmp ult i64 %trip,
define void @backwards(ptr %end, i64 %count) {
entry:
  %start = getelementptr inbounds i32, ptr %end, i64 %count
  br label %head
head:
  %at = phi ptr [ %start, %entry ], [ %next, %body ]
  %trip = phi i64 [ 0, %entry ], [ %later, %body ]
  %goes_on = icmp ne ptr %at, %end
  br i1 %goes_on, label %body, label %done
body:
  %next = getelementptr inbounds i8, ptr %at, i64 -4
  store i64 %trip, ptr %next
  %later = add i64 %trip, 1
  br label %head
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_step_over_the_end(
; CHECK: icmp eq ptr %next, %end
define void @may_step_over_the_end(ptr %start, i64 %count) {
entry:
  %end = getelementptr inbounds i32, ptr %start, i64 %count
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  store i32 0, ptr %at
  %next = getelementptr inbounds i8, ptr %at, i64 8
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}
