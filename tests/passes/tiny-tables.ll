; A constant table whose entries fit 64 bits together is not read from memory.
;@ passes: tiny-tables
;@ pipeline: release

@inks = internal constant [8 x i8] c"\00\00\46\00\96\00\FF\00", align 2
@wide = internal constant [10 x i8] c"\00\00\46\00\96\00\FF\00\00\80", align 2
@variable = internal global [8 x i8] c"\00\00\46\00\96\00\FF\00", align 2

; 0xff964600
; CHECK-LABEL: define {{.*}}@tiny(
; CHECK: [[COUNT:%[0-9]+]] = mul i32 {{%[0-9]+}}, 8
; CHECK: [[LOW:%[0-9]+]] = lshr i32 -6928896, [[COUNT]]
; CHECK: and i32 [[LOW]], 255
; CHECK-NOT: load
define i16 @tiny(i64 %index) {
  %at = getelementptr inbounds i16, ptr @inks, i64 %index
  %entry = load i16, ptr %at
  ret i16 %entry
}

; CHECK-LABEL: define {{.*}}@too_wide(
; CHECK: %entry = load
define i16 @too_wide(i64 %index) {
  %at = getelementptr inbounds i16, ptr @wide, i64 %index
  %entry = load i16, ptr %at
  ret i16 %entry
}

; CHECK-LABEL: define {{.*}}@may_change(
; CHECK: %entry = load
define i16 @may_change(i64 %index) {
  %at = getelementptr inbounds i16, ptr @variable, i64 %index
  %entry = load i16, ptr %at
  ret i16 %entry
}
