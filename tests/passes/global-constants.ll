; Constant tables of the generic space move to global memory, and keep their name, alignment and contents.
;@ passes: global-constants

; CHECK: @variable = internal global i32 2
; CHECK: @banked = internal addrspace(4) constant i32 3
; CHECK: @table = internal unnamed_addr addrspace(1) constant [2 x i32] [i32 4, i32 5], align 16
; CHECK: @cycle = internal addrspace(1) constant ptr addrspacecast (ptr addrspace(1) @cycle to ptr), align 8
@variable = internal global i32 2
@banked = internal addrspace(4) constant i32 3
@table = internal unnamed_addr constant [2 x i32] [i32 4, i32 5], align 16
@cycle = internal constant ptr @cycle, align 8

; CHECK-LABEL: define {{.*}}@address(
; CHECK-NEXT: ret ptr addrspacecast (ptr addrspace(1) @table to ptr)
define ptr @address() {
  ret ptr @table
}
