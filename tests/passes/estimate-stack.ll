; With recursion, the module asks for both frames, 12 KiB, and 2 KiB for repeats, rounded up past their registers.
;@ passes: estimate-stack
;@ pipeline: release

; CHECK: @RUST_STACK_BYTES = addrspace(1) global i32 15360

define ptx_kernel void @kernel(ptr %pointer) {
  %slot = alloca [4096 x i8]
  call void @recurses()
  ret void
}

define internal void @recurses() {
  %slot = alloca [8192 x i8]
  call void @recurses()
  ret void
}
