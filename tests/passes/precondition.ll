; A kernel gets a second body without the checks that one condition on the launch decides, and with 32-bit indices.
;@ passes: precondition
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @barrier() convergent
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

; The barrier is in both bodies, and the check only in the second.
; CHECK-LABEL: define {{.*}}@tiles(
; CHECK: call {{.*}}@rust.precondition(
; CHECK-DAG: phi i32
; CHECK-DAG: phi i64
; CHECK-DAG: icmp ult i64 {{.*}}, %len
define ptx_kernel void @tiles(ptr %out, i64 %len, i64 %n) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %lane = zext i32 %tid to i64
  %none = icmp eq i64 %n, 0
  br i1 %none, label %done, label %loop
loop:
  %tile = phi i64 [ 0, %entry ], [ %next, %body ]
  %start = mul i64 %tile, 64
  %i = add i64 %start, %lane
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  %at = getelementptr i32, ptr %out, i64 %i
  store i32 1, ptr %at
  call void @barrier()
  %next = add i64 %tile, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; Nothing is gained where there is neither an index nor a check.
; CHECK-LABEL: define {{.*}}@hashes(
; CHECK-NOT: @rust.precondition
; CHECK: mul i64 %seed
; CHECK-NOT: @rust.precondition
define ptx_kernel void @hashes(ptr %out, i64 %seed) {
  %hash = mul i64 %seed, 6364136223846793005
  store i64 %hash, ptr %out, align 8
  ret void
}

; A label of the user's may stand only once.
; CHECK-LABEL: define {{.*}}@has_label(
; CHECK-NOT: @rust.precondition
; CHECK: asm sideeffect
; CHECK-NOT: asm sideeffect
define ptx_kernel void @has_label(ptr %out, i64 %len) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %tid to i64
  call void asm sideeffect "here:", ""()
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %done, label %fail
done:
  store i32 1, ptr %out
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; The arguments of a function may differ between threads.
; CHECK-LABEL: define {{.*}}@is_no_kernel(
; CHECK-NOT: call {{.*}}@rust.precondition
; CHECK: ret void
define void @is_no_kernel(ptr %out, i64 %len, i64 %i) {
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %done, label %fail
done:
  store i32 1, ptr %out
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}
