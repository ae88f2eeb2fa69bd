; The start of a subslice gets a type of its own if a loop indexes it.
;@ passes: keep-starts
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@in_a_loop(
; CHECK: getelementptr inbounds <{ i64 }>, ptr %items, i64 %first
define ptx_kernel void @in_a_loop(ptr %items, i64 %first) {
entry:
  %start = getelementptr inbounds i64, ptr %items, i64 %first
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i64, ptr %start, i64 %i
  %next = load volatile i64, ptr %at
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@once(
; CHECK: %start = getelementptr inbounds i64, ptr %items, i64 %first
define ptx_kernel void @once(ptr %items, i64 %first, i64 %i) {
  %start = getelementptr inbounds i64, ptr %items, i64 %first
  %at = getelementptr inbounds i64, ptr %start, i64 %i
  store i64 0, ptr %at
  ret void
}
