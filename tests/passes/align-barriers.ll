; A kernel's barriers become aligned if all threads reach every one of them together.
;@ passes: align-barriers
;@ pipeline: release

declare i32 @nvvm.read.ptx.sreg.tid.x()
declare i32 @nvvm.read.ptx.sreg.ctaid.x()
declare void @nvvm.barrier.sync(i32) convergent
declare void @may_wait() convergent

define void @panic() convergent noreturn {
  call void asm sideeffect "trap;", ""() convergent
  unreachable
}

define void @wait() convergent {
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

define void @wait_and_exit() convergent noreturn {
  call void @wait()
  call void asm sideeffect "exit;", ""() convergent
  unreachable
}

; CHECK-LABEL: define {{.*}}@follows_a_join(
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: ret void
define ptx_kernel void @follows_a_join(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@follows_a_check(
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: ret void
define ptx_kernel void @follows_a_check(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @panic()
  unreachable
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_the_block(
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: ret void
define ptx_kernel void @depends_on_the_block(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.ctaid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_a_parameter(
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: ret void
define ptx_kernel void @depends_on_a_parameter(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = add i32 %parameter, 1
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_fixed_memory(
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: ret void
define ptx_kernel void @depends_on_fixed_memory(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = load i32, ptr %fixed
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_the_thread(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @depends_on_the_thread(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_written_memory(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @depends_on_written_memory(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = load i32, ptr %written
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_an_atomic(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @depends_on_an_atomic(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = atomicrmw add ptr %written, i32 1 monotonic
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@follows_a_return(
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
define ptx_kernel void @follows_a_return(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  ret void
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@has_another_number(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @has_another_number(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  br label %join
join:
  call void @nvvm.barrier.sync(i32 1)
  ret void
}

; CHECK-LABEL: define {{.*}}@is_no_kernel(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define void @is_no_kernel(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = add i32 %parameter, 1
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@meets_a_call(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @meets_a_call(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @may_wait()
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@meets_assembly(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @meets_assembly(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void asm sideeffect "barrier.sync 0;", ""() convergent
  br label %join
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@meets_a_call_that_never_returns(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @meets_a_call_that_never_returns(i32 %parameter, ptr noalias readonly %fixed, ptr %written) {
entry:
  %value = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp eq i32 %value, 0
  br i1 %test, label %then, label %join
then:
  call void @wait_and_exit()
  unreachable
join:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@loops_together(
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK-NOT: @nvvm.barrier.sync
; CHECK: ret void
define ptx_kernel void @loops_together() {
entry:
  %end = call i32 @nvvm.read.ptx.sreg.ctaid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @nvvm.barrier.sync(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %after
after:
  %test = icmp eq i32 %i, 3
  br i1 %test, label %then, label %done
then:
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@loops_apart(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @loops_apart() {
entry:
  %end = call i32 @nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @nvvm.barrier.sync(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %after
after:
  %test = icmp eq i32 %i, 3
  br i1 %test, label %then, label %done
then:
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@depends_on_a_count_of_trips(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: ret void
define ptx_kernel void @depends_on_a_count_of_trips() {
entry:
  %end = call i32 @nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %after
after:
  %test = icmp eq i32 %i, 3
  br i1 %test, label %then, label %done
then:
  call void @nvvm.barrier.sync(i32 0)
  br label %done
done:
  ret void
}

; ptxas would make the lock's holder wait for its warp before it lets go.
; CHECK-LABEL: define {{.*}}@takes_a_lock(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(i32 0)
; CHECK: ret void
define ptx_kernel void @takes_a_lock(ptr %lock) {
entry:
  br label %loop
loop:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %is_taken = icmp ne i32 %old, 0
  br i1 %is_taken, label %loop, label %done
done:
  store atomic i32 0, ptr %lock release, align 4
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@polls(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(i32 0)
; CHECK: ret void
define ptx_kernel void @polls(ptr %lock) {
entry:
  br label %loop
loop:
  %old = load volatile i32, ptr %lock
  %is_taken = icmp ne i32 %old, 0
  br i1 %is_taken, label %loop, label %done
done:
  store atomic i32 0, ptr %lock release, align 4
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@polls_in_assembly(
; CHECK-NOT: @nvvm.barrier.n
; CHECK: call void @nvvm.barrier.sync(i32 0)
; CHECK: ret void
define ptx_kernel void @polls_in_assembly(ptr %lock) {
entry:
  br label %loop
loop:
  %old = call i32 asm sideeffect "ld.acquire.gpu.u32 $0, [$1];", "=r,l"(ptr %lock)
  %is_taken = icmp ne i32 %old, 0
  br i1 %is_taken, label %loop, label %done
done:
  store atomic i32 0, ptr %lock release, align 4
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@only_counts(
; CHECK: call void @nvvm.barrier.n(i32 0)
; CHECK: ret void
define ptx_kernel void @only_counts(ptr %lock) {
entry:
  br label %loop
loop:
  %count = atomicrmw add ptr %lock, i32 1 monotonic
  %old = call i32 @nvvm.read.ptx.sreg.ctaid.x()
  %is_taken = icmp ne i32 %old, 0
  br i1 %is_taken, label %loop, label %done
done:
  store atomic i32 0, ptr %lock release, align 4
  call void @nvvm.barrier.sync(i32 0)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: define {{.*}}@polls_by_copy(
; CHECK: call void @nvvm.barrier.sync(i32 0)
; CHECK: ret void
define ptx_kernel void @polls_by_copy(ptr %lock, ptr %copy) {
entry:
  br label %loop
loop:
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %lock, i64 128, i1 true)
  %is_taken = load i1, ptr %copy
  br i1 %is_taken, label %loop, label %done
done:
  call void @nvvm.barrier.sync(i32 0)
  ret void
}
