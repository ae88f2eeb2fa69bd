; The target of a call through a pointer gets a use that ptxas sees.
;@ passes: keep-call-targets
;@ pipeline: release

declare void @direct(ptr)

; CHECK-LABEL: define {{.*}}@calls(
; CHECK-NEXT: call void @direct(ptr %target)
; CHECK-NEXT: [[SAME:%.*]] = call ptr asm sideeffect "max.u64 $0, $1, 1;", "=l,l"(ptr %target)
; CHECK-NEXT: call void [[SAME]](ptr %target)
define void @calls(ptr %target) {
  call void @direct(ptr %target)
  call void %target(ptr %target)
  ret void
}
