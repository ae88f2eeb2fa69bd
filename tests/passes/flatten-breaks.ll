; Lanes part only where one leaves the loop.
;@ passes: flatten-breaks
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@best(
; CHECK: select i1 %better, i32 %word, i32 %least
; CHECK: [[LEAVES:%[0-9]+]] = select i1 %better, i1 %{{[0-9]+}}, i1 false
; CHECK: br i1 [[LEAVES]], label %arm, label %latch
; CHECK: arm:
; CHECK-NEXT: br label %end
define i32 @best(ptr %words, i32 %count) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %latch ]
  %least = phi i32 [ -1, %entry ], [ %kept, %latch ]
  %at = getelementptr i32, ptr %words, i32 %k
  %word = load i32, ptr %at
  %better = icmp ult i32 %word, %least
  br i1 %better, label %arm, label %latch
arm:
  %enough = icmp ult i32 %word, 2
  br i1 %enough, label %end, label %latch
latch:
  %kept = phi i32 [ %least, %loop ], [ %word, %arm ]
  %next = add i32 %k, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %end, label %loop
end:
  %result = phi i32 [ %word, %arm ], [ %kept, %latch ]
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@stores(
; CHECK: br i1 %better, label %arm, label %latch
define i32 @stores(ptr %words, i32 %count) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %latch ]
  %least = phi i32 [ -1, %entry ], [ %kept, %latch ]
  %at = getelementptr i32, ptr %words, i32 %k
  %word = load i32, ptr %at
  %better = icmp ult i32 %word, %least
  br i1 %better, label %arm, label %latch
arm:
  store i32 0, ptr %at
  %enough = icmp ult i32 %word, 2
  br i1 %enough, label %end, label %latch
latch:
  %kept = phi i32 [ %least, %loop ], [ %word, %arm ]
  %next = add i32 %k, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %end, label %loop
end:
  %result = phi i32 [ %word, %arm ], [ %kept, %latch ]
  ret i32 %result
}
