; Given lifetimes, libnvvm can lay a stack slot over a live one. Without any, even these two stay apart.

; CHECK: __local_depot{{[0-9]+}}[{{(72|80)}}]

@escaped = addrspace(1) global ptr null

define ptx_kernel void @k() {
  %first = alloca [32 x i8], align 8
  %second = alloca [40 x i8], align 8
  call void @llvm.lifetime.start.p0(ptr %first)
  store volatile ptr %first, ptr addrspace(1) @escaped
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  store volatile ptr %second, ptr addrspace(1) @escaped
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
}
