; The fields beside an array leave the stack, if the checks keep each index inside the array.
;@ passes: split-slots
;@ pipeline: release

declare void @panic() noreturn cold

; CHECK-LABEL: define {{.*}}@is_checked(
; CHECK: ret i32 7
define i32 @is_checked(i64 %i, ptr %out) {
  %slot = alloca [36 x i8], align 4
  %count = getelementptr i8, ptr %slot, i64 32
  store i32 7, ptr %count
  %fits = icmp ult i64 %i, 8
  br i1 %fits, label %write, label %fail
write:
  %at = getelementptr i32, ptr %slot, i64 %i
  store i32 1, ptr %at
  %first = load i32, ptr %slot
  store i32 %first, ptr %out
  %result = load i32, ptr %count
  ret i32 %result
fail:
  call void @panic()
  unreachable
}

; CHECK-LABEL: define {{.*}}@reaches_the_field(
; CHECK: %result = load i32
; CHECK: ret i32 %result
define i32 @reaches_the_field(i64 %i) {
  %slot = alloca [36 x i8], align 4
  %count = getelementptr i8, ptr %slot, i64 32
  store i32 7, ptr %count
  %fits = icmp ult i64 %i, 9
  br i1 %fits, label %write, label %fail
write:
  %at = getelementptr i32, ptr %slot, i64 %i
  store i32 1, ptr %at
  %result = load i32, ptr %count
  ret i32 %result
fail:
  call void @panic()
  unreachable
}

; CHECK-LABEL: define {{.*}}@escapes(
; CHECK: %result = load i32
; CHECK: ret i32 %result
define i32 @escapes(i64 %i, ptr %callee) {
  %slot = alloca [36 x i8], align 4
  %count = getelementptr i8, ptr %slot, i64 32
  store i32 7, ptr %count
  %index = and i64 %i, 7
  %at = getelementptr i32, ptr %slot, i64 %index
  store i32 1, ptr %at
  call void %callee(ptr %at)
  %result = load i32, ptr %count
  ret i32 %result
}

; The length and the copy that LLVM has kept of it become one variable.
; CHECK-LABEL: define {{.*}}@has_a_copy(
; CHECK: phi i64
; CHECK-NOT: phi i64
; CHECK: ret void
define void @has_a_copy(ptr %data) {
entry:
  %slot = alloca [40 x i8], align 8
  %length = getelementptr i8, ptr %slot, i64 32
  store i64 0, ptr %length
  br label %loop
loop:
  %copy = phi i64 [ 0, %entry ], [ %longer, %push ]
  %fits = icmp ult i64 %copy, 8
  br i1 %fits, label %push, label %fail
push:
  %at = getelementptr i32, ptr %slot, i64 %copy
  %word = load volatile i32, ptr %data
  store i32 %word, ptr %at
  %old = load i64, ptr %length
  %longer = add i64 %old, 1
  store i64 %longer, ptr %length
  %more = icmp ne i32 %word, 0
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %slot
  store i32 %first, ptr %data
  ret void
fail:
  call void @panic()
  unreachable
}
