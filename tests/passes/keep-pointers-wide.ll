; The base of an offset that may leave shared memory is hidden, if the result serves for more than accesses.
;@ passes: keep-pointers-wide

@tile = internal addrspace(3) global [64 x i8] undef

; CHECK-LABEL: define {{.*}}@compares(
; CHECK-NEXT: %[[BASE:.*]] = call ptr asm "mov.b64 $0, $1;"
; CHECK-NEXT: %far = getelementptr i8, ptr %[[BASE]], i64 %n
define i1 @compares(i64 %n, i1 %which, ptr %other) {
  %far = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %n
  %chosen = select i1 %which, ptr %far, ptr null
  %less = icmp ult ptr %chosen, %other
  ret i1 %less
}

; CHECK-LABEL: define {{.*}}@needs_nothing(
; CHECK-NOT: asm
define ptx_kernel void @needs_nothing(ptr %global, i64 %n) {
  %accessed = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %n
  %inside = getelementptr inbounds i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %n
  %elsewhere = getelementptr i8, ptr %global, i64 %n
  store ptr %inside, ptr %accessed
  store ptr %elsewhere, ptr %global
  ret void
}
