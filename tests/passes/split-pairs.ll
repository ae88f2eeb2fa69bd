; Each part of a pair gets its own phi or select.
;@ passes: split-pairs
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@joined(
; CHECK: phi i32 [ 0, %entry ], [ 0, %entry ], [ %{{[0-9]+}}, %found ]
; CHECK: phi float
; CHECK-NOT: phi
; CHECK: ret
define { i32, float } @joined(i32 %key, float %x) {
entry:
  switch i32 %key, label %found [ i32 1, label %done
                                  i32 2, label %done ]
found:
  %some = insertvalue { i32, float } { i32 1, float poison }, float %x, 1
  br label %done
done:
  %result = phi { i32, float } [ { i32 0, float undef }, %entry ], [ { i32 0, float undef }, %entry ], [ %some, %found ]
  ret { i32, float } %result
}

; CHECK-LABEL: define {{.*}}@chosen(
; CHECK: select i1 %test, i8
; CHECK: select i1 %test, ptr
define { i8, ptr } @chosen(i1 %test, { i8, ptr } %a, { i8, ptr } %b) {
  %result = select i1 %test, { i8, ptr } %a, { i8, ptr } %b
  ret { i8, ptr } %result
}
