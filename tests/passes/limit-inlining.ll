; libnvvm may not inline into text code, or into a function that would become huge.
;@ passes: limit-inlining
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@called_by_text_code(
; CHECK-SAME: ) #0
define void @called_by_text_code() {
  ret void
}

; CHECK-LABEL: define {{.*}}@must_be_inlined(
; CHECK-SAME: ) #1
define void @must_be_inlined() alwaysinline {
  ret void
}

; CHECK-LABEL: define {{.*}}@called_by_a_small_kernel(
; CHECK-SAME: ) {
define void @called_by_a_small_kernel() {
  ret void
}

define void @text_code() optsize {
  call void @called_by_text_code()
  call void @must_be_inlined()
  ret void
}

define ptx_kernel void @small() {
  call void @called_by_a_small_kernel()
  ret void
}

; Each level calls the next eight times, and only the first would pass 20,000 instructions.
define void @level0() {
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  call void @level1()
  ret void
}

; CHECK-LABEL: define {{.*}}@level1(
; CHECK-SAME: ) #0
define void @level1() {
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  call void @level2()
  ret void
}

; CHECK-LABEL: define {{.*}}@level2(
; CHECK-SAME: ) {
define void @level2() {
  call void @level3()
  call void @level3()
  call void @level3()
  call void @level3()
  call void @level3()
  call void @level3()
  call void @level3()
  call void @level3()
  ret void
}

define void @level3() {
  call void @level4()
  call void @level4()
  call void @level4()
  call void @level4()
  call void @level4()
  call void @level4()
  call void @level4()
  call void @level4()
  ret void
}

define void @level4() {
  call void @level5()
  call void @level5()
  call void @level5()
  call void @level5()
  call void @level5()
  call void @level5()
  call void @level5()
  call void @level5()
  ret void
}

define void @level5() {
  ret void
}

; CHECK: attributes #0 = { noinline }
; CHECK: attributes #1 = { alwaysinline }
