; A way out ahead of long work leads through the place where the other lanes meet.
;@ passes: arrange-meetings
;@ pipeline: release

declare void @barrier() convergent
declare void @llvm.trap()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: define {{.*}}@leaves_early(
; CHECK: %[[WAY:[0-9]+]] = call i32 asm sideeffect "mov.b32
; CHECK-NEXT: %[[STAYS:[0-9]+]] = icmp eq i32 %[[WAY]], 0
; CHECK-NEXT: br i1 %[[STAYS]], label %place, label %tail
define void @leaves_early(ptr %data, i1 %is_left, i1 %fails) {
entry:
  br i1 %is_left, label %left, label %place
left:
  %word = load i32, ptr %data
  br i1 %fails, label %tail, label %place
place:
  %start = phi i32 [ %word, %left ], [ 0, %entry ]
  br label %work
work:
  %i = phi i32 [ %start, %place ], [ %next, %work ]
  %square = mul i32 %i, %i
  %cube = mul i32 %square, %i
  store volatile i32 %cube, ptr %data
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %work, label %tail
tail:
  %result = phi i32 [ %word, %left ], [ %next, %work ]
  store i32 %result, ptr %data
  ret void
}

; CHECK-LABEL: define {{.*}}@waits_on_the_way(
; CHECK-NOT: asm
; CHECK: br i1 %fails, label %tail, label %place
define void @waits_on_the_way(ptr %data, i1 %is_left, i1 %fails) {
entry:
  br i1 %is_left, label %left, label %place
left:
  %word = load i32, ptr %data
  call void @barrier()
  br i1 %fails, label %tail, label %place
place:
  %start = phi i32 [ %word, %left ], [ 0, %entry ]
  br label %work
work:
  %i = phi i32 [ %start, %place ], [ %next, %work ]
  %square = mul i32 %i, %i
  %cube = mul i32 %square, %i
  store volatile i32 %cube, ptr %data
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %work, label %tail
tail:
  %result = phi i32 [ %word, %left ], [ %next, %work ]
  store i32 %result, ptr %data
  ret void
}

; CHECK-LABEL: define {{.*}}@samples(
; CHECK: outer:
; CHECK-NEXT: %[[LANES:[0-9]+]] = call i32 asm sideeffect "activemask
; CHECK: accepted:
; CHECK-NEXT: call void asm sideeffect "bar.warp.sync $0;", "r"(i32 %[[LANES]])
define void @samples(ptr %data) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %is_rejected = load i1, ptr %data
  store i8 0, ptr %data
  br i1 %is_rejected, label %inner, label %accepted
accepted:
  %more = load i1, ptr %data
  br i1 %more, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@has_two_exits(
; CHECK: accepted:
; CHECK-NEXT: call void asm sideeffect "bar.warp.sync
define void @has_two_exits(ptr %data, ptr %copy, i1 %leaves) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %leaves, label %side, label %again
again:
  %is_rejected = load i1, ptr %data
  br i1 %is_rejected, label %inner, label %accepted
side:
  store i8 0, ptr %data
  br label %accepted
accepted:
  %more = load i1, ptr %data
  br i1 %more, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_trap(
; CHECK: accepted:
; CHECK-NEXT: call void asm sideeffect "bar.warp.sync
define void @may_trap(ptr %data, ptr %copy, i1 %leaves) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %leaves, label %side, label %again
again:
  %is_rejected = load i1, ptr %data
  br i1 %is_rejected, label %inner, label %accepted
side:
  call void @llvm.trap()
  unreachable
accepted:
  %more = load i1, ptr %data
  br i1 %more, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@waits_before_its_end(
; CHECK-NOT: asm
; CHECK: ret void
define void @waits_before_its_end(ptr %data, ptr %copy, i1 %leaves) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %leaves, label %side, label %again
again:
  %is_rejected = load i1, ptr %data
  br i1 %is_rejected, label %inner, label %accepted
side:
  call void @barrier()
  call void @llvm.trap()
  unreachable
accepted:
  %more = load i1, ptr %data
  br i1 %more, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@spins_on_a_copy(
; CHECK-NOT: asm
; CHECK: ret void
define void @spins_on_a_copy(ptr %data, ptr %copy, i1 %leaves) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %copy, i64 128, i1 true)
  br label %again
again:
  %is_rejected = load i1, ptr %data
  br i1 %is_rejected, label %inner, label %accepted
accepted:
  %more = load i1, ptr %data
  br i1 %more, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@two_latches(
; CHECK: asm sideeffect "mov.b32
define void @two_latches(ptr %data, i32 %n) {
entry:
  br label %head
head:
  %k = phi i32 [ 0, %entry ], [ %word, %skip ], [ %k2, %tail ]
  %is_left = icmp ult i32 %k, %n
  br i1 %is_left, label %left, label %place
left:
  %word = load i32, ptr %data
  %fails = icmp eq i32 %word, 7
  br i1 %fails, label %skip, label %place
skip:
  store i32 1, ptr %data
  br label %head
place:
  %start = phi i32 [ %word, %left ], [ 0, %head ]
  br label %work
work:
  %i = phi i32 [ %start, %place ], [ %next, %work ]
  %square = mul i32 %i, %i
  %cube = mul i32 %square, %i
  store volatile i32 %cube, ptr %data
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %work, label %tail
tail:
  %k2 = add i32 %k, 1
  %again = icmp ult i32 %k2, 100
  br i1 %again, label %head, label %end
end:
  ret void
}
