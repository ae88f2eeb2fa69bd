; libnvvm's older compiler miscounts a loop whose counter moves away from its bound, so the bound is hidden from it.
;@ passes: hide-loop-bounds
;@ pipeline: release
;@ arch: sm_90 sm_100

; CHECK-LABEL: define {{.*}}@moves_away(
; SM90: %[[COPY:[0-9]+]] = call i32 asm "mov.b32 {{.*}}(i32 %bound)
; SM100-NOT: asm
; CHECK: loop:
; SM90: icmp uge i32 %next, %[[COPY]]
define ptx_kernel void @moves_away(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp uge i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Once this is inlined, the loop may be unrolled into another.
; CHECK-LABEL: define {{.*}}@may_be_inlined(
; SM90: %[[COPY:[0-9]+]] = call i32 asm "mov.b32 {{.*}}(i32 %bound)
; SM100-NOT: asm
; CHECK: loop:
define void @may_be_inlined(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A comparison that does more than end the loop.
; CHECK-LABEL: define {{.*}}@also_chooses(
; SM90: %[[COPY:[0-9]+]] = call i32 asm "mov.b32 {{.*}}(i32 %bound)
; SM100-NOT: asm
; CHECK: loop:
define ptx_kernel void @also_chooses(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %bound
  %chosen = select i1 %more, i32 1, i32 2
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@closes_in(
; CHECK-NOT: asm
; CHECK: ret void
define ptx_kernel void @closes_in(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@starts_at_a_constant(
; CHECK-NOT: asm
; CHECK: ret void
define ptx_kernel void @starts_at_a_constant(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp uge i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@has_a_constant_bound(
; CHECK-NOT: asm
; CHECK: ret void
define ptx_kernel void @has_a_constant_bound(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp uge i32 %next, 7
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@tests_equality(
; CHECK-NOT: asm
; CHECK: ret void
define ptx_kernel void @tests_equality(i32 %start, i32 %bound, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@has_no_loop(
; CHECK-NOT: asm
; CHECK: ret void
define ptx_kernel void @has_no_loop(i32 %x, i32 %y) {
  %less = icmp ult i32 %x, %y
  ret void
}
