; A comparison that intervals or launch bounds decide becomes a constant.
;@ passes: fold-known
;@ pipeline: release

declare i32 @nvvm.read.ptx.sreg.tid.x()
declare i32 @nvvm.read.ptx.sreg.tid.y()
declare i32 @nvvm.read.ptx.sreg.ntid.x()

; CHECK-LABEL: define {{.*}}@has_few_threads(
; CHECK: store i1 true
define ptx_kernel void @has_few_threads(ptr %out) "maxntidx"="64" {
  %register = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp ult i32 %register, 64
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@has_one_more(
; CHECK: store i1 %test
define ptx_kernel void @has_one_more(ptr %out) "maxntidx"="65" {
  %register = call i32 @nvvm.read.ptx.sreg.tid.x()
  %test = icmp ult i32 %register, 64
  store i1 %test, ptr %out
  ret void
}

; Any one side may be as long as the product of the bounds.
; CHECK-LABEL: define {{.*}}@bounds_the_product(
; CHECK: store i1 %test
define ptx_kernel void @bounds_the_product(ptr %out) "maxntidx"="16" "maxntidy"="16" {
  %register = call i32 @nvvm.read.ptx.sreg.tid.y()
  %test = icmp ult i32 %register, 64
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@has_one_size(
; CHECK: store i1 false
define ptx_kernel void @has_one_size(ptr %out) "reqntidx"="64" {
  %register = call i32 @nvvm.read.ptx.sreg.ntid.x()
  %test = icmp ult i32 %register, 64
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@may_be_smaller(
; CHECK: store i1 %test
define ptx_kernel void @may_be_smaller(ptr %out) "maxntidx"="64" {
  %register = call i32 @nvvm.read.ptx.sreg.ntid.x()
  %test = icmp ult i32 %register, 64
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@follows_a_branch(
; CHECK: store volatile i1 false
define void @follows_a_branch(ptr %out, i8 %x) {
entry:
  %small = icmp ult i8 %x, 200
  br i1 %small, label %then, label %done
then:
  %third = udiv i8 %x, 3
  %sum = add i8 %third, 34
  %test = icmp ugt i8 %sum, 100
  store volatile i1 %test, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_pass(
; CHECK: store volatile i1 %test
define void @may_pass(ptr %out, i8 %x) {
entry:
  %small = icmp ult i8 %x, 200
  br i1 %small, label %then, label %done
then:
  %third = udiv i8 %x, 3
  %sum = add i8 %third, 35
  %test = icmp ugt i8 %sum, 100
  store volatile i1 %test, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@goes_there_either_way(
; CHECK: store volatile i1 %test
define void @goes_there_either_way(ptr %out, i8 %x) {
entry:
  %small = icmp ult i8 %x, 200
  br i1 %small, label %then, label %then
then:
  %third = udiv i8 %x, 3
  %sum = add i8 %third, 34
  %test = icmp ugt i8 %sum, 100
  store volatile i1 %test, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_wrap(
; CHECK: store volatile i1 %test
define void @may_wrap(ptr %out, i8 %x) {
entry:
  %small = icmp ult i8 %x, 200
  br i1 %small, label %then, label %done
then:
  %third = udiv i8 %x, 3
  %sum = add i8 %third, 200
  %test = icmp ugt i8 %sum, 100
  store volatile i1 %test, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@has_few_trips(
; CHECK: store volatile i1 true
define void @has_few_trips(ptr %out) {
entry:
  br label %loop
loop:
  %count = phi i16 [ 1, %entry ], [ %counted, %loop ]
  %offset = phi i32 [ 0, %entry ], [ %next, %loop ]
  %test = icmp ult i32 %offset, 1000000
  store volatile i1 %test, ptr %out
  %counted = add nuw i16 %count, 1
  %next = add i32 %offset, 3
  %more = icmp ult i16 %counted, 10
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A counter that nothing reads may become poison while the loop goes on.
; CHECK-LABEL: define {{.*}}@outlasts_a_counter(
; CHECK: store volatile i1 %test
define void @outlasts_a_counter(ptr %out) {
entry:
  br label %loop
loop:
  %count = phi i16 [ 1, %entry ], [ %counted, %loop ]
  %offset = phi i32 [ 0, %entry ], [ %next, %loop ]
  %test = icmp ult i32 %offset, 1000000
  store volatile i1 %test, ptr %out
  %counted = add nuw i16 %count, 1
  %next = add i32 %offset, 3
  %more = load volatile i1, ptr %out
  br i1 %more, label %loop, label %done
done:
  ret void
}

@pairs = internal constant [12 x i8] c"\09\00\01\00\00\01\05\00\03\00\02\00"
@settable = internal global [12 x i8] c"\09\00\01\00\00\01\05\00\03\00\02\00"

; CHECK-LABEL: define {{.*}}@is_below_in_its_field(
; CHECK: store i1 true
define void @is_below_in_its_field(ptr %out, i64 %index) {
  %pair = getelementptr [2 x i16], ptr @pairs, i64 %index
  %field = getelementptr i8, ptr %pair, i64 2
  %entry = load i16, ptr %field
  %test = icmp ult i16 %entry, 6
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@reaches_the_greatest(
; CHECK: store i1 %test
define void @reaches_the_greatest(ptr %out, i64 %index) {
  %pair = getelementptr [2 x i16], ptr @pairs, i64 %index
  %field = getelementptr i8, ptr %pair, i64 2
  %entry = load i16, ptr %field
  %test = icmp ult i16 %entry, 5
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@is_in_the_other_field(
; CHECK: store i1 %test
define void @is_in_the_other_field(ptr %out, i64 %index) {
  %pair = getelementptr [2 x i16], ptr @pairs, i64 %index
  %field = getelementptr i8, ptr %pair, i64 0
  %entry = load i16, ptr %field
  %test = icmp ult i16 %entry, 256
  store i1 %test, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@may_change(
; CHECK: store i1 %test
define void @may_change(ptr %out, i64 %index) {
  %pair = getelementptr [2 x i16], ptr @settable, i64 %index
  %field = getelementptr i8, ptr %pair, i64 2
  %entry = load i16, ptr %field
  %test = icmp ult i16 %entry, 6
  store i1 %test, ptr %out
  ret void
}
