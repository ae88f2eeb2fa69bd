; The number of a warp, and a row, come from the first lane where loops depend on them.
;@ passes: broadcast-warps
;@ pipeline: release

declare i32 @nvvm.read.ptx.sreg.tid.x() memory(none) nounwind willreturn
declare i32 @nvvm.read.ptx.sreg.tid.y() memory(none) nounwind willreturn

; The lane still comes from the thread's own x.
; CHECK-LABEL: define {{.*}}@by_warp(
; CHECK: %[[FIRST:[0-9]+]] = call i32 @nvvm.shfl.sync.idx.i32(i32 -1, i32 %[[X:[0-9a-z]+]], i32 0, i32 31)
; CHECK: %[[START:[0-9]+]] = and i32 %[[FIRST]], 992
; CHECK: %[[SUM:[0-9]+]] = add i32 %[[START]], 64
; CHECK: %[[WARP:[0-9]+]] = lshr i32 %[[SUM]], 5
; CHECK: %lane = and i32 %[[X]], 31
; CHECK: icmp ult i32 %next, %[[WARP]]
define ptx_kernel void @by_warp(ptr %out) "reqntidx"="64" {
entry:
  %x = call i32 @nvvm.read.ptx.sreg.tid.x()
  %sum = add i32 %x, 64
  %warp = lshr i32 %sum, 5
  %lane = and i32 %x, 31
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %lane, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %warp
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@by_row(
; CHECK: %[[Y:[0-9]+]] = call i32 @nvvm.read.ptx.sreg.tid.y()
; CHECK: @nvvm.shfl.sync.idx.i32(i32 -1, i32 %[[Y]], i32 0, i32 31)
define ptx_kernel void @by_row(ptr %out) "reqntidx"="32" "reqntidy"="4" {
entry:
  %y = call i32 @nvvm.read.ptx.sreg.tid.y()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %y
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A warp spans two rows.
; CHECK-LABEL: define {{.*}}@narrow_rows(
; CHECK-NOT: shfl
; CHECK: ret void
define ptx_kernel void @narrow_rows(ptr %out) "reqntidx"="16" "reqntidy"="64" {
entry:
  %index = call i32 @nvvm.read.ptx.sreg.tid.y()
  %sum = add i32 %index, 0
  %end = lshr i32 %sum, 5
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The last warp may lack lanes.
; CHECK-LABEL: define {{.*}}@any_block(
; CHECK-NOT: shfl
; CHECK: ret void
define ptx_kernel void @any_block(ptr %out) {
entry:
  %index = call i32 @nvvm.read.ptx.sreg.tid.x()
  %sum = add i32 %index, 64
  %end = lshr i32 %sum, 5
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The lanes disagree.
; CHECK-LABEL: define {{.*}}@half_a_warp_on(
; CHECK-NOT: shfl
; CHECK: ret void
define ptx_kernel void @half_a_warp_on(ptr %out) "reqntidx"="64" {
entry:
  %index = call i32 @nvvm.read.ptx.sreg.tid.x()
  %sum = add i32 %index, 16
  %end = lshr i32 %sum, 5
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
