; A constant loop is unrolled if that removes checks, or frees an array from the stack.
;@ passes: unroll
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @barrier() convergent

; CHECK-LABEL: define {{.*}}@with_checks(
; CHECK: store i64 0
; CHECK: store i64 1
; CHECK: store i64 2
define void @with_checks(ptr %out, i64 %len) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@small_array(
; CHECK-NOT: alloca
; CHECK: store i64 2, ptr %out
define void @small_array(ptr %out, i64 %len) {
entry:
  %array = alloca [3 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br label %body
body:
  %at = getelementptr i64, ptr %array, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  %last = getelementptr i64, ptr %array, i64 2
  %value = load i64, ptr %last
  store i64 %value, ptr %out
  ret void
}

; That many bytes would not fit in registers.
; CHECK-LABEL: define {{.*}}@large_array(
; CHECK: %i = phi i64 [ 0, %entry ]
define void @large_array(ptr %out, i64 %len) {
entry:
  %array = alloca [65 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br label %body
body:
  %at = getelementptr i64, ptr %array, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  %last = getelementptr i64, ptr %array, i64 2
  %value = load i64, ptr %last
  store i64 %value, ptr %out
  ret void
}

; libnvvm decides on a loop with neither.
; CHECK-LABEL: define {{.*}}@plain(
; CHECK: %i = phi i64 [ 0, %entry ]
define void @plain(ptr %out, i64 %len) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  br label %body
body:
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@unknown_trips(
; CHECK: %i = phi i64 [ 0, %entry ]
define void @unknown_trips(ptr %out, i64 %len) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %len
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@too_many_trips(
; CHECK: %i = phi i64 [ 0, %entry ]
define void @too_many_trips(ptr %out, i64 %len) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 129
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@user_says_no(
; CHECK: %i = phi i64 [ 0, %entry ]
define void @user_says_no(ptr %out, i64 %len) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@cold(
; CHECK: %i = phi i64 [ 0, %entry ]
define void @cold(ptr %out, i64 %len) cold {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %fail
body:
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
fail:
  call void @panic(i64 %i)
  unreachable
}

; The trips vary, but are never more than four.
; CHECK-LABEL: define {{.*}}@few_trips(
; CHECK-NOT: {{alloca|%i = phi}}
; CHECK: ret void
define void @few_trips(ptr %out, i64 %any) {
entry:
  %array = alloca [32 x i64]
  %last = and i64 %any, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %array, i64 %i
  store i64 %any, ptr %at
  %next = add i64 %i, 1
  %more = icmp ne i64 %i, %last
  br i1 %more, label %loop, label %done
done:
  %second = getelementptr i64, ptr %array, i64 1
  %value = load i64, ptr %second
  store i64 %value, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@many_trips(
; CHECK: %i = phi i64 [ 0, %entry ]
; CHECK: br i1 %more, label %loop, label %done{{$}}
define void @many_trips(ptr %out, i64 %any) {
entry:
  %array = alloca [32 x i64]
  %last = and i64 %any, 31
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %array, i64 %i
  store i64 %any, ptr %at
  %next = add i64 %i, 1
  %more = icmp ne i64 %i, %last
  br i1 %more, label %loop, label %done
done:
  %second = getelementptr i64, ptr %array, i64 1
  %value = load i64, ptr %second
  store i64 %value, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@few_trips_that_wait(
; CHECK: %i = phi i64 [ 0, %entry ]
; CHECK: br i1 %more, label %loop, label %done{{$}}
define void @few_trips_that_wait(ptr %out, i64 %any) {
entry:
  %array = alloca [32 x i64]
  %last = and i64 %any, 3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %array, i64 %i
  store i64 %any, ptr %at
  call void @barrier()
  %next = add i64 %i, 1
  %more = icmp ne i64 %i, %last
  br i1 %more, label %loop, label %done
done:
  %second = getelementptr i64, ptr %array, i64 1
  %value = load i64, ptr %second
  store i64 %value, ptr %out
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; The counter decides which test a trip makes.
; CHECK-LABEL: define {{.*}}@picks_a_test(
; CHECK-NOT: phi
; CHECK: ret i1
define i1 @picks_a_test(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %all = phi i1 [ true, %entry ], [ %still, %loop ]
  %holds = load volatile i1, ptr %p
  %is_far = icmp ugt i32 %i, 2
  %passes = select i1 %is_far, i1 true, i1 %holds
  %still = and i1 %all, %passes
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret i1 %still
}

; These 512 bytes would take 256 registers.
; CHECK-LABEL: define {{.*}}@many_halves(
; CHECK: phi i64
define void @many_halves(i16 %x) {
entry:
  %array = alloca [512 x i8]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [16 x i8], ptr %array, i64 %i
  store volatile i16 %x, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret void
}
