; A test of a number that selects have picked asks their conditions.
;@ passes: test-variants
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@picked(
; CHECK: [[INNER:%[0-9]+]] = select i1 %colon, i1 true, i1 false
; CHECK: [[OUTER:%[0-9]+]] = select i1 %open, i1 false, i1 [[INNER]]
; CHECK: ret i1 [[OUTER]]
define i1 @picked(i1 %open, i1 %colon) {
  %other = select i1 %colon, i32 2, i32 3
  %token = select i1 %open, i32 0, i32 %other
  %test = icmp eq i32 %token, 2
  ret i1 %test
}

; CHECK-LABEL: define {{.*}}@computed(
; CHECK: ret i1 %test
define i1 @computed(i1 %open, i32 %other) {
  %token = select i1 %open, i32 0, i32 %other
  %test = icmp eq i32 %token, 2
  ret i1 %test
}
