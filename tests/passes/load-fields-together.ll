; The fields in one aligned part of an element of a `&[T]` are loaded where the first is.
;@ passes: load-fields-together
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@two_words(
; CHECK: %[[WHOLE:[0-9]+]] = load <4 x i32>, ptr {{.*}}, align 16
; CHECK: %[[SECOND:[0-9]+]] = extractelement <4 x i32> %[[WHOLE]], i{{32|64}} 3
; CHECK-NOT: load
; CHECK: store i32 %[[SECOND]]
define ptx_kernel void @two_words(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@a_double(
; CHECK: %[[WHOLE:[0-9]+]] = load <4 x i32>
; CHECK: extractelement <4 x i32> %[[WHOLE]], i{{32|64}} 2
; CHECK: extractelement <4 x i32> %[[WHOLE]], i{{32|64}} 3
; CHECK: %[[SECOND:[0-9]+]] = bitcast <2 x i32> {{.*}} to double
; CHECK: store double %[[SECOND]]
define ptx_kernel void @a_double(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 8
  %second = load double, ptr %field, align 4
  store double %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@lies_in_another_part(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @lies_in_another_part(ptr noalias readonly align 8 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@is_barely_aligned(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @is_barely_aligned(ptr noalias readonly align 4 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@lies_in_the_next_element(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @lies_in_the_next_element(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 16
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@has_another_stride(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @has_another_stride(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [20 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@straddles_words(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @straddles_words(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 6
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@is_a_byte(
; CHECK: load <4 x i32>
; CHECK: %[[SECOND:[0-9]+]] = trunc i32 {{.*}} to i8
; CHECK: store i8 %[[SECOND]]
define ptx_kernel void @is_a_byte(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i8, ptr %field, align 4
  store i8 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@is_volatile(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @is_volatile(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load volatile i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_be_written(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @may_be_written(ptr noalias align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@may_be_aliased(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @may_be_aliased(ptr readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:16" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@is_not_readable(
; CHECK: %first = load
; CHECK: %second = load
define ptx_kernel void @is_not_readable(ptr noalias readonly align 16 %items, i64 %len, i64 %i, i1 %wanted, ptr %out) "slices"="0:0" {
entry:
  %item = getelementptr [16 x i8], ptr %items, i64 %i
  %first = load i32, ptr %item
  br i1 %wanted, label %then, label %done
then:
  %field = getelementptr i8, ptr %item, i64 12
  %second = load i32, ptr %field, align 4
  store i32 %second, ptr %out
  br label %done
done:
  ret void
}
