; libnvvm's older compiler deletes a loop without effects, and a call of a function that holds one.
;@ passes: keep-endless-loops
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@spins(
; CHECK: entry:
; CHECK-NEXT: br label
; CHECK: loop:
; CHECK-NEXT: call void @llvm.sideeffect()
define ptx_kernel void @spins() {
entry:
  br label %loop
loop:
  br label %loop
}

; The effect stays out of a loop that has an exit.
; CHECK-LABEL: define {{.*}}@may_spin(
; CHECK: entry:
; CHECK-NEXT: call void @llvm.sideeffect()
; CHECK-NOT: sideeffect
; CHECK: ret void
define void @may_spin(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@recurses(
; CHECK-NEXT: call void @recurses()
; CHECK-NEXT: call void @llvm.sideeffect()
define void @recurses() {
  call void @recurses()
  ret void
}

; Nothing calls a kernel.
; CHECK-LABEL: define {{.*}}@kernel(
; CHECK-NOT: sideeffect
; CHECK: ret void
define ptx_kernel void @kernel(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@is_known_to_end(
; CHECK-NOT: sideeffect
; CHECK: ret void
define void @is_known_to_end(i1 %c) willreturn {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@has_no_loop(
; CHECK-NEXT: ret void
define void @has_no_loop() {
  ret void
}
