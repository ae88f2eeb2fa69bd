; A counted loop that only reads runs to its end with clamped indices. If a check failed, the original loop runs.
;@ passes: defer-checks
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @barrier() convergent

; The slice must have a last element. The index is clamped to it, and a failure leads to the original loop.
; CHECK-LABEL: define {{.*}}@gathers(
; CHECK: icmp ne i64 %len, 0
; CHECK: br i1 %{{[0-9]+}}, label %{{[0-9]+}}, label %[[SLOW:[0-9]+]]
; CHECK: phi i1 [ true,
; CHECK: %[[LAST:[0-9]+]] = trunc i64
; CHECK: icmp ule i32 %{{[0-9]+}}, %[[LAST]]
; CHECK-NOT: label %fail
; CHECK: %[[CLAMPED:[0-9]+]] = call i32 @llvm.umin.i32(
; CHECK-NEXT: %[[WIDE:[0-9]+]] = zext i32 %[[CLAMPED]] to i64
; CHECK-NEXT: getelementptr i32, ptr %values, i64 %[[WIDE]]
; CHECK: br i1 %fits, label %body, label %fail
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop
; CHECK: label %done, label %[[SLOW]]
define ptx_kernel void @gathers(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; A store would happen twice, and after a failed check.
; CHECK-LABEL: define {{.*}}@stores(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @stores(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  store i32 %value, ptr %out
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@waits(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @waits(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  call void @barrier()
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; The clamped element may be 0.
; CHECK-LABEL: define {{.*}}@divides(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @divides(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %quotient = udiv i32 100, %value
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_volatile(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @is_volatile(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load volatile i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_atomic(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @is_atomic(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load atomic i32, ptr %element monotonic, align 4
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; Nothing says that the last element can be read.
; CHECK-LABEL: define {{.*}}@is_no_slice(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @is_no_slice(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_not_readable(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @is_not_readable(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:0" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@has_other_elements(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @has_other_elements(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:8" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@reads_past_the_element(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @reads_past_the_element(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %start = getelementptr i32, ptr %values, i64 %index
  %element = getelementptr i8, ptr %start, i64 4
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; The last element may be less aligned than the load says.
; CHECK-LABEL: define {{.*}}@is_over_aligned(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @is_over_aligned(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element, align 8
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; The clamped address would be a result.
; CHECK-LABEL: define {{.*}}@uses_the_address(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @uses_the_address(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %address = ptrtoint ptr %element to i64
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; `disjoint` may not hold once a check has failed.
; CHECK-LABEL: define {{.*}}@trusts_a_flag(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @trusts_a_flag(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %even = shl i64 %i, 1
  %odd = or disjoint i64 %even, 1
  %at = getelementptr i32, ptr %indices, i64 %odd
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; With clamped elements it might never end.
; CHECK-LABEL: define {{.*}}@is_not_counted(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @is_not_counted(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ne i32 %value, 0
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@has_another_exit(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @has_another_exit(ptr %indices, i64 %count, ptr %values, i64 %len, ptr %out) "slices"="0:4,2:4" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %at = getelementptr i32, ptr %indices, i64 %i
  %narrow = load i32, ptr %at
  %index = zext i32 %narrow to i64
  %stop = icmp eq i32 %narrow, 0
  br i1 %stop, label %early, label %check
early:
  ret void
check:
  %fits = icmp ult i64 %index, %len
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr %values, i64 %index
  %value = load i32, ptr %element
  %total = add i32 %sum, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

@cells = internal addrspace(3) global [20 x i32] undef
@changing = internal global [20 x i32] zeroinitializer

; A part of a slice must lie in the whole, and an index into shared memory is clamped to its array, in an arm too.
; A cell is read only while all checks have passed.
; CHECK-LABEL: define {{.*}}@looks_up(
; CHECK: call i64 @llvm.usub.sat.i64(i64 %len, i64 %first)
; CHECK: phi i1 [ true,
; CHECK: call i64 @llvm.umin.i64(
; CHECK: ptr addrspace(3) @cells
; CHECK: br i1 %{{[0-9]+}}, label %[[READ:[0-9]+]],
; CHECK: phi i32 [ %{{[0-9]+}}, %[[READ]] ], [ 0,
; CHECK: phi i1 [
; CHECK: label %done, !llvm.loop
define ptx_kernel void @looks_up(ptr noalias readonly %bytes, i64 %len, i64 %first, i64 %count, ptr %out) "slices"="0:1" {
entry:
  %start = getelementptr i8, ptr %bytes, i64 %first
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  %at = getelementptr i8, ptr %start, i64 %i
  %byte = load i8, ptr %at
  %index = zext i8 %byte to i64
  %is_wanted = icmp ne i32 %sum, 7
  br i1 %is_wanted, label %check, label %latch
check:
  %fits = icmp ult i64 %index, 20
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @cells to ptr), i64 %index
  %value = load atomic i32, ptr %element unordered, align 4
  br label %latch
latch:
  %more_sum = phi i32 [ 1, %loop ], [ %value, %body ]
  %total = add i32 %sum, %more_sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; Another thread may be writing the element that would be read instead.
; CHECK-LABEL: define {{.*}}@reads_plainly(
; CHECK-NOT: {{freeze|!llvm.loop}}
define ptx_kernel void @reads_plainly(ptr noalias readonly %bytes, i64 %len, i64 %first, i64 %count, ptr %out) "slices"="0:1" {
entry:
  %start = getelementptr i8, ptr %bytes, i64 %first
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  %at = getelementptr i8, ptr %start, i64 %i
  %byte = load i8, ptr %at
  %index = zext i8 %byte to i64
  %is_wanted = icmp ne i32 %sum, 7
  br i1 %is_wanted, label %check, label %latch
check:
  %fits = icmp ult i64 %index, 20
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @cells to ptr), i64 %index
  %value = load i32, ptr %element
  br label %latch
latch:
  %more_sum = phi i32 [ 1, %loop ], [ %value, %body ]
  %total = add i32 %sum, %more_sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@reads_a_variable(
; CHECK-NOT: {{freeze|!llvm.loop}}
; CHECK: unreachable
define ptx_kernel void @reads_a_variable(ptr noalias readonly %bytes, i64 %len, i64 %first, i64 %count, ptr %out) "slices"="0:1" {
entry:
  %start = getelementptr i8, ptr %bytes, i64 %first
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  %at = getelementptr i8, ptr %start, i64 %i
  %byte = load i8, ptr %at
  %index = zext i8 %byte to i64
  %is_wanted = icmp ne i32 %sum, 7
  br i1 %is_wanted, label %check, label %latch
check:
  %fits = icmp ult i64 %index, 20
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr @changing, i64 %index
  %value = load i32, ptr %element
  br label %latch
latch:
  %more_sum = phi i32 [ 1, %loop ], [ %value, %body ]
  %total = add i32 %sum, %more_sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %total, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}

; CHECK-LABEL: define {{.*}}@holds_a_cycle(
; CHECK-NOT: {{freeze|!llvm.loop}}
; CHECK: unreachable
define ptx_kernel void @holds_a_cycle(ptr noalias readonly %bytes, i64 %len, i64 %count, ptr %out) "slices"="0:1" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %at
  %index = zext i8 %byte to i64
  %fits = icmp ult i64 %index, 20
  br i1 %fits, label %body, label %fail
body:
  %element = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @cells to ptr), i64 %index
  %value = load atomic i32, ptr %element unordered, align 4
  %is_odd = trunc i32 %value to i1
  br i1 %is_odd, label %halve, label %step
halve:
  %whole = phi i32 [ %value, %body ], [ %less, %step ]
  %half = lshr i32 %whole, 1
  %is_small = icmp ult i32 %half, 3
  br i1 %is_small, label %latch, label %step
step:
  %before = phi i32 [ %value, %body ], [ %half, %halve ]
  %less = add i32 %before, -1
  br label %halve
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  store i32 %half, ptr %out
  ret void
fail:
  call void @panic(i64 %index)
  unreachable
}
