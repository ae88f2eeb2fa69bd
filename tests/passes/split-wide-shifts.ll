; A variable shift of more than 64 bits becomes shifts of halves, by counts below 64.
;@ passes: split-wide-shifts
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@left(
; CHECK-NOT: {{(shl|lshr|ashr) i(96|128) [^,]*, %}}
; CHECK: icmp ugt i32 %{{[0-9]+}}, 63
; CHECK-NEXT: and i32 %{{[0-9]+}}, 63
; CHECK: shl i64
; CHECK: select i1 %{{[0-9]+}}, i64 0,
; CHECK-NOT: {{(shl|lshr|ashr) i(96|128) [^,]*, %}}
define i128 @left(i128 %x, i128 %n) {
  %result = shl i128 %x, %n
  ret i128 %result
}

; CHECK-LABEL: define {{.*}}@keeps_the_sign(
; CHECK-NEXT: sext i96 %x to i128
; CHECK-NOT: {{(shl|lshr|ashr) i(96|128) [^,]*, %}}
; CHECK: ashr i64 %{{[0-9]+}}, 63
; CHECK-NOT: {{(shl|lshr|ashr) i(96|128) [^,]*, %}}
; CHECK: trunc i128 %{{[0-9]+}} to i96
define i96 @keeps_the_sign(i96 %x, i96 %n) {
  %result = ashr i96 %x, %n
  ret i96 %result
}

; CHECK-LABEL: define {{.*}}@fills_with_zeros(
; CHECK-NEXT: zext i96 %x to i128
; CHECK-NOT: ashr
; CHECK: select i1 %{{[0-9]+}}, i64 0,
define i96 @fills_with_zeros(i96 %x, i96 %n) {
  %result = lshr i96 %x, %n
  ret i96 %result
}

; CHECK-LABEL: define {{.*}}@by_a_constant(
; CHECK-NEXT: %result = shl i128 %x, 70
define i128 @by_a_constant(i128 %x) {
  %result = shl i128 %x, 70
  ret i128 %result
}

; CHECK-LABEL: define {{.*}}@of_64_bits(
; CHECK-NEXT: %result = shl i64 %x, %n
define i64 @of_64_bits(i64 %x, i64 %n) {
  %result = shl i64 %x, %n
  ret i64 %result
}
