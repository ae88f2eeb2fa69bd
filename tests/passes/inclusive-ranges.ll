; A counter that stands still only on a loop's last trip always steps.
;@ passes: inclusive-ranges
;@ pipeline: release

; The first comparison implies the second.
; CHECK-LABEL: define {{.*}}@counts_up(
; CHECK: %i = phi i32 [ %start, %entry ], [ %[[NEXT:[0-9]+]], %loop ]
; CHECK: %[[STAYS:[0-9]+]] = select i1 true, i1 %moves, i1 false
; CHECK: %[[NEXT]] = add nuw i32 %i, 1
; CHECK-NEXT: br i1 %[[STAYS]], label %loop
define void @counts_up(i32 %start, i32 %end, i1 %other) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp ult i32 %i, %end
  %step = zext i1 %moves to i32
  %next = add i32 %i, %step
  %within = icmp ule i32 %next, %end
  %more = select i1 %moves, i1 %within, i1 false
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@is_signed(
; CHECK: %i = phi i32 [ %start, %entry ], [ %[[NEXT:[0-9]+]], %loop ]
; CHECK: %[[NEXT]] = add nsw i32 %i, 1
define void @is_signed(i32 %start, i32 %end, i1 %other) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp slt i32 %i, %end
  %step = zext i1 %moves to i32
  %next = add i32 %i, %step
  %within = icmp sle i32 %next, %end
  %more = select i1 %moves, i1 %within, i1 false
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Adding -1 wraps as an unsigned sum.
; CHECK-LABEL: define {{.*}}@counts_down(
; CHECK: %i = phi i32 [ %start, %entry ], [ %[[NEXT:[0-9]+]], %loop ]
; CHECK: %[[NEXT]] = add i32 %i, -1
define void @counts_down(i32 %start, i32 %end, i1 %other) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp ugt i32 %i, %end
  %step = sext i1 %moves to i32
  %next = add i32 %i, %step
  %within = icmp uge i32 %next, %end
  %more = select i1 %moves, i1 %within, i1 false
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_wrap(
; CHECK: %i = phi i32 [ %start, %entry ], [ %[[NEXT:[0-9]+]], %loop ]
; CHECK: icmp ule i32 %{{[0-9]+}}, %end
; CHECK: %[[NEXT]] = add i32 %i, 1
define void @may_wrap(i32 %start, i32 %end, i1 %other) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp ne i32 %i, %end
  %step = zext i1 %moves to i32
  %next = add i32 %i, %step
  %within = icmp ule i32 %next, %end
  %more = select i1 %moves, i1 %within, i1 false
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@goes_on_standing(
; CHECK: %i = phi i32 [ %start, %entry ], [ %next, %loop ]
define void @goes_on_standing(i32 %start, i32 %end, i1 %other) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp ult i32 %i, %end
  %step = zext i1 %moves to i32
  %next = add i32 %i, %step
  %within = icmp ule i32 %next, %end
  %more = or i1 %moves, %other
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@stays_while_standing(
; CHECK: %i = phi i32 [ %start, %entry ], [ %next, %loop ]
define void @stays_while_standing(i32 %start, i32 %end, i1 %other) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp ult i32 %i, %end
  %step = zext i1 %moves to i32
  %next = add i32 %i, %step
  %within = icmp ule i32 %next, %end
  %more = and i1 %moves, %moves
  br i1 %more, label %done, label %loop
done:
  ret void
}

; With constant ends, LLVM asks whether the counter is at its end, and whether the next value is past it.
; CHECK-LABEL: define {{.*}}@constant_end(
; CHECK: icmp ult i64 %i, 318
define void @constant_end(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %out
  %last = icmp eq i64 %i, 318
  %up = add nuw nsw i64 %i, 1
  %next = select i1 %last, i64 318, i64 %up
  %past = icmp ugt i64 %next, 318
  %ends = select i1 %last, i1 true, i1 %past
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; The sum that cannot wrap is not the one that is taken.
; CHECK-LABEL: define {{.*}}@other_arm(
; CHECK-NOT: icmp ult i32 %x, %i
define i32 @other_arm(i32 %x, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %moves = icmp ne i32 %x, %i
  %down = add i32 %i, -1
  %up = add nuw i32 %x, 1
  %next = select i1 %moves, i32 %down, i32 %up
  %within = icmp ule i32 %next, %i
  %more = select i1 %moves, i1 %within, i1 false
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}
