; An array's first values go if only what has been pushed is read.
;@ passes: drop-unread-values
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@pushed(
; CHECK-NOT: memset
; CHECK: ret i32
define i32 @pushed(ptr %from) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 400, i1 false)
  br label %collect
collect:
  %length = phi i64 [ 0, %entry ], [ %longer, %collect ]
  %item = load volatile i32, ptr %from
  %longer = add i64 %length, 1
  %top = getelementptr i32, ptr %slot, i64 %length
  store i32 %item, ptr %top
  %has_room = icmp ult i64 %longer, 99
  %is_wanted = icmp ne i32 %item, 0
  %collects = and i1 %has_room, %is_wanted
  br i1 %collects, label %collect, label %head
head:
  %i = phi i64 [ 0, %collect ], [ %next, %body ]
  %sum = phi i32 [ 0, %collect ], [ %more, %body ]
  %goes_on = icmp ult i64 %i, %longer
  br i1 %goes_on, label %body, label %done
body:
  %at = getelementptr i32, ptr %slot, i64 %i
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nuw nsw i64 %i, 1
  br label %head
done:
  ret i32 %sum
}

; CHECK-LABEL: define {{.*}}@starts_with_two(
; CHECK: @llvm.memset.p0.i64(ptr %slot, i8 0, i64 8,
define i32 @starts_with_two(ptr %from) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 400, i1 false)
  br label %collect
collect:
  %length = phi i64 [ 2, %entry ], [ %longer, %collect ]
  %item = load volatile i32, ptr %from
  %longer = add i64 %length, 1
  %top = getelementptr i32, ptr %slot, i64 %length
  store i32 %item, ptr %top
  %has_room = icmp ult i64 %longer, 99
  %is_wanted = icmp ne i32 %item, 0
  %collects = and i1 %has_room, %is_wanted
  br i1 %collects, label %collect, label %head
head:
  %i = phi i64 [ 0, %collect ], [ %next, %body ]
  %sum = phi i32 [ 0, %collect ], [ %more, %body ]
  %goes_on = icmp ult i64 %i, %longer
  br i1 %goes_on, label %body, label %done
body:
  %at = getelementptr i32, ptr %slot, i64 %i
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nuw nsw i64 %i, 1
  br label %head
done:
  ret i32 %sum
}

; CHECK-LABEL: define {{.*}}@reads_one_more(
; CHECK: @llvm.memset.p0.i64(ptr %slot, i8 0, i64 400,
define i32 @reads_one_more(ptr %from) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 400, i1 false)
  br label %collect
collect:
  %length = phi i64 [ 0, %entry ], [ %longer, %collect ]
  %item = load volatile i32, ptr %from
  %longer = add i64 %length, 1
  %top = getelementptr i32, ptr %slot, i64 %length
  store i32 %item, ptr %top
  %has_room = icmp ult i64 %longer, 99
  %is_wanted = icmp ne i32 %item, 0
  %collects = and i1 %has_room, %is_wanted
  br i1 %collects, label %collect, label %head
head:
  %i = phi i64 [ 0, %collect ], [ %next, %body ]
  %sum = phi i32 [ 0, %collect ], [ %more, %body ]
  %goes_on = icmp ule i64 %i, %longer
  br i1 %goes_on, label %body, label %done
body:
  %at = getelementptr i32, ptr %slot, i64 %i
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nuw nsw i64 %i, 1
  br label %head
done:
  ret i32 %sum
}

; CHECK-LABEL: define {{.*}}@leaves_a_gap(
; CHECK: @llvm.memset.p0.i64(ptr %slot, i8 0, i64 400,
define i32 @leaves_a_gap(ptr %from) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 0, i64 400, i1 false)
  br label %collect
collect:
  %length = phi i64 [ 0, %entry ], [ %longer, %collect ]
  %item = load volatile i32, ptr %from
  %longer = add i64 %length, 2
  %top = getelementptr i32, ptr %slot, i64 %length
  store i32 %item, ptr %top
  %has_room = icmp ult i64 %longer, 99
  %is_wanted = icmp ne i32 %item, 0
  %collects = and i1 %has_room, %is_wanted
  br i1 %collects, label %collect, label %head
head:
  %i = phi i64 [ 0, %collect ], [ %next, %body ]
  %sum = phi i32 [ 0, %collect ], [ %more, %body ]
  %goes_on = icmp ult i64 %i, %longer
  br i1 %goes_on, label %body, label %done
body:
  %at = getelementptr i32, ptr %slot, i64 %i
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nuw nsw i64 %i, 1
  br label %head
done:
  ret i32 %sum
}
