; A sum that is below a length has not wrapped.
;@ passes: signed-offsets
;@ pipeline: release

; Both have 63 bits.
; CHECK-LABEL: define {{.*}}@implied(
; CHECK: %both = and i1 %inside, true
define i1 @implied(i64 %a, i64 %b, i64 %offset) {
  %start = lshr i64 %a, 1
  %length = lshr i64 %b, 1
  %sum = add i64 %offset, %start
  %negative = icmp slt i64 %offset, 0
  %carry = icmp uge i64 %sum, %start
  %exact = xor i1 %negative, %carry
  %inside = icmp ult i64 %sum, %length
  %both = and i1 %inside, %exact
  ret i1 %both
}

; This sum can wrap upwards.
; CHECK-LABEL: define {{.*}}@any_start(
; CHECK: %both = and i1 %inside, %exact
define i1 @any_start(i64 %a, i64 %b, i64 %offset) {
  %start = lshr i64 %a, 0
  %length = lshr i64 %b, 1
  %sum = add i64 %offset, %start
  %negative = icmp slt i64 %offset, 0
  %carry = icmp uge i64 %sum, %start
  %exact = xor i1 %negative, %carry
  %inside = icmp ult i64 %sum, %length
  %both = and i1 %inside, %exact
  ret i1 %both
}

; A sum that has wrapped can be below this length.
; CHECK-LABEL: define {{.*}}@any_length(
; CHECK: %both = and i1 %inside, %exact
define i1 @any_length(i64 %a, i64 %b, i64 %offset) {
  %start = lshr i64 %a, 1
  %length = lshr i64 %b, 0
  %sum = add i64 %offset, %start
  %negative = icmp slt i64 %offset, 0
  %carry = icmp uge i64 %sum, %start
  %exact = xor i1 %negative, %carry
  %inside = icmp ult i64 %sum, %length
  %both = and i1 %inside, %exact
  ret i1 %both
}

; This asks that it has wrapped.
; CHECK-LABEL: define {{.*}}@opposite(
; CHECK: %both = and i1 %inside, %exact
define i1 @opposite(i64 %a, i64 %b, i64 %offset) {
  %start = lshr i64 %a, 1
  %length = lshr i64 %b, 1
  %sum = add i64 %offset, %start
  %negative = icmp slt i64 %offset, 0
  %carry = icmp ult i64 %sum, %start
  %exact = xor i1 %negative, %carry
  %inside = icmp ult i64 %sum, %length
  %both = and i1 %inside, %exact
  ret i1 %both
}

; Nothing says that the sum is below the length.
; CHECK-LABEL: define {{.*}}@either(
; CHECK: %both = or i1 %inside, %exact
define i1 @either(i64 %a, i64 %b, i64 %offset) {
  %start = lshr i64 %a, 1
  %length = lshr i64 %b, 1
  %sum = add i64 %offset, %start
  %negative = icmp slt i64 %offset, 0
  %carry = icmp uge i64 %sum, %start
  %exact = xor i1 %negative, %carry
  %inside = icmp ult i64 %sum, %length
  %both = or i1 %inside, %exact
  ret i1 %both
}
