; A variable under the constraint `n` is reported only in the log of a successful compilation.

; REFUSED: the asm constraint `n` does not take

define ptx_kernel void @k(i32 %x, ptr %out) {
  %copy = call i32 asm "mov.u32 $0, $1;", "=r,n"(i32 %x)
  store i32 %copy, ptr %out
  ret void
}
