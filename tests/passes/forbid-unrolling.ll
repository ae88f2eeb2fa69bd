; In LTO IR, a loop whose trips ptxas may miscount is marked to stay rolled.
;@ passes: forbid-unrolling
;@ pipeline: release
;@ rustc-flags: --nvvm-lto-ir=true

; CHECK-LABEL: define {{.*}}@counts_from_zero(
; CHECK-NOT: !llvm.loop
; CHECK: ret void
define void @counts_from_zero(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %test = icmp ult i32 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@leaves_at_its_end(
; CHECK-NOT: !llvm.loop
; CHECK: ret void
define void @leaves_at_its_end(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %test = icmp uge i32 %next, %end
  br i1 %test, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@tests_equality(
; CHECK-NOT: !llvm.loop
; CHECK: ret void
define void @tests_equality(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %test = icmp ne i32 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@starts_anywhere(
; CHECK: br i1 %test, {{.*}}, !llvm.loop
define void @starts_anywhere(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %test = icmp ult i32 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@takes_longer_steps(
; CHECK: br i1 %test, {{.*}}, !llvm.loop
define void @takes_longer_steps(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %test = icmp ult i32 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@includes_its_end(
; CHECK: br i1 %test, {{.*}}, !llvm.loop
define void @includes_its_end(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %test = icmp ule i32 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@moves_away(
; CHECK: br i1 %test, {{.*}}, !llvm.loop
define void @moves_away(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %test = icmp ult i32 %next, %end
  br i1 %test, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@takes_huge_steps(
; CHECK: br i1 %test, {{.*}}, !llvm.loop
define void @takes_huge_steps(i32 %start, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1073741824
  %test = icmp ne i32 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK: !"llvm.loop.unroll.disable"
