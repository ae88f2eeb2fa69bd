; The checks of a row of short arms come first, in their order, and each fails only if its arm would be taken.
;@ passes: lift-checks
;@ pipeline: release

declare void @panic(i64) noreturn cold

; CHECK-LABEL: define {{.*}}@row(
; CHECK: freeze i1 %a
; CHECK: freeze i1 %b
; CHECK: freeze i1 %c
; CHECK: br i1 %a, label %check_a
; CHECK-NOT: br i1 %fits
define ptx_kernel void @row(ptr noalias readonly %p, i64 %len, ptr %out, i64 %i, i1 %a, i1 %b, i1 %c) "slices"="0:4" {
entry:
  br i1 %a, label %check_a, label %join_a
check_a:
  %i_a = add i64 %i, 1
  %fits_a = icmp ult i64 %i_a, %len
  br i1 %fits_a, label %load_a, label %fail_a
fail_a:
  call void @panic(i64 %i_a)
  unreachable
load_a:
  %at_a = getelementptr i32, ptr %p, i64 %i_a
  %word_a = load i32, ptr %at_a
  br label %join_a
join_a:
  %a_or_0 = phi i32 [ 0, %entry ], [ %word_a, %load_a ]
  br i1 %b, label %check_b, label %join_b
check_b:
  %i_b = add i64 %i, 2
  %fits_b = icmp ult i64 %i_b, %len
  br i1 %fits_b, label %load_b, label %fail_b
fail_b:
  call void @panic(i64 %i_b)
  unreachable
load_b:
  %at_b = getelementptr i32, ptr %p, i64 %i_b
  %word_b = load i32, ptr %at_b
  br label %join_b
join_b:
  %b_or_0 = phi i32 [ 0, %join_a ], [ %word_b, %load_b ]
  br i1 %c, label %check_c, label %join_c
check_c:
  %i_c = add i64 %i, 3
  %fits_c = icmp ult i64 %i_c, %len
  br i1 %fits_c, label %load_c, label %fail_c
fail_c:
  call void @panic(i64 %i_c)
  unreachable
load_c:
  %at_c = getelementptr i32, ptr %p, i64 %i_c
  %word_c = load i32, ptr %at_c
  br label %join_c
join_c:
  %c_or_0 = phi i32 [ 0, %join_b ], [ %word_c, %load_c ]
  ret void
}

; A store comes before the second check, which leaves only its own arm.
; CHECK-LABEL: define {{.*}}@stores(
; CHECK-NOT: freeze i1 %b
; CHECK: store i32
; CHECK: freeze i1 %b
define ptx_kernel void @stores(ptr noalias readonly %p, i64 %len, ptr %out, i64 %i, i1 %a, i1 %b, i1 %c) "slices"="0:4" {
entry:
  br i1 %a, label %check_a, label %join_a
check_a:
  %i_a = add i64 %i, 1
  %fits_a = icmp ult i64 %i_a, %len
  br i1 %fits_a, label %load_a, label %fail_a
fail_a:
  call void @panic(i64 %i_a)
  unreachable
load_a:
  %at_a = getelementptr i32, ptr %p, i64 %i_a
  %word_a = load i32, ptr %at_a
  br label %join_a
join_a:
  %a_or_0 = phi i32 [ 0, %entry ], [ %word_a, %load_a ]
  store i32 %a_or_0, ptr %out
  br i1 %b, label %check_b, label %join_b
check_b:
  %i_b = add i64 %i, 2
  %fits_b = icmp ult i64 %i_b, %len
  br i1 %fits_b, label %load_b, label %fail_b
fail_b:
  call void @panic(i64 %i_b)
  unreachable
load_b:
  %at_b = getelementptr i32, ptr %p, i64 %i_b
  %word_b = load i32, ptr %at_b
  br label %join_b
join_b:
  %b_or_0 = phi i32 [ 0, %join_a ], [ %word_b, %load_b ]
  br i1 %c, label %check_c, label %join_c
check_c:
  %i_c = add i64 %i, 3
  %fits_c = icmp ult i64 %i_c, %len
  br i1 %fits_c, label %load_c, label %fail_c
fail_c:
  call void @panic(i64 %i_c)
  unreachable
load_c:
  %at_c = getelementptr i32, ptr %p, i64 %i_c
  %word_c = load i32, ptr %at_c
  br label %join_c
join_c:
  %c_or_0 = phi i32 [ 0, %join_b ], [ %word_c, %load_c ]
  ret void
}

; CHECK-LABEL: define {{.*}}@too_few(
; CHECK: br i1 %fits_a
; CHECK: br i1 %fits_b
define ptx_kernel void @too_few(ptr noalias readonly %p, i64 %len, ptr %out, i64 %i, i1 %a, i1 %b, i1 %c) "slices"="0:4" {
entry:
  br i1 %a, label %check_a, label %join_a
check_a:
  %i_a = add i64 %i, 1
  %fits_a = icmp ult i64 %i_a, %len
  br i1 %fits_a, label %load_a, label %fail_a
fail_a:
  call void @panic(i64 %i_a)
  unreachable
load_a:
  %at_a = getelementptr i32, ptr %p, i64 %i_a
  %word_a = load i32, ptr %at_a
  br label %join_a
join_a:
  %a_or_0 = phi i32 [ 0, %entry ], [ %word_a, %load_a ]
  br i1 %b, label %check_b, label %join_b
check_b:
  %i_b = add i64 %i, 2
  %fits_b = icmp ult i64 %i_b, %len
  br i1 %fits_b, label %load_b, label %fail_b
fail_b:
  call void @panic(i64 %i_b)
  unreachable
load_b:
  %at_b = getelementptr i32, ptr %p, i64 %i_b
  %word_b = load i32, ptr %at_b
  br label %join_b
join_b:
  %b_or_0 = phi i32 [ 0, %join_a ], [ %word_b, %load_b ]
  ret void
}
