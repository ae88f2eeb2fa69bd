; The code behind a failed test takes only the test's inputs from it, and those in disguise, if that frees a few registers.
;@ passes: recompute-failures
;@ pipeline: release

declare void @panic(i64) noreturn cold

; CHECK-LABEL: define {{.*}}@two_indices(
; CHECK: which:
; CHECK-NEXT: %warpid
; CHECK: xor i64 %row,
; CHECK-NOT: {{%fits|%at[01]}}
; CHECK: call void @panic(
define ptx_kernel void @two_indices(ptr %out, i64 %row, i64 %width, i64 %len) {
entry:
  %row0 = add i64 %row, 0
  %at0 = mul i64 %row0, %width
  %fits0 = icmp ult i64 %at0, %len
  %row1 = add i64 %row, 1
  %at1 = mul i64 %row1, %width
  %fits1 = icmp ult i64 %at1, %len
  %all = and i1 %fits0, %fits1
  br i1 %all, label %done, label %which
which:
  %at = select i1 %fits0, i64 %at1, i64 %at0
  call void @panic(i64 %at)
  unreachable
done:
  store i64 %row, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@one_index(
; CHECK-NOT: %warpid
; CHECK: ret void
define ptx_kernel void @one_index(ptr %out, i64 %row, i64 %width, i64 %len) {
entry:
  %row0 = add i64 %row, 0
  %at0 = mul i64 %row0, %width
  %fits0 = icmp ult i64 %at0, %len
  %all = and i1 %fits0, true
  br i1 %all, label %done, label %which
which:
  %at = add i64 %at0, 0
  call void @panic(i64 %at)
  unreachable
done:
  store i64 %row, ptr %out
  ret void
}
