; A loop over `chunks` moves on by a whole chunk, and goes on while more than that is left.
;@ passes: even-chunks
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@chunks(
; CHECK: %at = phi ptr [ %start, %entry ], [ [[NEXT:%[0-9]+]], %loop ]
; CHECK: store i64 %taken
; CHECK: [[DONE:%[0-9]+]] = icmp ule i64 %left, 64
; CHECK: [[NEXT]] = getelementptr float, ptr %at, i64 64
; CHECK: sub nuw i64 %left, 64
; CHECK: br i1 [[DONE]], label %end, label %loop
define void @chunks(ptr %start, i64 %length) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %left = phi i64 [ %length, %entry ], [ %rest, %loop ]
  %taken = call i64 @llvm.umin.i64(i64 %left, i64 64)
  %rest = sub nuw i64 %left, %taken
  %next = getelementptr float, ptr %at, i64 %taken
  store i64 %taken, ptr %at
  %done = icmp eq i64 %rest, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@ends_elsewhere(
; CHECK: [ %rest, %loop ]
; CHECK: br i1 %done
define void @ends_elsewhere(ptr %out, i64 %length) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %length, %entry ], [ %rest, %loop ]
  %taken = call i64 @llvm.umin.i64(i64 %left, i64 64)
  %rest = sub nuw i64 %left, %taken
  store i64 %taken, ptr %out
  %done = icmp eq i64 %rest, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}
