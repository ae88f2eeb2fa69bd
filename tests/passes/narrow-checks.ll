; While the checks of `slice[start..][..count]` are still apart, the first shows that the second fits 32 bits.
;@ passes: narrow-checks
;@ pipeline: release

declare void @panic() noreturn

; CHECK-LABEL: define {{.*}}@part(
; CHECK: [[REST:%[0-9]+]] = sub nuw i32 %length, %start
; CHECK: [[FITS:%[0-9]+]] = icmp ule i32 %count, [[REST]]
; CHECK: br i1 [[FITS]], label %end
define void @part(i32 %length, ptr %first, i32 %count) {
  %start = load i32, ptr %first
  %starts = icmp ule i32 %start, %length
  br i1 %starts, label %next, label %fail
next:
  %wide_length = zext i32 %length to i64
  %wide_start = zext i32 %start to i64
  %wide_count = zext i32 %count to i64
  %rest = sub i64 %wide_length, %wide_start
  %fits = icmp ule i64 %wide_count, %rest
  br i1 %fits, label %end, label %fail
fail:
  call void @panic()
  unreachable
end:
  ret void
}
