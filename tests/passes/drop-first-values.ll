; An array's zeros go if a loop overwrites them all before any is read.
;@ passes: drop-first-values
;@ pipeline: release

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: define {{.*}}@is_filled(
; CHECK-NOT: memset
; CHECK: store i32 %value
define i32 @is_filled(i64 %place, i32 %value) {
entry:
  %slot = alloca [32 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %slot, i64 %i
  store i32 %value, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  %wanted = getelementptr i32, ptr %slot, i64 %place
  %result = load i32, ptr %wanted
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@stops_short(
; CHECK: call void @llvm.memset
define i32 @stops_short(i64 %place, i32 %value) {
entry:
  %slot = alloca [32 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %slot, i64 %i
  store i32 %value, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 7
  br i1 %more, label %loop, label %done
done:
  %wanted = getelementptr i32, ptr %slot, i64 %place
  %result = load i32, ptr %wanted
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@is_read_first(
; CHECK: call void @llvm.memset
define i32 @is_read_first(i64 %place, i32 %value) {
entry:
  %slot = alloca [32 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %slot, i64 %i
  %old = load i32, ptr %at
  store i32 %value, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  %wanted = getelementptr i32, ptr %slot, i64 %place
  %result = load i32, ptr %wanted
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@may_write_elsewhere(
; CHECK: store i32 77
define i32 @may_write_elsewhere(i64 %place, i32 %value, i1 %is_own, ptr %other) {
entry:
  %slot = alloca [32 x i8], align 4
  %either = select i1 %is_own, ptr %slot, ptr %other
  %element = getelementptr i32, ptr %either, i64 %place
  store i32 77, ptr %element
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %slot, i64 %i
  store i32 %value, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  %wanted = getelementptr i32, ptr %slot, i64 %place
  %result = load i32, ptr %wanted
  ret i32 %result
}
