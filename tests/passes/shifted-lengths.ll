; The difference of two shifts by one count is one shift.
;@ passes: shifted-lengths
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@level(
; CHECK: ret i64 %size
define i64 @level(i64 %level) {
  %size = shl i64 1, %level
  %end = shl i64 2, %level
  %length = sub nuw i64 %end, %size
  ret i64 %length
}

; CHECK-LABEL: define {{.*}}@three_quarters(
; CHECK: [[LENGTH:%.*]] = shl i64 3, %level
; CHECK: ret i64 [[LENGTH]]
define i64 @three_quarters(i64 %level) {
  %size = shl i64 1, %level
  %end = shl i64 4, %level
  %length = sub i64 %end, %size
  ret i64 %length
}

; CHECK-LABEL: define {{.*}}@other_count(
; CHECK: ret i64 %length
define i64 @other_count(i64 %level, i64 %other) {
  %size = shl i64 1, %level
  %end = shl i64 2, %other
  %length = sub i64 %end, %size
  ret i64 %length
}
