; The ways back to a loop's head meet first.
;@ passes: join-latches
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@continues(
; CHECK: = phi i32 [ 0, %entry ], [ %[[JOINED:[0-9]+]], %[[LATCH:[0-9]+]] ]
; CHECK: br i1 %skips, label %[[LATCH]], label %rest{{$}}
; CHECK: br i1 %more, label %[[LATCH]], label %done{{$}}
; CHECK: %[[JOINED]] = phi i32 [ %{{[0-9]+}}, %head ], [ %next, %rest ]
; CHECK-NEXT: br label %head, !llvm.loop
define i32 @continues(ptr %p) {
entry:
  br label %head
head:
  %sum = phi i32 [ 0, %entry ], [ %sum, %head ], [ %next, %rest ]
  %skips = load volatile i1, ptr %p
  br i1 %skips, label %head, label %rest, !llvm.loop !0
rest:
  %next = add i32 %sum, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %head, label %done
done:
  ret i32 %next
}

declare void @rust.search()

; CHECK-LABEL: define {{.*}}@searches(
; CHECK: head:
; CHECK-NEXT: = phi i32 [ 0, %entry ], [ %{{[0-9]+}}, %[[LATCH:[0-9]+]] ]
; CHECK-NOT: rust.search
; CHECK: br i1 %fits, label %body, label %[[LATCH]]
; CHECK: br i1 %more, label %[[LATCH]], label %done
define i32 @searches(ptr %p) {
entry:
  br label %head
head:
  %sum = phi i32 [ 0, %entry ], [ %next, %body ]
  br label %search
search:
  call void @rust.search()
  %fits = load volatile i1, ptr %p
  br i1 %fits, label %body, label %search
body:
  %next = add i32 %sum, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %head, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: define {{.*}}@works_before_a_search(
; CHECK: br i1 %fits, label %head, label %search
define void @works_before_a_search(ptr %p) {
entry:
  br label %head
head:
  store volatile i1 false, ptr %p
  br label %search
search:
  call void @rust.search()
  %fits = load volatile i1, ptr %p
  br i1 %fits, label %head, label %search
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
