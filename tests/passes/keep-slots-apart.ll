; libnvvm's inliner gives stack slots lifetimes, which it then gets wrong. So a function with a slot stays a call.
;@ passes: keep-slots-apart
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@has_a_slot(
; CHECK-SAME: ) #0
define void @has_a_slot() {
  %slot = alloca i32
  ret void
}

; CHECK-LABEL: define {{.*}}@asks_to_be_inlined(
; CHECK-SAME: ) #0
define void @asks_to_be_inlined() alwaysinline {
  %slot = alloca i32
  ret void
}

; CHECK-LABEL: define {{.*}}@has_none(
; CHECK-SAME: ) #1
define void @has_none() alwaysinline {
  ret void
}

; CHECK-LABEL: define {{.*}}@kernel(
; CHECK-SAME: ) {
define ptx_kernel void @kernel() {
  %slot = alloca i32
  ret void
}

; CHECK: attributes #0 = { noinline }
; CHECK: attributes #1 = { alwaysinline }
