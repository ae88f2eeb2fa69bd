; A way out ahead of long work leads through the place where the other lanes meet.
;@ passes: arrange-meetings
;@ pipeline: release

declare void @barrier() convergent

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
