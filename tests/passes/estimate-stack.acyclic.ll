; ptxas works out the stack of calls without a cycle. Inline PTX is no call.
;@ passes: estimate-stack
;@ pipeline: release

; CHECK: @RUST_STACK_BYTES = addrspace(1) global i32 0

define ptx_kernel void @kernel(ptr %pointer) {
  %slot = alloca [4096 x i8]
  call void @callee()
  call void @callee()
  call void asm sideeffect "", ""()
  ret void
}

define internal void @callee() {
  %slot = alloca [8192 x i8]
  ret void
}
