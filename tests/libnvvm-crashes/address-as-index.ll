; A constant offset whose index is the distance of two addresses.

; CHECK: .entry k
; CHECK: st.

@first = addrspace(1) global [8 x i32] zeroinitializer
@second = addrspace(1) global [8 x i32] zeroinitializer

define ptx_kernel void @k(ptr %out) {
  store ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @first, i64 sub (i64 ptrtoint (ptr addrspace(1) @second to i64), i64 ptrtoint (ptr addrspace(1) @first to i64))), ptr %out
  ret void
}
