; The vote on which lanes remain is a constant where a declared block has whole warps, and they leave only as a whole.
;@ passes: whole-warps
;@ pipeline: release

declare i32 @nvvm.read.ptx.sreg.tid.x() memory(none)
declare i32 @nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) convergent
declare void @nvvm.exit() noreturn

; CHECK-LABEL: define {{.*}}@warps_leave(
; CHECK-NOT: rust_present
; CHECK: shfl.sync.bfly.i32(i32 -1, i32 %n, i32 4, i32 31)
define ptx_kernel void @warps_leave(ptr %out, i32 %n) "reqntidx"="64" {
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %warp = lshr i32 %x, 5
  %stays = icmp ult i32 %warp, %n
  br i1 %stays, label %next, label %end
next:
  %present = call i32 asm sideeffect "%rust_present", "=r"() convergent
  %lane = call i32 asm "rust_partner", "=r,r,r,r"(i32 %x, i32 %present, i32 4) memory(none) nounwind willreturn
  %other = call i32 @nvvm.shfl.sync.idx.i32(i32 -1, i32 %n, i32 %lane, i32 31)
  store i32 %other, ptr %out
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
