; A light kernel with deferred checks may use 48 registers. That is a cap too, so no other gets it.
;@ passes: gather-registers
;@ pipeline: release

declare void @unknown()

; CHECK-LABEL: define {{.*}}@is_light(
; CHECK-SAME: #0
define ptx_kernel void @is_light(ptr %p) "defers-checks" {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  ret void
}

; CHECK-LABEL: define {{.*}}@is_heavy(
; CHECK-SAME: #1
define ptx_kernel void @is_heavy(ptr %p) "defers-checks" {
  %x = load [33 x i32], ptr %p
  store [33 x i32] %x, ptr %p
  ret void
}

; CHECK-LABEL: define {{.*}}@calls(
; CHECK-SAME: #1
define ptx_kernel void @calls(ptr %p) "defers-checks" {
  call void @unknown()
  ret void
}

; CHECK-LABEL: define {{.*}}@is_no_kernel(
; CHECK-SAME: #1
define void @is_no_kernel(ptr %p) "defers-checks" {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  ret void
}

; CHECK-LABEL: define {{.*}}@has_bounds(
; CHECK-SAME: #2
define ptx_kernel void @has_bounds(ptr %p) "defers-checks" "maxntidx"="64" {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  ret void
}

; CHECK-LABEL: define {{.*}}@defers_nothing(
; CHECK-SAME: #3
define ptx_kernel void @defers_nothing(ptr %p) nounwind {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  ret void
}

; CHECK: attributes #0 = { "defers-checks" "maxnreg"="48" }
; CHECK: attributes #1 = { "defers-checks" }
; CHECK: attributes #2 = { "defers-checks" "maxntidx"="64" }
; CHECK: attributes #3 = { nounwind }
