; A call through a pointer may reach each function of its type whose address is taken, and no other.
;@ passes: estimate-stack
;@ pipeline: release

; CHECK: @RUST_STACK_BYTES = addrspace(1) global i32 15360

@table = global [2 x ptr] [ptr @target, ptr @other_type]

define ptx_kernel void @kernel(ptr %pointer) {
  %slot = alloca [4096 x i8]
  call void %pointer()
  ret void
}

define void @target() {
  %slot = alloca [8192 x i8]
  ret void
}

define void @other_type(i32 %x) {
  %slot = alloca [65536 x i8]
  ret void
}

define void @not_taken() {
  %slot = alloca [65536 x i8]
  ret void
}
