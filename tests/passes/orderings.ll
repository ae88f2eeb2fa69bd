; A switch on a three-way comparison becomes two branches.
;@ passes: orderings
;@ pipeline: release

declare i8 @llvm.ucmp.i8.i32(i32, i32)
declare i8 @llvm.scmp.i8.i32(i32, i32)
declare i8 @compare(i32, i32)

; CHECK-LABEL: define {{.*}}@is_unsigned(
; CHECK: icmp eq i32 %x, %y
; CHECK-NEXT: br i1 %{{[0-9]+}}, label %[[EQUAL:[0-9]+]], label
; CHECK: icmp ult i32 %x, %y
; CHECK-NEXT: br i1 %{{[0-9]+}}, label %[[LESS:[0-9]+]], label %[[GREATER:[0-9]+]]
; CHECK: [[GREATER]]:
; CHECK-NEXT: br label %other
; CHECK: [[LESS]]:
; CHECK-NEXT: br label %less
; CHECK: [[EQUAL]]:
; CHECK-NEXT: br label %equal
; CHECK: phi i32 [ 3, %[[GREATER]] ]
define i32 @is_unsigned(i32 %x, i32 %y) {
entry:
  %order = call i8 @llvm.ucmp.i8.i32(i32 %x, i32 %y)
  switch i8 %order, label %other [ i8 -1, label %less i8 0, label %equal ]
less:
  ret i32 1
equal:
  ret i32 2
other:
  %result = phi i32 [ 3, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@shares_a_target(
; CHECK: icmp eq i32 %x, %y
; CHECK-NEXT: br i1 %{{[0-9]+}}, label %[[EQUAL:[0-9]+]], label
; CHECK: icmp slt i32 %x, %y
; CHECK-NEXT: br i1 %{{[0-9]+}}, label %[[LESS:[0-9]+]], label %[[GREATER:[0-9]+]]
; CHECK: [[GREATER]]:
; CHECK-NEXT: br label %other
; CHECK: [[LESS]]:
; CHECK-NEXT: br label %less
; CHECK: [[EQUAL]]:
; CHECK-NEXT: br label %other
; CHECK: phi i32 [ 3, %[[EQUAL]] ], [ 3, %[[GREATER]] ]
define i32 @shares_a_target(i32 %x, i32 %y) {
entry:
  %order = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
  switch i8 %order, label %other [ i8 -1, label %less i8 1, label %other ]
less:
  ret i32 1
equal:
  ret i32 2
other:
  %result = phi i32 [ 3, %entry ], [ 3, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@never_takes_the_default(
; CHECK: icmp eq i32 %x, %y
; CHECK-NEXT: br i1 %{{[0-9]+}}, label %[[EQUAL:[0-9]+]], label
; CHECK: icmp ult i32 %x, %y
; CHECK-NEXT: br i1 %{{[0-9]+}}, label %[[LESS:[0-9]+]], label %[[GREATER:[0-9]+]]
; CHECK: [[GREATER]]:
; CHECK-NEXT: br label %less
; CHECK: [[LESS]]:
; CHECK-NEXT: br label %less
; CHECK: [[EQUAL]]:
; CHECK-NEXT: br label %equal
; CHECK: ret i32 poison
define i32 @never_takes_the_default(i32 %x, i32 %y) {
entry:
  %order = call i8 @llvm.ucmp.i8.i32(i32 %x, i32 %y)
  switch i8 %order, label %other [ i8 -1, label %less i8 0, label %equal i8 1, label %less ]
less:
  ret i32 1
equal:
  ret i32 2
other:
  %result = phi i32 [ 3, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@is_another_function(
; CHECK: switch i8 %order
define i32 @is_another_function(i32 %x, i32 %y) {
entry:
  %order = call i8 @compare(i32 %x, i32 %y)
  switch i8 %order, label %other [ i8 -1, label %less i8 0, label %equal ]
less:
  ret i32 1
equal:
  ret i32 2
other:
  %result = phi i32 [ 3, %entry ]
  ret i32 %result
}

; The branches back to a loop's start keep its hints.
; CHECK-LABEL: define {{.*}}@ends_a_loop(
; CHECK: br label %loop, !llvm.loop
; CHECK: br label %loop, !llvm.loop
; CHECK: br label %done{{$}}
define void @ends_a_loop(i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %order = call i8 @llvm.ucmp.i8.i32(i32 %i, i32 %end)
  switch i8 %order, label %loop [ i8 0, label %done ], !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
