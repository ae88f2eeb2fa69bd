; An array that is moved takes its target's place.
;@ passes: swap-moved
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@moved(
; CHECK: alloca [128 x i8]
; CHECK-NOT: {{memcpy|!noalias|!alias.scope}}
; CHECK: ret i32
define i32 @moved(i64 %i, i64 %j, i32 %x) {
  %old = alloca [64 x i8], align 4
  %new = alloca [64 x i8], align 4
  %to = getelementptr inbounds i32, ptr %new, i64 %i
  store i32 %x, ptr %to, align 4, !noalias !0
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %old, ptr align 4 %new, i64 64, i1 false)
  %from = getelementptr inbounds i32, ptr %old, i64 %j
  %value = load i32, ptr %from, align 4, !alias.scope !0
  ret i32 %value
}

; CHECK-LABEL: define {{.*}}@read_again(
; CHECK: memcpy
define i32 @read_again(i64 %i, i64 %j, i32 %x) {
  %old = alloca [64 x i8], align 4
  %new = alloca [64 x i8], align 4
  %to = getelementptr inbounds i32, ptr %new, i64 %i
  store i32 %x, ptr %to, align 4, !noalias !0
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %old, ptr align 4 %new, i64 64, i1 false)
  %from = getelementptr inbounds i32, ptr %old, i64 %j
  %value = load i32, ptr %from, align 4, !alias.scope !0
  store i32 1, ptr %from, align 4
  %again = load i32, ptr %to, align 4
  ret i32 %again
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
