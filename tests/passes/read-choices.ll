; Loads through a choice between a slot and other memory go to each side, unless something may write in between.
;@ passes: read-choices
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@or_default(
; CHECK-NOT: alloca
; CHECK: phi i32 {{.*}}[ 35,
define i32 @or_default(ptr %items, i64 %i, i64 %len) {
start:
  %default = alloca [8 x i8], align 8
  store i64 30064771077, ptr %default
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %index, label %join
index:
  %item = getelementptr i64, ptr %items, i64 %i
  br label %join
join:
  %chosen = phi ptr [ %item, %index ], [ %default, %start ]
  %low = load i32, ptr %chosen
  %field = getelementptr i8, ptr %chosen, i64 4
  %high = load i32, ptr %field
  %product = mul i32 %low, %high
  ret i32 %product
}

; CHECK-LABEL: define {{.*}}@written_first(
; CHECK: %chosen = phi ptr
; CHECK: store i32 1, ptr %other
; CHECK: load i32, ptr %chosen
define i32 @written_first(ptr %item, i1 %fits, ptr %other) {
start:
  %default = alloca [4 x i8], align 4
  store i32 7, ptr %default
  br i1 %fits, label %index, label %join
index:
  br label %join
join:
  %chosen = phi ptr [ %item, %index ], [ %default, %start ]
  store i32 1, ptr %other
  %value = load i32, ptr %chosen
  ret i32 %value
}

; CHECK-LABEL: define {{.*}}@read_later(
; CHECK: later:
; CHECK-NEXT: load i32, ptr %chosen
define i32 @read_later(ptr %item, i1 %fits, i1 %is_valid) {
start:
  %default = alloca [4 x i8], align 4
  store i32 7, ptr %default
  br i1 %fits, label %index, label %join
index:
  br label %join
join:
  %chosen = phi ptr [ %item, %index ], [ %default, %start ]
  br i1 %is_valid, label %later, label %none
later:
  %value = load i32, ptr %chosen
  ret i32 %value
none:
  ret i32 0
}
