; Declarations that nothing uses go, since libnvvm may not know them.
;@ passes: drop-declarations
;@ pipeline: release

; CHECK-NOT: @unused(
; CHECK: declare void @called()
; CHECK: declare void @in_a_table()
; CHECK-NOT: @llvm.assume(
@table = global ptr @in_a_table

declare void @unused()
declare void @called()
declare void @in_a_table()
declare void @llvm.assume(i1)

; A definition stays, used or not.
; CHECK-LABEL: define {{.*}}@defined(
define internal void @defined() {
  call void @called()
  ret void
}
