; A fill or a copy of more than 16 elements takes whole words, and a stack slot is aligned for that.
;@ passes: spell-out-copies
;@ pipeline: release

declare void @use(ptr)

; CHECK-LABEL: define {{.*}}@fill(
; CHECK: alloca [23 x i8], align 16
; CHECK: store i32 117901063, ptr {{.*}}, align 16
; CHECK-COUNT-4: store i32 117901063
; CHECK: store i16 1799
; CHECK: store i8 7
; CHECK-NOT: memset
define void @fill() {
  %slot = alloca [23 x i8], align 1
  call void @llvm.memset.p0.i64(ptr align 1 %slot, i8 7, i64 23, i1 false)
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: define {{.*}}@from_halves(
; CHECK-COUNT-8: load i16, ptr {{.*}}, align 2
; CHECK: store i16 {{.*}}, align 16
; CHECK-NOT: memcpy
define void @from_halves(ptr %source) {
  %slot = alloca [40 x i8], align 2
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %slot, ptr align 2 %source, i64 40, i1 false)
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: define {{.*}}@long(
; CHECK: store i32 0
; CHECK-NEXT: memset.p0.i64(ptr align 16 %slot, i8 0, i64 1200,
define void @long() {
  %slot = alloca [1204 x i8], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 0, i64 1204, i1 false)
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: define {{.*}}@volatile(
; CHECK: memset.p0.i64(ptr align 1 %slot, i8 0, i64 23, i1 true)
define void @volatile() {
  %slot = alloca [23 x i8], align 1
  call void @llvm.memset.p0.i64(ptr align 1 %slot, i8 0, i64 23, i1 true)
  ret void
}

; A function has room for only so many words, and those in a loop come first.
; CHECK-LABEL: define {{.*}}@many(
; CHECK: memset.p0.i64(ptr align 16 %slot, i8 1, i64 512,
; CHECK-NOT: memset.p0
; CHECK: ret void
define void @many(i1 %again) {
entry:
  %slot = alloca [512 x i8], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 1, i64 512, i1 false)
  br label %loop
loop:
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 2, i64 512, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 3, i64 512, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 4, i64 512, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %slot, i8 5, i64 512, i1 false)
  br i1 %again, label %loop, label %end
end:
  ret void
}
