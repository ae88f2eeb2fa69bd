; Wide products that only one side of a select needs go behind a branch.
;@ passes: branch-around-work
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@long_side(
; CHECK: %shared = mul i128
; CHECK: br i1 %{{[0-9]+}}, label %[[REST:[0-9]+]], label %[[ARM:[0-9]+]]
; CHECK: [[ARM]]:
; CHECK-COUNT-4: mul i128
; CHECK: [[REST]]:
; CHECK-NEXT: phi i128 [ %{{.*}}, %[[ARM]] ], [ %shared, %entry ]
define i128 @long_side(i128 %x, i1 %keeps) {
entry:
  %shared = mul i128 %x, %x
  %a = mul i128 %shared, %x
  %b = mul i128 %a, %a
  %c = mul i128 %b, %a
  %d = mul i128 %c, %x
  %result = select i1 %keeps, i128 %shared, i128 %d
  ret i128 %result
}

; CHECK-LABEL: define {{.*}}@needed_anyway(
; CHECK: select i1 %keeps
define i128 @needed_anyway(i128 %x, i1 %keeps, ptr %out) {
  %a = mul i128 %x, %x
  %b = mul i128 %a, %a
  %c = mul i128 %b, %a
  %d = mul i128 %c, %x
  store i128 %c, ptr %out
  %result = select i1 %keeps, i128 %x, i128 %d
  ret i128 %result
}
