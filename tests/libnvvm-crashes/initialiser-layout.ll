; libnvvm puts the members of these two at the wrong offsets.

; CHECK-DAG: odd[16] = {1, 0, 0, 0, 0, 0, 0, 0, 2
; CHECK-DAG: lanes[8] = {1, 2, 3, 0, 9

@odd = addrspace(1) global [2 x i48] [i48 1, i48 2]
@lanes = addrspace(1) global { <3 x i8>, i8 } { <3 x i8> <i8 1, i8 2, i8 3>, i8 9 }
