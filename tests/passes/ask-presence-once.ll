; The vote on which lanes remain is shared where no lane can leave between.
;@ passes: ask-presence-once
;@ pipeline: release

declare void @panic() noreturn
declare void @nvvm.exit()
declare void @unknown() convergent

; CHECK-LABEL: define {{.*}}@across_a_check(
; CHECK: %a = call i32 asm
; CHECK-NOT: asm
; CHECK: store i32 %a
define ptx_kernel void @across_a_check(ptr %out, i1 %passes) {
  %a = call i32 asm sideeffect "%rust_present", "=r"() convergent
  br i1 %passes, label %next, label %fail
next:
  %b = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %b, ptr %out
  ret void
fail:
  call void @panic()
  unreachable
}

; CHECK-LABEL: define {{.*}}@across_a_return(
; CHECK: store i32 %b
define ptx_kernel void @across_a_return(ptr %out, i1 %stays) {
  %a = call i32 asm sideeffect "%rust_present", "=r"() convergent
  br i1 %stays, label %next, label %end
next:
  %b = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %b, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@across_a_call(
; CHECK: store i32 %b
define ptx_kernel void @across_a_call(ptr %out) {
  %a = call i32 asm sideeffect "%rust_present", "=r"() convergent
  call void @unknown()
  %b = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %b, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@across_an_exit(
; CHECK: store i32 %b
define ptx_kernel void @across_an_exit(ptr %out) {
  %a = call i32 asm sideeffect "%rust_present", "=r"() convergent
  call void @nvvm.exit()
  %b = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %b, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@an_unknown_block(
; CHECK: store i32 0
define ptx_kernel void @an_unknown_block(ptr %out) {
  %whole = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  store i32 %whole, ptr %out
  ret void
}
