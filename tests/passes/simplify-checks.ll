; LLVM tidies the functions that have checks, and no others.
;@ passes: simplify-checks
;@ pipeline: release

declare void @panic(i64) noreturn cold

; The branch that was merged away goes, and the real check stays.
; CHECK-LABEL: define {{.*}}@has_checks(
; CHECK: br i1 %fits
; CHECK-NOT: br i1 true
; CHECK: call void @panic(i64 %i)
define i64 @has_checks(i64 %i, i64 %len) {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  br i1 true, label %done, label %other
other:
  ret i64 0
done:
  ret i64 %i
fail:
  call void @panic(i64 %i)
  unreachable
}

; CHECK-LABEL: define {{.*}}@has_none(
; CHECK: br i1 true
define i64 @has_none(i64 %i, i64 %len) {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %done
second:
  br i1 true, label %done, label %other
other:
  ret i64 0
done:
  ret i64 %i
}

; CHECK-LABEL: define {{.*}}@cold(
; CHECK: br i1 true
define i64 @cold(i64 %i, i64 %len) cold {
entry:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %second, label %fail
second:
  br i1 true, label %done, label %other
other:
  ret i64 0
done:
  ret i64 %i
fail:
  call void @panic(i64 %i)
  unreachable
}
