; A loop that never has more than a few trips is spelled out.
;@ passes: short-loops
;@ pipeline: release

declare void @barrier() convergent

; The second trip is certain, and the third keeps its test.
; CHECK-LABEL: define {{.*}}@two_or_three(
; CHECK: store volatile
; CHECK-NOT: br
; CHECK: store volatile
; CHECK: br i1
; CHECK: store volatile
; CHECK-NOT: {{store|phi}}
; CHECK: ret void
define void @two_or_three(ptr %out, i32 %any) {
entry:
  %start = and i32 %any, 31
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 32
  %more = icmp ult i32 %next, 80
  br i1 %more, label %loop, label %done
done:
  ret void
}

; This one is left to libnvvm.
; CHECK-LABEL: define {{.*}}@many(
; CHECK: br i1 %more, label %loop, label %done{{$}}
define void @many(ptr %out, i32 %any) {
entry:
  %start = and i32 %any, 31
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 32
  %more = icmp ult i32 %next, 8000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A barrier stands once.
; CHECK-LABEL: define {{.*}}@waits(
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop
define void @waits(ptr %out, i32 %any) {
entry:
  %start = and i32 %any, 31
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  call void @barrier()
  %next = add i32 %i, 32
  %more = icmp ult i32 %next, 80
  br i1 %more, label %loop, label %done
done:
  ret void
}
