; The vote on which lanes remain is a constant where a declared block has whole warps, and they leave only as a whole.
;@ passes: whole-warps
;@ pipeline: release

declare i32 @nvvm.read.ptx.sreg.tid.x() memory(none)
declare i32 @nvvm.read.ptx.sreg.tid.y()
declare void @nvvm.exit() noreturn

; CHECK-LABEL: define {{.*}}@warps_leave(
; CHECK-NOT: rust_present
; CHECK: store i32 -1, ptr %out
define ptx_kernel void @warps_leave(ptr %out, i32 %n) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %warp = lshr i32 %x, 5
  %stays = icmp ult i32 %warp, %n
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %present, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@half_warps_leave(
; CHECK: rust_present
define ptx_kernel void @half_warps_leave(ptr %out, i32 %n) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %half = lshr i32 %x, 4
  %stays = icmp ult i32 %half, %n
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %present, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@a_term_differs(
; CHECK: rust_present
define ptx_kernel void @a_term_differs(ptr %out) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %term = shl i32 %x, 5
  %sum = add i32 %x, %term
  %stays = icmp ult i32 %sum, 64
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %present, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@a_lane_exits(
; CHECK: rust_present
define ptx_kernel void @a_lane_exits(ptr %out) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %leaves = icmp eq i32 %x, 3
  br i1 %leaves, label %leave, label %next
leave:
  call void @nvvm.exit()
  unreachable
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %present, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@a_partial_warp(
; CHECK: rust_present
define ptx_kernel void @a_partial_warp(ptr %out) "reqntidx"="48" {
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  store i32 %present, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@all_threads_ask(
; CHECK: store i32 1, ptr %out
; CHECK: %late = call i32 asm
define ptx_kernel void @all_threads_ask(ptr %out) "reqntidx"="16" "reqntidy"="4" {
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  %early = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  store volatile i32 %present, ptr %out
  store i32 %early, ptr %out
  %y = call i32 @nvvm.read.ptx.sreg.tid.y()
  %stays = icmp ult i32 %y, 2
  br i1 %stays, label %next, label %end
next:
  %late = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  store volatile i32 %late, ptr %out
  br label %end
end:
  ret void
}

; A branch on the result of a collective parts no threads of its group.
; CHECK-LABEL: define {{.*}}@a_warp_agrees(
; CHECK-NOT: rust_present
; CHECK: rust_whole_block
define ptx_kernel void @a_warp_agrees(ptr %out) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %total = call i32 asm sideeffect "rust_same_in_warp", "=r,r"(i32 %x) convergent
  %stays = icmp ne i32 %total, 0
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  %block = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  store i32 %present, ptr %out
  store volatile i32 %block, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@a_block_agrees(
; CHECK-NOT: {{rust_present|rust_whole_block}}
; CHECK: store volatile i32 1,
define ptx_kernel void @a_block_agrees(ptr %out) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %total = call i32 asm sideeffect "rust_same_in_block", "=r,r"(i32 %x) convergent
  %stays = icmp ne i32 %total, 0
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  %block = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  store i32 %present, ptr %out
  store volatile i32 %block, ptr %out
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@none_agree(
; CHECK: rust_present
define ptx_kernel void @none_agree(ptr %out) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %total = call i32 asm sideeffect "other", "=r,r"(i32 %x) convergent
  %stays = icmp ne i32 %total, 0
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  %block = call i32 asm sideeffect "rust_whole_block", "=r"() convergent
  store i32 %present, ptr %out
  store volatile i32 %block, ptr %out
  br label %end
end:
  ret void
}
