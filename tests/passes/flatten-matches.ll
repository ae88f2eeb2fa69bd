; A `match` whose arms only compute a little becomes selects.
;@ passes: flatten-matches
;@ pipeline: release

; An arm now runs on any operands, so it loses its promises.
; CHECK-LABEL: define {{.*}}@computes(
; CHECK-NOT: switch
; CHECK: = add i32 %x, 3
; CHECK-COUNT-3: select i1
; CHECK-NOT: phi
; CHECK: ret i32
define i32 @computes(i32 %key, i32 %x, ptr %p) {
entry:
  switch i32 %key, label %join [ i32 0, label %zero i32 1, label %one i32 5, label %five ]
zero:
  %sum = add nuw i32 %x, 3
  br label %join
one:
  %other = shl i32 %x, 2
  br label %join
five:
  %flipped = xor i32 %x, 9
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %sum, %zero ], [ %other, %one ], [ %flipped, %five ]
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@loads(
; CHECK: switch
define i32 @loads(i32 %key, i32 %x, ptr %p) {
entry:
  switch i32 %key, label %join [ i32 0, label %zero i32 1, label %one i32 5, label %five ]
zero:
  %sum = add nuw i32 %x, 3
  br label %join
one:
  %other = load i32, ptr %p
  br label %join
five:
  %flipped = xor i32 %x, 9
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %sum, %zero ], [ %other, %one ], [ %flipped, %five ]
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@may_divide_by_zero(
; CHECK: switch
define i32 @may_divide_by_zero(i32 %key, i32 %x, ptr %p) {
entry:
  switch i32 %key, label %join [ i32 0, label %zero i32 1, label %one i32 5, label %five ]
zero:
  %sum = add nuw i32 %x, 3
  br label %join
one:
  %other = udiv i32 100, %x
  br label %join
five:
  %flipped = xor i32 %x, 9
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %sum, %zero ], [ %other, %one ], [ %flipped, %five ]
  ret i32 %result
}

; The default does more, so one branch is left.
; CHECK-LABEL: define {{.*}}@encodes(
; CHECK-NOT: switch
; CHECK-COUNT-2: select i1
; CHECK: br i1
define i32 @encodes(i8 %letter, ptr %p) {
entry:
  switch i8 %letter, label %unknown [ i8 65, label %join i8 67, label %c i8 71, label %g ]
c:
  br label %join
g:
  br label %join
join:
  %code = phi i32 [ 0, %entry ], [ 1, %c ], [ 2, %g ]
  store i32 %code, ptr %p
  ret i32 %code
unknown:
  store i8 %letter, ptr %p
  ret i32 9
}

; Nested `if`s that only test, as a comparison of tuples makes them.
; CHECK-LABEL: define {{.*}}@compares_tuples(
; CHECK-NOT: br
; CHECK: ret i32
define i32 @compares_tuples(float %a, float %b, i32 %i, i32 %j) {
entry:
  %same = fcmp oeq float %a, %b
  br i1 %same, label %second, label %first
second:
  %earlier = icmp ugt i32 %i, %j
  br i1 %earlier, label %other, label %done
first:
  %less = fcmp olt float %a, %b
  br i1 %less, label %other, label %done
other:
  br label %done
done:
  %result = phi i32 [ %i, %second ], [ %i, %first ], [ %j, %other ]
  ret i32 %result
}
