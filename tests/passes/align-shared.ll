; Shared arrays are aligned for vector accesses.
;@ passes: align-shared
;@ pipeline: release

; A multiple of 16 bytes.
; CHECK: @tile = {{.*}}, align 16
@tile = internal addrspace(3) global [8 x float] undef, align 4

; A larger alignment stays.
; CHECK: @swizzled = {{.*}}, align 128
@swizzled = internal addrspace(3) global [8 x float] undef, align 128

; Any other size would leave a gap.
; CHECK: @odd = {{.*}}, align 4
@odd = internal addrspace(3) global [5 x float] undef, align 4

; Only shared memory.
; CHECK: @table = {{.*}}, align 4
@table = addrspace(1) global [8 x float] zeroinitializer, align 4
