; LLVM's inliner and optimiser, as we set them up.
;@ passes: llvm-o2
;@ pipeline: release

declare void @barrier() convergent
declare void @first()

define internal void @large() {
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  call void @first()
  ret void
}

define internal void @kept() noinline {
  call void @first()
  ret void
}

; A function that is too large to inline for a CPU is inlined, unless it forbids that.
; CHECK-LABEL: define {{.*}}@inlines(
; CHECK-NOT: @large(
; CHECK: call {{.*}}@kept(
; CHECK-NOT: @large(
define ptx_kernel void @inlines() {
  call void @large()
  call void @large()
  call void @kept()
  ret void
}

; A check that cannot fail goes.
; CHECK-LABEL: define {{.*}}@folds(
; CHECK-NOT: br 
; CHECK: ret i32
define i32 @folds(i32 %x) {
  %low = and i32 %x, 3
  %fits = icmp ult i32 %low, 4
  br i1 %fits, label %ok, label %fail
ok:
  ret i32 %low
fail:
  call void @first()
  unreachable
}

; Nothing is vectorised.
; CHECK-LABEL: define {{.*}}@stays_scalar(
; CHECK-NOT: x float>
; CHECK: ret void
define void @stays_scalar(ptr noalias %p) {
  %a0 = getelementptr float, ptr %p, i64 0
  %x0 = load float, ptr %a0
  %y0 = fmul float %x0, 3.0
  store float %y0, ptr %a0
  %a1 = getelementptr float, ptr %p, i64 1
  %x1 = load float, ptr %a1
  %y1 = fmul float %x1, 3.0
  store float %y1, ptr %a1
  ret void
}

; A barrier between two tests of one condition is not copied.
; CHECK-LABEL: define {{.*}}@keeps_one_barrier(
; CHECK: call void @barrier()
; CHECK-NOT: call void @barrier()
define ptx_kernel void @keeps_one_barrier(i1 %c) {
  br i1 %c, label %before, label %wait
before:
  call void @first()
  br label %wait
wait:
  call void @barrier()
  br i1 %c, label %after, label %done
after:
  call void @first()
  br label %done
done:
  ret void
}

; Nor is the work behind a join, though one arm decides the branch that follows it.
; CHECK-LABEL: define {{.*}}@keeps_a_join(
; CHECK: call void @work(
; CHECK-NOT: {{@work\(|pseudoprobe}}
; CHECK: ret void
define ptx_kernel void @keeps_a_join(i32 %left) {
entry:
  %is_low = icmp ult i32 %left, 8
  br i1 %is_low, label %refill, label %join
refill:
  call void @first()
  br label %join
join:
  %now = phi i32 [ 32, %refill ], [ %left, %entry ]
  call void @work(i32 %now)
  %is_short = icmp ult i32 %now, 16
  br i1 %is_short, label %again, label %done
again:
  call void @first()
  br label %done
done:
  ret void
}
declare void @work(i32)

; The stores of two arms do not become one through a choice of addresses, which would keep a caller's variables on the stack.
; CHECK-LABEL: define {{.*}}@keeps_two_stores(
; CHECK-NOT: phi ptr
; CHECK: ret void
define void @keeps_two_stores(i1 %c, ptr %left, ptr %right, i32 %x) {
  br i1 %c, label %one, label %other
one:
  call void @first()
  store i32 %x, ptr %left
  br label %done
other:
  call void @work(i32 1)
  store i32 %x, ptr %right
  br label %done
done:
  ret void
}
