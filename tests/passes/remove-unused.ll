; Internal symbols that nothing uses go, and equal constants without an identity are merged.
;@ passes: remove-unused
;@ pipeline: release

; CHECK-NOT: @unused
; CHECK: @exported =
; CHECK: @one =
; CHECK: @other =
; CHECK: c"abc"
; CHECK-NOT: {{c"abc"|@unused}}
@unused = internal global i32 0
@exported = global i32 0
@one = internal constant i32 5
@other = internal constant i32 5
@text = internal unnamed_addr constant [3 x i8] c"abc"
@same_text = internal unnamed_addr constant [3 x i8] c"abc"

declare void @take(ptr, ptr, ptr, ptr)

define internal void @unused_function() {
  ret void
}

; CHECK-LABEL: define {{.*}}@kernel(
; CHECK: @take(ptr @one, ptr @other, ptr @[[TEXT:[a-z_]+]], ptr @[[TEXT]])
define ptx_kernel void @kernel() {
  call void @take(ptr @one, ptr @other, ptr @text, ptr @same_text)
  ret void
}
