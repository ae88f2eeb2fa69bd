; What both pipelines do before anything else.
;@ passes: simplify thread-jumps

declare void @barrier() convergent
declare void @first()
declare void @second()
; CHECK-NOT: @helper(
define internal i32 @helper(i32 %x) alwaysinline {
  %y = add i32 %x, 7
  ret i32 %y
}

define internal i32 @plain(i32 %x) {
  ret i32 %x
}

; A variable leaves the stack, and only `alwaysinline` is inlined.
; CHECK-LABEL: define {{.*}}@inlines(
; CHECK-NEXT: add i32 %x, 7
; CHECK-NEXT: call i32 @plain(
; CHECK-NEXT: ret i32
define i32 @inlines(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %read = load i32, ptr %slot
  %y = call i32 @helper(i32 %read)
  %z = call i32 @plain(i32 %y)
  ret i32 %z
}

; A second test of the same condition goes, in release only.
; CHECK-LABEL: define {{.*}}@threads_jumps(
; CHECK: br i1 %c
; RELEASE-NOT: br i1
; DEBUG: br i1 %again
; CHECK: ret void
define void @threads_jumps(i1 %c) {
  br i1 %c, label %then, label %else
then:
  call void @first()
  br label %join
else:
  call void @second()
  br label %join
join:
  %again = phi i1 [ true, %then ], [ false, %else ]
  br i1 %again, label %more, label %done
more:
  call void @first()
  br label %done
done:
  ret void
}

; But a barrier is never copied into both arms.
; CHECK-LABEL: define {{.*}}@keeps_one_barrier(
; CHECK: call void @barrier()
; CHECK-NOT: call void @barrier()
define void @keeps_one_barrier(i1 %c) {
  br i1 %c, label %then, label %else
then:
  call void @first()
  br label %join
else:
  call void @second()
  br label %join
join:
  %again = phi i1 [ true, %then ], [ false, %else ]
  call void @barrier()
  br i1 %again, label %more, label %done
more:
  call void @first()
  br label %done
done:
  ret void
}

; A loop that does nothing goes, in debug; release has `llvm-o2` for that.
; CHECK-LABEL: define {{.*}}@empty_loop(
; DEBUG-NOT: phi
; RELEASE: phi
; CHECK: ret void
define void @empty_loop() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
