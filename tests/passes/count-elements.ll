; A start in bytes is counted in elements again.
;@ passes: count-elements
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@product(
; CHECK: getelementptr inbounds nuw [12 x i8], ptr %items, i64 %first
define ptx_kernel void @product(ptr %items, i64 %first) {
  %bytes = mul nuw nsw i64 %first, 12
  %start = getelementptr inbounds nuw i8, ptr %items, i64 %bytes
  store i32 0, ptr %start
  ret void
}

; CHECK-LABEL: define {{.*}}@shift(
; CHECK: getelementptr inbounds [256 x i8], ptr %items, i64 %first
define ptx_kernel void @shift(ptr %items, i64 %first) {
  %bytes = shl nsw i64 %first, 8
  %start = getelementptr inbounds i8, ptr %items, i64 %bytes
  store i32 0, ptr %start
  ret void
}

; CHECK-LABEL: define {{.*}}@may_wrap(
; CHECK: getelementptr inbounds i8, ptr %items, i64 %bytes
define ptx_kernel void @may_wrap(ptr %items, i64 %first) {
  %bytes = mul i64 %first, 12
  %start = getelementptr inbounds i8, ptr %items, i64 %bytes
  store i32 0, ptr %start
  ret void
}
