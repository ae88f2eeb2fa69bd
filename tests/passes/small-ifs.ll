; An `if` that picks between two numbers becomes a select, unless one of them may be a tag.
;@ passes: small-ifs
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@magnitude(
; CHECK: %[[SIZE:[0-9]+]] = select i1 %is_negative, i32 %{{.*}}, i32 %x
; CHECK-NEXT: br i1 true
; CHECK: ret i32 %[[SIZE]]
define i32 @magnitude(i32 %x) {
entry:
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %negate, label %join
negate:
  %opposite = sub i32 0, %x
  br label %join
join:
  %size = phi i32 [ %opposite, %negate ], [ %x, %entry ]
  ret i32 %size
}

; CHECK-LABEL: define {{.*}}@option(
; CHECK-NOT: select
; CHECK: %tag = phi
define i32 @option(i32 %x) {
entry:
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %none, label %join
none:
  br label %join
join:
  %tag = phi i32 [ 0, %none ], [ 1, %entry ]
  ret i32 %tag
}

; CHECK-LABEL: define {{.*}}@may_trap(
; CHECK-NOT: select
; CHECK: %result = phi
define i32 @may_trap(i32 %x, i32 %y) {
entry:
  %is_safe = icmp ne i32 %y, 0
  br i1 %is_safe, label %divide, label %join
divide:
  %quotient = udiv i32 %x, %y
  br label %join
join:
  %result = phi i32 [ %quotient, %divide ], [ %x, %entry ]
  ret i32 %result
}
