; A trap reads all memory, so that the stores before it are not dead.
;@ passes: keep-stores-before-traps
;@ pipeline: release

declare void @llvm.trap()
declare void @panic(i64) noreturn cold

; Without the pass, LLVM takes the first store for dead.
; CHECK-LABEL: define {{.*}}@store_then_trap(
; CHECK: store i32 1
; CHECK: call void asm sideeffect "", "~{memory}"()
; CHECK-NEXT: call void @llvm.trap()
define ptx_kernel void @store_then_trap(ptr noalias %out, i1 %fails) {
  store i32 1, ptr %out
  br i1 %fails, label %trap, label %go_on
trap:
  call void @llvm.trap()
  unreachable
go_on:
  store i32 2, ptr %out
  ret void
}

; Any other call reads memory already.
; CHECK-LABEL: define {{.*}}@other_call(
; CHECK-NOT: asm
define void @other_call() {
  call void @panic(i64 0)
  unreachable
}
