; Private constant tables move to the generic space, and keep their name, alignment and contents.
;@ passes: generic-constants
;@ pipeline: release

; CHECK: @exported = addrspace(1) constant i32 1
; CHECK: @variable = internal addrspace(1) global i32 2
; CHECK: @banked = internal addrspace(4) constant i32 3
; CHECK: @table = internal unnamed_addr constant [2 x i32] [i32 4, i32 5], align 16
; CHECK: @cycle = internal constant ptr @cycle, align 8
@exported = addrspace(1) constant i32 1
@variable = internal addrspace(1) global i32 2
@banked = internal addrspace(4) constant i32 3
@table = internal unnamed_addr addrspace(1) constant [2 x i32] [i32 4, i32 5], align 16
@cycle = internal addrspace(1) constant ptr addrspacecast (ptr addrspace(1) @cycle to ptr), align 8

; CHECK-LABEL: define {{.*}}@address(
; CHECK-NEXT: ret ptr @table
define ptr @address() {
  ret ptr addrspacecast (ptr addrspace(1) @table to ptr)
}
