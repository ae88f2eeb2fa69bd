; A counter whose sign is extended is hidden if its constants may pass 2^31.
;@ passes: hide-extensions
;@ pipeline: release

; One more step wraps the constant.
; CHECK-LABEL: define {{.*}}@large_start(
; CHECK: asm "mov.b32 $0, $1; /* bound 0 */", "=r,r"(i32 %i)
define ptx_kernel void @large_start(ptr %out, i32 %x, i32 %end) {
entry:
  %start = add i32 %x, 2147483647
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  store volatile i64 %wide, ptr %out
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; So do four of these.
; CHECK-LABEL: define {{.*}}@large_step(
; CHECK: asm "mov.b32 $0, $1; /* bound 0 */", "=r,r"(i32 %i)
define ptx_kernel void @large_step(ptr %out, i32 %x, i32 %end) {
entry:
  %start = add i32 %x, 0
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  store volatile i64 %wide, ptr %out
  %next = add nsw i32 %i, 536870912
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; libnvvm may widen this one.
; CHECK-LABEL: define {{.*}}@ordinary(
; CHECK: %wide = sext i32 %i to i64
define ptx_kernel void @ordinary(ptr %out, i32 %x, i32 %end) {
entry:
  %start = add i32 %x, -100
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  store volatile i64 %wide, ptr %out
  %next = add nsw i32 %i, 32
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
