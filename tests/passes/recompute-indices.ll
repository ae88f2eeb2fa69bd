; Many indices that a loop has no use for are computed again behind it.
;@ passes: recompute-indices
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@many(
; CHECK: done:
; CHECK-NEXT: %[[SAME:[0-9]+]] = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 %stride)
; CHECK-NEXT: mul i32 %[[SAME]], 3
define void @many(ptr %out, i32 %stride) {
entry:
  %at0 = mul i32 %stride, 3
  store volatile i32 %at0, ptr %out
  %at1 = mul i32 %stride, 4
  store volatile i32 %at1, ptr %out
  %at2 = mul i32 %stride, 5
  store volatile i32 %at2, ptr %out
  %at3 = mul i32 %stride, 6
  store volatile i32 %at3, ptr %out
  %at4 = mul i32 %stride, 7
  store volatile i32 %at4, ptr %out
  %at5 = mul i32 %stride, 8
  store volatile i32 %at5, ptr %out
  %at6 = mul i32 %stride, 9
  store volatile i32 %at6, ptr %out
  %at7 = mul i32 %stride, 10
  store volatile i32 %at7, ptr %out
  %at8 = mul i32 %stride, 11
  store volatile i32 %at8, ptr %out
  br label %loop
loop:
  %more = load volatile i1, ptr %out
  br i1 %more, label %loop, label %done
done:
  store volatile i32 %at0, ptr %out
  store volatile i32 %at1, ptr %out
  store volatile i32 %at2, ptr %out
  store volatile i32 %at3, ptr %out
  store volatile i32 %at4, ptr %out
  store volatile i32 %at5, ptr %out
  store volatile i32 %at6, ptr %out
  store volatile i32 %at7, ptr %out
  store volatile i32 %at8, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@few(
; CHECK: done:
; CHECK-NEXT: store volatile i32 %at0
define void @few(ptr %out, i32 %stride) {
entry:
  %at0 = mul i32 %stride, 3
  store volatile i32 %at0, ptr %out
  %at1 = mul i32 %stride, 4
  store volatile i32 %at1, ptr %out
  br label %loop
loop:
  %more = load volatile i1, ptr %out
  br i1 %more, label %loop, label %done
done:
  store volatile i32 %at0, ptr %out
  store volatile i32 %at1, ptr %out
  ret void
}
