; The checks of straight-line code become one test. If it fails, a copy of the original code finds the panic.
;@ passes: merge-checks
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @barrier() convergent

; Neighbouring indices take one comparison. The copy makes the store that precedes the second panic.
; CHECK-LABEL: define {{.*}}@neighbours(
; CHECK: %[[ROOM:[0-9]+]] = call i64 @llvm.usub.sat.i64(i64 %len, i64 1)
; CHECK-NEXT: icmp ult i64 %{{[0-9]+}}, %[[ROOM]]
; CHECK-NEXT: %[[ALL:[0-9]+]] = freeze i1
; CHECK-NEXT: br i1 %[[ALL]], label %second, label %[[COPY:[0-9]+]]
; CHECK: store i32 7, ptr %p
; CHECK: br i1 true, label %done, label %fail_too
; CHECK: [[COPY]]:
; CHECK-NEXT: br i1 %fits,
; CHECK: store i32 7, ptr %p
define ptx_kernel void @neighbours(ptr %p, i64 %len, i64 %i, i1 %c) "slices"="0:4" {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  store i32 7, ptr %p
  %j = add nuw i64 %i, 1
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  %y = load i32, ptr %p
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; A length that may have its top bit set is compared with each index, and the early sum loses its flag.
; CHECK-LABEL: define {{.*}}@any_length(
; CHECK-NOT: usub.sat
; CHECK: %[[J:[0-9]+]] = add i64 %i, 1
; CHECK-NEXT: icmp ult i64 %[[J]], %len
; CHECK-NOT: usub.sat
; CHECK: br i1 true, label %done
define ptx_kernel void @any_length(ptr %p, i64 %len, i64 %i, i1 %c) {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  %j = add nuw i64 %i, 1
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  %y = load i32, ptr %p
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; A thread must not leave for the copy while others wait for it.
; CHECK-LABEL: define {{.*}}@waits(
; CHECK-NOT: freeze
; CHECK: br i1 %fits, label %second, label %fail
; CHECK: br i1 %fits_too, label %done, label %fail_too
define ptx_kernel void @waits(ptr %p, i64 %len, i64 %i, i1 %c) "slices"="0:4" {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  call void @barrier()
  %j = add nuw i64 %i, 1
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  %y = load i32, ptr %p
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; The first check guards the load.
; CHECK-LABEL: define {{.*}}@loads_the_index(
; CHECK-NOT: freeze
; CHECK: br i1 %fits, label %second, label %fail
; CHECK: br i1 %fits_too, label %done, label %fail_too
define ptx_kernel void @loads_the_index(ptr %p, i64 %len, i64 %i, i1 %c) "slices"="0:4" {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  %j = load i64, ptr %p
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  %y = load i32, ptr %p
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; It may guard the division too.
; CHECK-LABEL: define {{.*}}@divides(
; CHECK-NOT: freeze
; CHECK: br i1 %fits, label %second, label %fail
; CHECK: br i1 %fits_too, label %done, label %fail_too
define ptx_kernel void @divides(ptr %p, i64 %len, i64 %i, i1 %c) "slices"="0:4" {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  %j = udiv i64 100, %len
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  %y = load i32, ptr %p
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; The second check can be reached without the first.
; CHECK-LABEL: define {{.*}}@has_another_entry(
; CHECK-NOT: freeze
; CHECK: br i1 %fits, label %second, label %fail
; CHECK: br i1 %fits_too, label %done, label %fail_too
define ptx_kernel void @has_another_entry(ptr %p, i64 %len, i64 %i, i1 %c) "slices"="0:4" {
entry:
  br i1 %c, label %first, label %second
first:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  %j = add nuw i64 %i, 1
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  %y = load i32, ptr %p
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; No load would get ahead of the store.
; CHECK-LABEL: define {{.*}}@gains_nothing(
; CHECK-NOT: freeze
; CHECK: br i1 %fits, label %second, label %fail
; CHECK: br i1 %fits_too, label %done, label %fail_too
define ptx_kernel void @gains_nothing(ptr %p, i64 %len, i64 %i, i1 %c) "slices"="0:4" {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  store i32 7, ptr %p
  %j = add nuw i64 %i, 1
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail_too
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
fail_too:
  call void @panic(i64 %j)
  unreachable
}

; The constant may lie anywhere in a sum.
; CHECK-LABEL: define {{.*}}@inner_offset(
; CHECK: call i64 @llvm.usub.sat.i64(i64 %len, i64 2)
; CHECK-NEXT: icmp ult
; CHECK-NEXT: freeze
; CHECK-NEXT: br i1
define ptx_kernel void @inner_offset(ptr %p, i64 %len, i64 %row, i64 %x) "slices"="0:4" {
entry:
  %left = add i64 %x, -1
  %i = add i64 %row, %left
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  %right = add i64 %x, 1
  %j = add i64 %right, %row
  %fits_too = icmp ult i64 %j, %len
  br i1 %fits_too, label %done, label %fail
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}
