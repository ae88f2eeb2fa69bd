; libnvvm emits nothing for `unreachable`, so a trap keeps the block from falling into the next.
;@ passes: trap-after-noreturn
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @llvm.trap()
declare void @nvvm.exit()

; CHECK-LABEL: define {{.*}}@panics(
; CHECK-NEXT: call void @panic(
; CHECK-NEXT: call void @llvm.trap()
; CHECK-NEXT: unreachable
define void @panics() {
  call void @panic(i64 0)
  unreachable
}

; CHECK-LABEL: define {{.*}}@traps(
; CHECK-NEXT: call void @llvm.trap()
; CHECK-NEXT: unreachable
define void @traps() {
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: define {{.*}}@exits(
; CHECK-NEXT: call void @nvvm.exit()
; CHECK-NEXT: unreachable
define void @exits() {
  call void @nvvm.exit()
  unreachable
}

; An empty block only tells the optimiser that a path is not taken.
; CHECK-LABEL: define {{.*}}@is_empty(
; CHECK-NEXT: unreachable
define void @is_empty() {
  unreachable
}
