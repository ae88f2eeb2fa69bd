; An array gets its first values only as far as it is read.
;@ passes: shorten-fills
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@by_call(
; CHECK-NOT: memset
; CHECK: freeze i64 %count
; CHECK-COUNT-4: store i32 16843009
; CHECK: store i32 5
define i32 @by_call(ptr %from, i64 %place) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 1, i64 400, i1 false)
  br label %filled
filled:
  %wanted = load i64, ptr %from
  %count = call i64 @llvm.umin.i64(i64 %wanted, i64 99)
  %target = getelementptr i32, ptr %slot, i64 %place
  store i32 5, ptr %target
  br label %head
head:
  %i = phi i64 [ 0, %filled ], [ %next, %body ]
  %sum = phi i32 [ 0, %filled ], [ %more, %body ]
  %goes_on = icmp ult i64 %i, %count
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

; CHECK-LABEL: define {{.*}}@by_loop(
; CHECK-NOT: store
; CHECK: freeze i64 %count
; CHECK-COUNT-4: store float 1.5
; CHECK: store i32 5
define i32 @by_loop(ptr %from, i64 %place) {
entry:
  %slot = alloca [400 x i8], align 4
  br label %fill
fill:
  %k = phi i64 [ 0, %entry ], [ %later, %fill ]
  %cell = getelementptr float, ptr %slot, i64 %k
  store float 1.5, ptr %cell
  %later = add i64 %k, 1
  %fills_on = icmp ult i64 %later, 100
  br i1 %fills_on, label %fill, label %filled
filled:
  %wanted = load i64, ptr %from
  %count = call i64 @llvm.umin.i64(i64 %wanted, i64 99)
  %target = getelementptr i32, ptr %slot, i64 %place
  store i32 5, ptr %target
  br label %head
head:
  %i = phi i64 [ 0, %filled ], [ %next, %body ]
  %sum = phi i32 [ 0, %filled ], [ %more, %body ]
  %goes_on = icmp ult i64 %i, %count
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
; CHECK: call void @llvm.memset
define i32 @reads_one_more(ptr %from, i64 %place) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 1, i64 400, i1 false)
  br label %filled
filled:
  %wanted = load i64, ptr %from
  %count = call i64 @llvm.umin.i64(i64 %wanted, i64 99)
  %target = getelementptr i32, ptr %slot, i64 %place
  store i32 5, ptr %target
  br label %head
head:
  %i = phi i64 [ 0, %filled ], [ %next, %body ]
  %sum = phi i32 [ 0, %filled ], [ %more, %body ]
  %goes_on = icmp ule i64 %i, %count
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

; CHECK-LABEL: define {{.*}}@is_written_before_the_count(
; CHECK: call void @llvm.memset
define i32 @is_written_before_the_count(ptr %from, i64 %place) {
entry:
  %slot = alloca [400 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %slot, i8 1, i64 400, i1 false)
  br label %filled
filled:
  store i32 7, ptr %slot
  %wanted = load i64, ptr %from
  %count = call i64 @llvm.umin.i64(i64 %wanted, i64 99)
  %target = getelementptr i32, ptr %slot, i64 %place
  store i32 5, ptr %target
  br label %head
head:
  %i = phi i64 [ 0, %filled ], [ %next, %body ]
  %sum = phi i32 [ 0, %filled ], [ %more, %body ]
  %goes_on = icmp ult i64 %i, %count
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
