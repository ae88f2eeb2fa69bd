; A kernel's calls of one panic function become branches to one inlined copy of it.
;@ passes: inline-panics
;@ pipeline: release

declare void @panic(i64) noreturn cold
declare void @report(i64)

define void @fail(i64 %index) noreturn noinline {
  call void @report(i64 %index)
  call void @panic(i64 0)
  unreachable
}

define void @may_return(i64 %index) noinline {
  call void @report(i64 %index)
  ret void
}

; Each path brings its own operand.
; CHECK-LABEL: define {{.*}}@joins(
; CHECK-NOT: call
; CHECK: %[[INDEX:[0-9]+]] = phi i64 [ %i, %one ], [ 7, %other ]
; CHECK-NEXT: call void @report(i64 %[[INDEX]])
; CHECK-NOT: {{@report|@fail}}
define ptx_kernel void @joins(i1 %c, i64 %i) {
entry:
  br i1 %c, label %one, label %other
one:
  call void @fail(i64 %i)
  unreachable
other:
  call void @fail(i64 7)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_no_kernel(
; CHECK: call void @fail(i64 %i)
; CHECK: call void @fail(i64 7)
define void @is_no_kernel(i1 %c, i64 %i) {
entry:
  br i1 %c, label %one, label %other
one:
  call void @fail(i64 %i)
  unreachable
other:
  call void @fail(i64 7)
  unreachable
}

; CHECK-LABEL: define {{.*}}@is_no_panic(
; CHECK: call void @may_return(i64 %i)
; CHECK: call void @may_return(i64 7)
define ptx_kernel void @is_no_panic(i1 %c, i64 %i) {
entry:
  br i1 %c, label %one, label %other
one:
  call void @may_return(i64 %i)
  unreachable
other:
  call void @may_return(i64 7)
  unreachable
}

; CHECK-LABEL: define {{.*}}@has_no_body(
; CHECK: call void @panic(i64 %i)
; CHECK: call void @panic(i64 7)
define ptx_kernel void @has_no_body(i1 %c, i64 %i) {
entry:
  br i1 %c, label %one, label %other
one:
  call void @panic(i64 %i)
  unreachable
other:
  call void @panic(i64 7)
  unreachable
}
