; An arm with a root has an effect, so that libnvvm leaves it behind its branch.
;@ passes: keep-guards
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@root(
; CHECK: %value = call float @llvm.sqrt.f32
; CHECK-NEXT: asm sideeffect ""
define float @root(float %x) {
entry:
  %test = fcmp ogt float %x, 0.0
  br i1 %test, label %arm, label %end
arm:
  %value = call float @llvm.sqrt.f32(float %x)
  br label %end
end:
  %result = phi float [ %value, %arm ], [ 1.0, %entry ]
  ret float %result
}

; CHECK-LABEL: define {{.*}}@product(
; CHECK-NOT: asm
define float @product(float %x) {
entry:
  %test = fcmp ogt float %x, 0.0
  br i1 %test, label %arm, label %end
arm:
  %value = fmul float %x, %x
  br label %end
end:
  %result = phi float [ %value, %arm ], [ 1.0, %entry ]
  ret float %result
}
