; Arithmetic on 64 bits whose result fits 32 is done in 32.
;@ passes: narrow-integers
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@fits_signed(
; CHECK: %[[NARROW:[0-9]+]] = add nuw nsw i32 %{{[0-9]+}}, 5
; CHECK: %[[WIDE:[0-9]+]] = zext nneg i32 %[[NARROW]] to i64
; CHECK: ret i64 %[[WIDE]]
define i64 @fits_signed(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = add i64 %small, 5
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@fits_unsigned(
; CHECK: %[[NARROW:[0-9]+]] = mul nuw i32 %
; CHECK: %[[WIDE:[0-9]+]] = zext i32 %[[NARROW]] to i64
; CHECK: ret i64 %[[WIDE]]
define i64 @fits_unsigned(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = mul i64 %small, %small
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@masks(
; CHECK: %[[NARROW:[0-9]+]] = and i32
; CHECK: %[[WIDE:[0-9]+]] = zext i32 %[[NARROW]] to i64
; CHECK: ret i64 %[[WIDE]]
define i64 @masks(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = and i64 %any, %large
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@divides(
; CHECK: %[[NARROW:[0-9]+]] = udiv i32 %word,
; CHECK: %[[WIDE:[0-9]+]] = zext i32 %[[NARROW]] to i64
; CHECK: ret i64 %[[WIDE]]
define i64 @divides(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = udiv i64 %large, %small
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@may_carry(
; CHECK: ret i64 %result
define i64 @may_carry(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = add i64 %large, 1
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@may_borrow(
; CHECK: [[LOW:%[0-9]+]] = sub nsw i32
; CHECK: sext i32 [[LOW]] to i64
define i64 @may_borrow(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = sub i64 %small, 1
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@has_a_wide_dividend(
; CHECK: ret i64 %result
define i64 @has_a_wide_dividend(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = urem i64 %any, 7
  ret i64 %result
}

; CHECK-LABEL: define {{.*}}@may_shift_far(
; CHECK: ret i64 %result
define i64 @may_shift_far(i64 %any, i16 %short, i32 %word) {
  %small = zext i16 %short to i64
  %large = zext i32 %word to i64
  %result = lshr i64 %large, %small
  ret i64 %result
}

; Both are positive in 64 bits, but not in 32.
; CHECK-LABEL: define {{.*}}@compares_signed(
; CHECK-NEXT: icmp ult i32 %x, %y
define i1 @compares_signed(i32 %x, i32 %y) {
  %left = zext i32 %x to i64
  %right = zext i32 %y to i64
  %less = icmp slt i64 %left, %right
  ret i1 %less
}

; CHECK-LABEL: define {{.*}}@counts_within(
; CHECK: phi i32 [ 0, %entry ]
; CHECK-NOT: phi i64
; CHECK: icmp ult i32 {{.*}}, 1000
define void @counts_within(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@counts_past(
; CHECK: %i = phi i64
; CHECK: icmp ult i64 %next, 4294967297
define void @counts_past(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4294967297
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@repeats_an_edge(
; CHECK: %[[LOW:[0-9]+]] = trunc i64 %x to i32
; CHECK: phi i32 [ 0, %entry ], [ %[[LOW]], %choose ], [ %[[LOW]], %choose ]
define i64 @repeats_an_edge(i64 %x, i32 %key) {
entry:
  %small = icmp ult i64 %x, 100
  br i1 %small, label %choose, label %join
choose:
  switch i32 %key, label %other [ i32 0, label %join i32 1, label %join ]
join:
  %result = phi i64 [ 0, %entry ], [ %x, %choose ], [ %x, %choose ]
  ret i64 %result
other:
  ret i64 %x
}

declare void @llvm.assume(i1)

; A binary search: the size only shrinks, and the place is assumed to be in bounds.
; CHECK-LABEL: define {{.*}}@halves(
; CHECK-NOT: phi i64
; CHECK: ret i64
define i64 @halves(ptr %keys, i32 %count) {
entry:
  %length = zext i32 %count to i64
  br label %loop
loop:
  %size = phi i64 [ %length, %entry ], [ %rest, %loop ]
  %base = phi i64 [ 0, %entry ], [ %chosen, %loop ]
  %half = lshr i64 %size, 1
  %middle = add i64 %base, %half
  %is_inside = icmp ult i64 %middle, %length
  call void @llvm.assume(i1 %is_inside)
  %at = getelementptr i8, ptr %keys, i64 %middle
  %is_above = load i1, ptr %at
  %chosen = select i1 %is_above, i64 %base, i64 %middle
  %rest = sub i64 %size, %half
  %more = icmp ugt i64 %rest, 1
  br i1 %more, label %loop, label %done
done:
  ret i64 %chosen
}

; A bound that is made from the value itself says nothing.
; CHECK-LABEL: define {{.*}}@assumes_its_own_bound(
; CHECK: %i = phi i64
define void @assumes_its_own_bound(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %is_below = icmp ult i64 %i, %next
  call void @llvm.assume(i1 %is_below)
  store volatile i64 %i, ptr %out
  br label %loop
}

; In 1,000 trips one variable rises by at most 255 each, and the other may pass 32 bits.
; CHECK-LABEL: define {{.*}}@rises(
; CHECK-NOT: %run = phi
; CHECK: %total = phi i64
define void @rises(ptr %data) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %run = phi i64 [ 0, %entry ], [ %kept, %loop ]
  %total = phi i64 [ 0, %entry ], [ %sum, %loop ]
  %byte = load volatile i8, ptr %data
  %step = zext i8 %byte to i64
  %longer = add i64 %run, %step
  %ends = icmp eq i8 %byte, 0
  %kept = select i1 %ends, i64 0, i64 %longer
  %large = shl i64 %step, 15
  %sum = add i64 %total, %large
  store volatile i64 %run, ptr %data
  store volatile i64 %total, ptr %data
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@matches(
; CHECK: switch i32 %word
; CHECK: switch i64 %any
define i32 @matches(i32 %word, i64 %any) {
entry:
  %tag = zext i32 %word to i64
  switch i64 %tag, label %wide [ i64 1, label %one  i64 7, label %two  i64 90, label %three ]
wide:
  switch i64 %any, label %one [ i64 1, label %three  i64 70, label %two ]
one:
  ret i32 1
two:
  ret i32 %word
three:
  unreachable
}

; Past its check, an index into elements of 12 bytes is extended anew, beside its product.
; CHECK-LABEL: define {{.*}}@past_its_check(
; CHECK: [[INDEX:%[0-9]+]] = sext i32 %word to i64
; CHECK-NEXT: getelementptr [12 x i8], ptr %start, i64 [[INDEX]]
; CHECK: getelementptr float, ptr %start, i64 %index
define void @past_its_check(ptr %start) {
  %word = load i32, ptr %start
  %index = zext i32 %word to i64
  %fits = icmp ult i64 %index, 1000
  br i1 %fits, label %next, label %end
next:
  %triple = getelementptr [12 x i8], ptr %start, i64 %index
  store i32 0, ptr %triple
  %single = getelementptr float, ptr %start, i64 %index
  store i32 1, ptr %single
  br label %end
end:
  ret void
}

; A counter that starts below its end never passes it.
; CHECK-LABEL: define {{.*}}@ends_on_equal(
; CHECK: phi i32
define void @ends_on_equal(ptr %out, i32 %count) {
entry:
  %small = lshr i32 %count, 2
  %wide = zext i32 %small to i64
  %end = add i64 %wide, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %out, i64 %i
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %is_last = icmp eq i64 %next, %end
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_start_at_its_end(
; CHECK-NOT: phi i32
; CHECK: phi i64
define void @may_start_at_its_end(ptr %out, i32 %count) {
entry:
  %small = lshr i32 %count, 2
  %end = zext i32 %small to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %out, i64 %i
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %is_last = icmp eq i64 %next, %end
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

; A length that loses one or two, and a copy of it that is undefined at first.
; CHECK-LABEL: define {{.*}}@consumes(
; CHECK-COUNT-2: phi i32
define void @consumes(ptr %text, i32 %count) {
entry:
  %whole = zext i32 %count to i64
  br label %loop
loop:
  %left = phi i64 [ %whole, %entry ], [ %rest, %step ]
  %saved = phi i64 [ undef, %entry ], [ %left, %step ]
  %is_empty = icmp eq i64 %left, 0
  br i1 %is_empty, label %done, label %step
step:
  %is_escape = load volatile i1, ptr %text
  %has_two = icmp ne i64 %left, 1
  %takes_two = and i1 %has_two, %is_escape
  %change = select i1 %takes_two, i64 -2, i64 -1
  %rest = add nsw i64 %change, %left
  br label %loop
done:
  store i64 %saved, ptr %text
  ret void
}

; CHECK-LABEL: define {{.*}}@may_take_too_much(
; CHECK-NOT: phi i32
; CHECK: phi i64
define void @may_take_too_much(ptr %text, i32 %count) {
entry:
  %whole = zext i32 %count to i64
  br label %loop
loop:
  %left = phi i64 [ %whole, %entry ], [ %rest, %step ]
  %is_empty = icmp eq i64 %left, 0
  br i1 %is_empty, label %done, label %step
step:
  %takes_two = load volatile i1, ptr %text
  %change = select i1 %takes_two, i64 -2, i64 -1
  %rest = add nsw i64 %change, %left
  br label %loop
done:
  ret void
}

; A sum over two loops, of which the constants give the trips.
; CHECK-LABEL: define {{.*}}@counts_in_a_nest(
; CHECK: inner:
; CHECK-NOT: phi i64
; CHECK: ret i64
define i64 @counts_in_a_nest(ptr %p) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next_row, %latch ]
  %before = phi i64 [ 0, %entry ], [ %sum, %latch ]
  br label %inner
inner:
  %count = phi i64 [ %before, %outer ], [ %sum, %inner ]
  %column = phi i64 [ 0, %outer ], [ %next_column, %inner ]
  %word = load volatile i16, ptr %p
  %step = zext i16 %word to i64
  %sum = add i64 %count, %step
  %next_column = add i64 %column, 4
  %row_ends = icmp eq i64 %next_column, 64
  br i1 %row_ends, label %latch, label %inner
latch:
  %next_row = add i64 %row, 192
  %ends = icmp eq i64 %next_row, 1728
  br i1 %ends, label %done, label %outer
done:
  ret i64 %sum
}

; With 4,097 rows of 16 it can pass 32 bits.
; CHECK-LABEL: define {{.*}}@counts_too_far(
; CHECK: inner:
; CHECK: %count = phi i64
define i64 @counts_too_far(ptr %p) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next_row, %latch ]
  %before = phi i64 [ 0, %entry ], [ %sum, %latch ]
  br label %inner
inner:
  %count = phi i64 [ %before, %outer ], [ %sum, %inner ]
  %column = phi i64 [ 0, %outer ], [ %next_column, %inner ]
  %word = load volatile i16, ptr %p
  %step = zext i16 %word to i64
  %sum = add i64 %count, %step
  %next_column = add i64 %column, 4
  %row_ends = icmp eq i64 %next_column, 64
  br i1 %row_ends, label %latch, label %inner
latch:
  %next_row = add i64 %row, 192
  %ends = icmp eq i64 %next_row, 786624
  br i1 %ends, label %done, label %outer
done:
  ret i64 %sum
}

; The outer counter misses its end.
; CHECK-LABEL: define {{.*}}@steps_past_the_end(
; CHECK: inner:
; CHECK: %count = phi i64
define i64 @steps_past_the_end(ptr %p) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next_row, %latch ]
  %before = phi i64 [ 0, %entry ], [ %sum, %latch ]
  br label %inner
inner:
  %count = phi i64 [ %before, %outer ], [ %sum, %inner ]
  %column = phi i64 [ 0, %outer ], [ %next_column, %inner ]
  %word = load volatile i16, ptr %p
  %step = zext i16 %word to i64
  %sum = add i64 %count, %step
  %next_column = add i64 %column, 4
  %row_ends = icmp eq i64 %next_column, 64
  br i1 %row_ends, label %latch, label %inner
latch:
  %next_row = add i64 %row, 192
  %ends = icmp eq i64 %next_row, 1729
  br i1 %ends, label %done, label %outer
done:
  ret i64 %sum
}
