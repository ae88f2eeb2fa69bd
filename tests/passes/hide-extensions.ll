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

; libnvvm makes a plain sum of this one.
; CHECK-LABEL: define {{.*}}@tested_sum(
; CHECK: asm "mov.b32 $0, $1; /* bound 0 */", "=r,r"(i32 %i)
define ptx_kernel void @tested_sum(ptr %out, i32 %x, i32 %end) {
entry:
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 2147483647)
  %start = extractvalue { i32, i1 } %pair, 0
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

; It may come to know the condition, or the mask.
; CHECK-LABEL: define {{.*}}@chosen_start(
; CHECK: asm "mov.b32 $0, $1; /* bound 0 */", "=r,r"(i32 %i)
define ptx_kernel void @chosen_start(ptr %out, i32 %x, i32 %mask, i32 %end, i1 %high) {
entry:
  %base = select i1 %high, i32 2147483647, i32 0
  %sum = add i32 %x, %base
  %start = and i32 %sum, %mask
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
