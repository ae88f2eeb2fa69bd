; A field is loaded where its element is first read, if that takes it out of a loop or saves a wait for memory.
;@ passes: load-fields-early
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@out_of_a_loop(
; CHECK: %first = load
; CHECK: load i32
; CHECK: loop:
define ptx_kernel void @out_of_a_loop(ptr noalias readonly align 4 %items, i64 %len, i64 %i, ptr %out) "slices"="0:64" {
entry:
  %item = getelementptr [64 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item, align 4
  br label %loop
loop:
  %wanted = load volatile i1, ptr %out
  br i1 %wanted, label %body, label %done
body:
  %field = getelementptr i8, ptr %item, i64 60
  %second = load i32, ptr %field, align 4
  store volatile i32 %second, ptr %out
  br label %loop
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_not_exist(
; CHECK: body:
; CHECK: %second = load
define ptx_kernel void @may_not_exist(ptr noalias readonly align 4 %items, i64 %len, i64 %i, ptr %out) "slices"="0:64" {
entry:
  %item = getelementptr [64 x i8], ptr %items, i64 %i
  br label %loop
loop:
  %wanted = load volatile i1, ptr %out
  br i1 %wanted, label %body, label %done
body:
  %field = getelementptr i8, ptr %item, i64 60
  %second = load i32, ptr %field, align 4
  store volatile i32 %second, ptr %out
  br label %loop
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@in_the_next_element(
; CHECK: body:
; CHECK: %second = load
define ptx_kernel void @in_the_next_element(ptr noalias readonly align 4 %items, i64 %len, i64 %i, ptr %out) "slices"="0:64" {
entry:
  %item = getelementptr [64 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item, align 4
  br label %loop
loop:
  %wanted = load volatile i1, ptr %out
  br i1 %wanted, label %body, label %done
body:
  %field = getelementptr i8, ptr %item, i64 64
  %second = load i32, ptr %field, align 4
  store volatile i32 %second, ptr %out
  br label %loop
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@behind_a_branch(
; CHECK: %first = load
; CHECK: load i32
; CHECK: then:
define ptx_kernel void @behind_a_branch(ptr noalias readonly align 4 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:64" {
entry:
  %item = getelementptr [64 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item, align 4
  br i1 %wanted, label %then, label %join
then:
  store i32 %first, ptr %out
  br label %join
join:
  %field = getelementptr i8, ptr %item, i64 40
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@in_the_cache(
; CHECK: join:
; CHECK: %second = load
define ptx_kernel void @in_the_cache(ptr noalias readonly align 4 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:64" {
entry:
  %item = getelementptr [64 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item, align 4
  br i1 %wanted, label %then, label %join
then:
  store i32 %first, ptr %out
  br label %join
join:
  %field = getelementptr i8, ptr %item, i64 8
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_not_be_needed(
; CHECK: join:
; CHECK: %second = load
define ptx_kernel void @may_not_be_needed(ptr noalias readonly align 4 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:64" {
entry:
  %item = getelementptr [64 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item, align 4
  br i1 %wanted, label %then, label %done
then:
  store i32 %first, ptr %out
  br label %join
join:
  %field = getelementptr i8, ptr %item, i64 40
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}
