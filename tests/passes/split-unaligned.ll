; An access that is wider than its alignment becomes aligned ones.
;@ passes: split-unaligned
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@loads(
; CHECK: load i16, {{.*}}, align 2
; CHECK: ptr %p, i64 2
; CHECK-NEXT: load i16, {{.*}}, align 2
; CHECK: shl i32 %{{[0-9]+}}, 16
; CHECK: bitcast i32
define float @loads(ptr %p) {
  %result = load float, ptr %p, align 2
  ret float %result
}

; No byte past the end is written.
; CHECK-LABEL: define {{.*}}@stores_three_bytes(
; CHECK: store i16 {{.*}}, align 2
; CHECK: ptr %p, i64 2
; CHECK: lshr i24 %x, 16
; CHECK: store i8 {{.*}}, align 1
; CHECK-NEXT: ret void
define void @stores_three_bytes(ptr %p, i24 %x) {
  store i24 %x, ptr %p, align 2
  ret void
}

; CHECK-LABEL: define {{.*}}@stays_volatile(
; CHECK: load volatile i8
; CHECK: load volatile i8
define i16 @stays_volatile(ptr %p) {
  %result = load volatile i16, ptr %p, align 1
  ret i16 %result
}

; CHECK-LABEL: define {{.*}}@is_aligned(
; CHECK-NEXT: %result = load i32
define i32 @is_aligned(ptr %p) {
  %result = load i32, ptr %p, align 4
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@has_aligned_halves(
; CHECK-NEXT: %result = load i128
define i128 @has_aligned_halves(ptr %p) {
  %result = load i128, ptr %p, align 8
  ret i128 %result
}

; Two halves would not be atomic.
; CHECK-LABEL: define {{.*}}@is_atomic(
; CHECK-NEXT: %result = load atomic i32
define i32 @is_atomic(ptr %p) {
  %result = load atomic i32, ptr %p monotonic, align 2
  ret i32 %result
}
