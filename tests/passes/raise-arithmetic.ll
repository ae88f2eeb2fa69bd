; Sums that LLVM has left behind a check go back to their loads, if that frees many registers.
;@ passes: raise-arithmetic
;@ pipeline: release

declare void @panic() noreturn cold

; CHECK-LABEL: define {{.*}}@many(
; CHECK: %v1 = load
; CHECK-NEXT: fadd
; CHECK-NEXT: %v2 = load
; CHECK: %v21 = load
; CHECK-NEXT: fadd
; CHECK-NEXT: call void asm sideeffect "", "d"
; CHECK-NEXT: br i1 %fits
define void @many(ptr %in, ptr %out, i1 %fits) {
  %v0 = load volatile double, ptr %in
  %v1 = load volatile double, ptr %in
  %v2 = load volatile double, ptr %in
  %v3 = load volatile double, ptr %in
  %v4 = load volatile double, ptr %in
  %v5 = load volatile double, ptr %in
  %v6 = load volatile double, ptr %in
  %v7 = load volatile double, ptr %in
  %v8 = load volatile double, ptr %in
  %v9 = load volatile double, ptr %in
  %v10 = load volatile double, ptr %in
  %v11 = load volatile double, ptr %in
  %v12 = load volatile double, ptr %in
  %v13 = load volatile double, ptr %in
  %v14 = load volatile double, ptr %in
  %v15 = load volatile double, ptr %in
  %v16 = load volatile double, ptr %in
  %v17 = load volatile double, ptr %in
  %v18 = load volatile double, ptr %in
  %v19 = load volatile double, ptr %in
  %v20 = load volatile double, ptr %in
  %v21 = load volatile double, ptr %in
  br i1 %fits, label %store, label %fail
store:
  %s1 = fadd double %v0, %v1
  %s2 = fadd double %s1, %v2
  %s3 = fadd double %s2, %v3
  %s4 = fadd double %s3, %v4
  %s5 = fadd double %s4, %v5
  %s6 = fadd double %s5, %v6
  %s7 = fadd double %s6, %v7
  %s8 = fadd double %s7, %v8
  %s9 = fadd double %s8, %v9
  %s10 = fadd double %s9, %v10
  %s11 = fadd double %s10, %v11
  %s12 = fadd double %s11, %v12
  %s13 = fadd double %s12, %v13
  %s14 = fadd double %s13, %v14
  %s15 = fadd double %s14, %v15
  %s16 = fadd double %s15, %v16
  %s17 = fadd double %s16, %v17
  %s18 = fadd double %s17, %v18
  %s19 = fadd double %s18, %v19
  %s20 = fadd double %s19, %v20
  %s21 = fadd double %s20, %v21
  store double %s21, ptr %out
  ret void
fail:
  call void @panic()
  unreachable
}

; CHECK-LABEL: define {{.*}}@few(
; CHECK: br i1 %fits
; CHECK: %s1 = fadd
define void @few(ptr %in, ptr %out, i1 %fits) {
  %v0 = load volatile double, ptr %in
  %v1 = load volatile double, ptr %in
  %v2 = load volatile double, ptr %in
  br i1 %fits, label %store, label %fail
store:
  %s1 = fadd double %v0, %v1
  %s2 = fadd double %s1, %v2
  store double %s2, ptr %out
  ret void
fail:
  call void @panic()
  unreachable
}
