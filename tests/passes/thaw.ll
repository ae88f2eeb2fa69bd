; A freeze goes where only flags could make poison, and one of a pair becomes one for each part.
;@ passes: thaw
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@flags(
; CHECK-NEXT: %i = add i64 %first, 3
; CHECK-NEXT: urem i64 %i, %n
define i64 @flags(i64 noundef %first, i64 %n) {
  %i = add nuw i64 %first, 3
  %frozen = freeze i64 %i
  %rest = urem i64 %frozen, %n
  ret i64 %rest
}

; CHECK-LABEL: define {{.*}}@may_be_undefined(
; CHECK-NEXT: add nuw i64
; CHECK-NEXT: freeze i64
define i64 @may_be_undefined(i64 %first) {
  %i = add nuw i64 %first, 3
  %frozen = freeze i64 %i
  ret i64 %frozen
}

; CHECK-LABEL: define {{.*}}@may_shift_too_far(
; CHECK: freeze i64
define i64 @may_shift_too_far(i64 noundef %word, i64 noundef %count) {
  %shifted = shl i64 %word, %count
  %frozen = freeze i64 %shifted
  ret i64 %frozen
}

; Two uses of a part must see one value.
; CHECK-LABEL: define {{.*}}@pair(
; CHECK-NEXT: %[[PART:[0-9]+]] = extractvalue { i1, i64 } %option, 1
; CHECK-NEXT: %[[FROZEN:[0-9]+]] = freeze i64 %[[PART]]
; CHECK-NEXT: sub i64 %[[FROZEN]], %[[FROZEN]]
define i64 @pair({ i1, i64 } %option) {
  %frozen = freeze { i1, i64 } %option
  %once = extractvalue { i1, i64 } %frozen, 1
  %again = extractvalue { i1, i64 } %frozen, 1
  %zero = sub i64 %once, %again
  ret i64 %zero
}
