; Each `unroll!` becomes metadata of the loop around it.
;@ passes: unroll-hints
;@ pipeline: release

declare void @rust.unroll(i32)

; CHECK-LABEL: define {{.*}}@full(
; CHECK-NOT: call
; CHECK: label %done, !llvm.loop !0
define void @full(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @rust.unroll(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@never(
; CHECK-NOT: call
; CHECK: label %done, !llvm.loop !2
define void @never(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @rust.unroll(i32 1)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@by_four(
; CHECK-NOT: call
; CHECK: label %done, !llvm.loop !4
define void @by_four(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @rust.unroll(i32 4)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A hint outside the loop is dropped.
; CHECK-LABEL: define {{.*}}@outside(
; CHECK-NOT: {{call|!llvm.loop}}
; CHECK: ret void
define void @outside(i32 %n) {
entry:
  call void @rust.unroll(i32 4)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; So is one whose count is not constant.
; CHECK-LABEL: define {{.*}}@variable(
; CHECK-NOT: {{call|!llvm.loop}}
; CHECK: ret void
define void @variable(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @rust.unroll(i32 %n)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: !0 = distinct !{!0, !1}
; CHECK: !1 = !{!"llvm.loop.unroll.full"}
; CHECK: !2 = distinct !{!2, !3}
; CHECK: !3 = !{!"llvm.loop.unroll.disable"}
; CHECK: !4 = distinct !{!4, !5}
; CHECK: !5 = !{!"llvm.loop.unroll.count", i32 4}
