; What would hold many registers throughout a long loop is loaded where it is used.
;@ passes: reload-in-loops
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@a_long_loop(
; CHECK: %y = fdiv
; CHECK-NEXT: = load <8 x float>
define ptx_kernel void @a_long_loop(ptr noalias readonly %table, ptr %out, i32 %trips) {
entry:
  %held = load <8 x float>, ptr %table
  br label %head
head:
  %trip = phi i32 [ 0, %entry ], [ %next, %head ]
  %x = uitofp i32 %trip to float
  %y = fdiv float 1.0, %x
  %part = extractelement <8 x float> %held, i32 %trip
  %sum = fadd float %y, %part
  store float %sum, ptr %out
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %head, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@a_short_loop(
; CHECK: %held = load
; CHECK: head:
define ptx_kernel void @a_short_loop(ptr noalias readonly %table, ptr %out, i32 %trips) {
entry:
  %held = load <8 x float>, ptr %table
  br label %head
head:
  %trip = phi i32 [ 0, %entry ], [ %next, %head ]
  %x = uitofp i32 %trip to float
  %y = fmul float 1.0, %x
  %part = extractelement <8 x float> %held, i32 %trip
  %sum = fadd float %y, %part
  store float %sum, ptr %out
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %head, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_be_written(
; CHECK: %held = load
; CHECK: head:
define ptx_kernel void @may_be_written(ptr readonly %table, ptr %out, i32 %trips) {
entry:
  %held = load <8 x float>, ptr %table
  br label %head
head:
  %trip = phi i32 [ 0, %entry ], [ %next, %head ]
  %x = uitofp i32 %trip to float
  %y = fdiv float 1.0, %x
  %part = extractelement <8 x float> %held, i32 %trip
  %sum = fadd float %y, %part
  store float %sum, ptr %out
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %head, label %done
done:
  ret void
}
