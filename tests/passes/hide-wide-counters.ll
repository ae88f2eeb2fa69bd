; libnvvm's older compiler must not count the trips of a counter of more than 64 bits, so its low half is hidden.
;@ passes: hide-wide-counters
;@ pipeline: release
;@ arch: sm_90 sm_100

; CHECK-LABEL: define {{.*}}@is_wide(
; SM90: %i = phi i128 [ %start, %entry ], [ %[[HIDDEN:[0-9]+]], %loop ]
; SM90: call i64 asm "mov.b64
; SM90: and i128 %next, -18446744073709551616
; SM90: %[[HIDDEN]] = or i128
; SM100-NOT: asm
; CHECK: ret void
define void @is_wide(i128 %start, i128 %end) {
entry:
  br label %loop
loop:
  %i = phi i128 [ %start, %entry ], [ %next, %loop ]
  %next = add i128 %i, 3
  %test = icmp ult i128 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@fits_a_register(
; CHECK-NOT: asm
; CHECK: ret void
define void @fits_a_register(i64 %start, i64 %end) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %next = add i64 %i, 3
  %test = icmp ult i64 %next, %end
  br i1 %test, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@repeats_an_edge(
; SM90: phi i128 [ %start, %entry ], [ %[[HIDDEN:[0-9]+]], %loop ], [ %[[HIDDEN]], %loop ]
define void @repeats_an_edge(i128 %start, i32 %key) {
entry:
  br label %loop
loop:
  %i = phi i128 [ %start, %entry ], [ %next, %loop ], [ %next, %loop ]
  %next = add i128 %i, 3
  switch i32 %key, label %done [ i32 0, label %loop i32 1, label %loop ]
done:
  ret void
}
