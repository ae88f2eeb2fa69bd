; A constant of more than 32 operations becomes instructions, each part once. So does one that may leave shared memory.
;@ passes: unfold-constants

@object = addrspace(1) global i8 0
@tile = internal addrspace(3) global [64 x i8] undef

; CHECK-LABEL: define {{.*}}@large(
; CHECK: %[[WHOLE:.*]] = xor i64
; CHECK-NEXT: ret i64 %[[WHOLE]]
define i64 @large() {
  ret i64 xor (i64 add (i64 xor (i64 add (i64 xor (i64 add (i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64)), i64 2), i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64))), i64 3), i64 xor (i64 add (i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64)), i64 2), i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64)))), i64 4), i64 xor (i64 add (i64 xor (i64 add (i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64)), i64 2), i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64))), i64 3), i64 xor (i64 add (i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64)), i64 2), i64 xor (i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1), i64 ptrtoint (ptr addrspace(1) @object to i64)))))
}

; CHECK-LABEL: define {{.*}}@small(
; CHECK-NEXT: ret i64 add (
define i64 @small() {
  ret i64 add (i64 ptrtoint (ptr addrspace(1) @object to i64), i64 1)
}

; CHECK-LABEL: define {{.*}}@far(
; CHECK: = getelementptr i8, ptr %{{.*}}, i64 4294967296
define ptr @far() {
  ret ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 4294967296)
}
