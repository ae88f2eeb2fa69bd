; A small `memmove` into a local array reads all of its source before it writes.
;@ passes: small-moves
;@ pipeline: release

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: define {{.*}}@overlaps(
; CHECK: %[[BETWEEN:[0-9]+]] = alloca [512 x i8], align 8
; CHECK: @llvm.memcpy{{.*}}(ptr align 8 %[[BETWEEN]], ptr align 8 %array, i64 512,
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr align 4 %second, ptr align 8 %[[BETWEEN]], i64 512,
; CHECK-NEXT: ret void
define void @overlaps(ptr %elsewhere, i64 %size) {
  %array = alloca [1024 x i8], align 8
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %second, ptr align 8 %array, i64 512, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@is_large(
; CHECK: call void @llvm.memmove
define void @is_large(ptr %elsewhere, i64 %size) {
  %array = alloca [1024 x i8], align 8
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %second, ptr align 8 %array, i64 513, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@has_any_size(
; CHECK: call void @llvm.memmove
define void @has_any_size(ptr %elsewhere, i64 %size) {
  %array = alloca [1024 x i8], align 8
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %second, ptr align 8 %array, i64 %size, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@is_volatile(
; CHECK: call void @llvm.memmove
define void @is_volatile(ptr %elsewhere, i64 %size) {
  %array = alloca [1024 x i8], align 8
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %second, ptr align 8 %array, i64 512, i1 true)
  ret void
}

; CHECK-LABEL: define {{.*}}@is_not_local(
; CHECK: call void @llvm.memmove
define void @is_not_local(ptr %elsewhere, i64 %size) {
  %array = alloca [1024 x i8], align 8
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %elsewhere, ptr align 8 %array, i64 512, i1 false)
  ret void
}
