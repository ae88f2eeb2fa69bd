; A loop's checks are tested ahead of it, for its first and last trips, and a copy then runs without them.
;@ passes: guard-loops
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @barrier() convergent

; The trips must fit 31 bits, the index must not wrap, and it must be in bounds at both ends. The original loop stays.
; CHECK-LABEL: define {{.*}}@counts(
; CHECK: %[[FEW:[0-9]+]] = icmp ult i64 %{{[0-9]+}}, 2147483648
; CHECK: %[[ENDS:[0-9]+]] = or i64 0, %[[LAST:[0-9]+]]
; CHECK-NEXT: %[[NO_WRAP:[0-9]+]] = icmp ult i64 %[[ENDS]], -9223372036854775808
; CHECK-NEXT: %[[AT_FIRST:[0-9]+]] = icmp ult i64 0, %len
; CHECK-NEXT: %[[AT_LAST:[0-9]+]] = icmp ult i64 %[[LAST]], %len
; CHECK-NEXT: %[[FITS:[0-9]+]] = and i1 %[[AT_FIRST]], %[[AT_LAST]]
; CHECK: freeze i1 %[[FEW]]
; CHECK: freeze i1 %[[NO_WRAP]]
; CHECK: freeze i1 %[[FITS]]
; CHECK: br i1 %{{[0-9]+}}, label %{{[0-9]+}}, label %{{[0-9]+}}
; CHECK-NOT: label %fail
; CHECK: store i64
; CHECK-NOT: label %fail
; CHECK: loop:
; CHECK: br i1 %fits, label %body, label %fail
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop
define void @counts(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; A 32-bit index must stay in the lower half of its own type.
; CHECK-LABEL: define {{.*}}@narrow_index(
; CHECK: %[[ENDS:[0-9]+]] = or i64 5, 
; CHECK-NEXT: icmp ult i64 %[[ENDS]], 2147483648
; CHECK: !llvm.loop
define void @narrow_index(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %low = trunc i64 %i to i32
  %moved = add i32 %low, 5
  %index = zext i32 %moved to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; A counter that steps over its bound would wrap.
; CHECK-LABEL: define {{.*}}@must_meet_its_bound(
; CHECK: %[[REST:[0-9]+]] = urem i64 %{{[0-9]+}}, 3
; CHECK-NEXT: icmp eq i64 %[[REST]], 0
; CHECK: !llvm.loop
define void @must_meet_its_bound(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 3
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; Threads that chose different copies would wait at different barriers.
; CHECK-LABEL: define {{.*}}@waits(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @waits(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  call void @barrier()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; The ends say nothing of the trips between them.
; CHECK-LABEL: define {{.*}}@squares(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @squares(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %index = mul i64 %i, %i
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@masks(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @masks(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %index = and i64 %i, 6
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@overlapping_or(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @overlapping_or(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %index = or i64 %i, 1
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@loads_the_index(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @loads_the_index(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %index = load i64, ptr %out
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@doubles_its_counter(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @doubles_its_counter(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = shl i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_not_counted(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @is_not_counted(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %flag = load volatile i64, ptr %out
  %next = add i64 %i, 1
  %more = icmp ne i64 %flag, 0
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@checks_on_some_trips(
; CHECK-NOT: {{freeze|!llvm.loop}}
define void @checks_on_some_trips(ptr %out, i64 %len, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br i1 %c, label %check, label %body
check:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}
