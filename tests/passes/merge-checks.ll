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

; Each index of 64 bits holds registers from the test on, so a run ends before it has too many.
; CHECK-LABEL: define {{.*}}@many_indices(
; CHECK-COUNT-16: br i1 true,
; CHECK-NOT: br i1 true,
; CHECK: ret void
define ptx_kernel void @many_indices(i64 %len, i64 %i) {
entry:
  br label %check0
check0:
  %at0 = mul i64 %i, 3
  %fits0 = icmp ult i64 %at0, %len
  br i1 %fits0, label %check1, label %fail
check1:
  %at1 = mul i64 %i, 5
  %fits1 = icmp ult i64 %at1, %len
  br i1 %fits1, label %check2, label %fail
check2:
  %at2 = mul i64 %i, 7
  %fits2 = icmp ult i64 %at2, %len
  br i1 %fits2, label %check3, label %fail
check3:
  %at3 = mul i64 %i, 9
  %fits3 = icmp ult i64 %at3, %len
  br i1 %fits3, label %check4, label %fail
check4:
  %at4 = mul i64 %i, 11
  %fits4 = icmp ult i64 %at4, %len
  br i1 %fits4, label %check5, label %fail
check5:
  %at5 = mul i64 %i, 13
  %fits5 = icmp ult i64 %at5, %len
  br i1 %fits5, label %check6, label %fail
check6:
  %at6 = mul i64 %i, 15
  %fits6 = icmp ult i64 %at6, %len
  br i1 %fits6, label %check7, label %fail
check7:
  %at7 = mul i64 %i, 17
  %fits7 = icmp ult i64 %at7, %len
  br i1 %fits7, label %check8, label %fail
check8:
  %at8 = mul i64 %i, 19
  %fits8 = icmp ult i64 %at8, %len
  br i1 %fits8, label %check9, label %fail
check9:
  %at9 = mul i64 %i, 21
  %fits9 = icmp ult i64 %at9, %len
  br i1 %fits9, label %check10, label %fail
check10:
  %at10 = mul i64 %i, 23
  %fits10 = icmp ult i64 %at10, %len
  br i1 %fits10, label %check11, label %fail
check11:
  %at11 = mul i64 %i, 25
  %fits11 = icmp ult i64 %at11, %len
  br i1 %fits11, label %check12, label %fail
check12:
  %at12 = mul i64 %i, 27
  %fits12 = icmp ult i64 %at12, %len
  br i1 %fits12, label %check13, label %fail
check13:
  %at13 = mul i64 %i, 29
  %fits13 = icmp ult i64 %at13, %len
  br i1 %fits13, label %check14, label %fail
check14:
  %at14 = mul i64 %i, 31
  %fits14 = icmp ult i64 %at14, %len
  br i1 %fits14, label %check15, label %fail
check15:
  %at15 = mul i64 %i, 33
  %fits15 = icmp ult i64 %at15, %len
  br i1 %fits15, label %check16, label %fail
check16:
  %at16 = mul i64 %i, 35
  %fits16 = icmp ult i64 %at16, %len
  br i1 %fits16, label %check17, label %fail
check17:
  %at17 = mul i64 %i, 37
  %fits17 = icmp ult i64 %at17, %len
  br i1 %fits17, label %check18, label %fail
check18:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}
