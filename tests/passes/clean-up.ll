; LLVM takes variables off the stack, folds what is constant, and drops functions that nothing calls.
;@ passes: clean-up
;@ pipeline: release

declare i1 @llvm.is.constant.i32(i32)

; CHECK-NOT: @unused
define internal void @unused() {
  ret void
}

; CHECK-LABEL: define {{.*}}@folds(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %x
define i32 @folds(i32 %x) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %never, label %done
never:
  ret i32 0
done:
  %copy = load i32, ptr %slot
  %sum = add i32 %copy, 0
  ret i32 %sum
}

; CHECK-LABEL: define {{.*}}@inlines_nothing(
; CHECK-NEXT: call i32 @folds(
define i32 @inlines_nothing(i32 %x) {
  %result = call i32 @folds(i32 %x)
  ret i32 %result
}
