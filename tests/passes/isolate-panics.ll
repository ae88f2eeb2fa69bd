; A branch to a panic gets its own copy of that if lanes meet behind it. Each starts with what ptxas cannot predicate.
;@ passes: isolate-panics
;@ pipeline: release

define internal void @panic(i64 %index) noreturn cold {
  unreachable
}
declare void @log(i64)

; CHECK-LABEL: define {{.*}}@in_a_loop(
; CHECK: br i1 %fits, label %second, label %[[FIRST:[0-9]+]]
; CHECK: br i1 %too, label %latch, label %[[SECOND:[0-9]+]]
; CHECK: [[FIRST]]:
; CHECK-NEXT: call void asm sideeffect "nanosleep
; CHECK-NEXT: call void @panic(i64 %i)
; CHECK: [[SECOND]]:
; CHECK-NEXT: call void asm sideeffect "nanosleep
; CHECK-NEXT: call void @panic(i64 %next)
define ptx_kernel void @in_a_loop(i64 %len, i64 %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  %next = add i64 %i, 1
  %too = icmp ult i64 %next, %len
  br i1 %too, label %latch, label %fail
latch:
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %done
done:
  ret void
fail:
  %index = phi i64 [ %i, %head ], [ %next, %second ]
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@in_a_row(
; CHECK-NOT: @panic
; CHECK-COUNT-2: call void asm sideeffect "nanosleep
; CHECK: %[[INDEX:[0-9]+]] = phi i64 [ %i, %first_fails ], [ %j, %second_fails ]
; CHECK-NEXT: call void @panic(i64 %[[INDEX]])
define ptx_kernel void @in_a_row(i64 %i, i64 %j, i64 %len) {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %first_fails
second:
  %too = icmp ult i64 %j, %len
  br i1 %too, label %done, label %second_fails
done:
  ret void
first_fails:
  call void @panic(i64 %i)
  unreachable
second_fails:
  call void @panic(i64 %j)
  unreachable
}

; CHECK-LABEL: define {{.*}}@returns(
; CHECK: br i1 %fits, label %done, label %fail
define void @returns(i64 %i, i64 %len) {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %done, label %fail
done:
  ret void
fail:
  call void @log(i64 %i)
  ret void
}

; CHECK-LABEL: define {{.*}}@cold(
; CHECK: br i1 %fits, label %done, label %fail
define void @cold(i64 %i, i64 %len) cold {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %done, label %fail
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@repeats_an_edge(
; CHECK: i64 0, label %[[FIRST:[0-9]+]]
; CHECK: i64 1, label %[[SECOND:[0-9]+]]
; CHECK: phi i64 [ 7, %[[FIRST]] ], [ 7, %[[SECOND]] ]
define void @repeats_an_edge(i64 %len) {
entry:
  switch i64 %len, label %done [ i64 0, label %fail i64 1, label %fail ]
done:
  ret void
fail:
  %index = phi i64 [ 7, %entry ], [ 7, %entry ]
  call void @panic(i64 %index)
  unreachable
}
