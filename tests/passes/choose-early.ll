; A row of choices moves up to its conditions if those are more than a thread has predicates.
;@ passes: choose-early
;@ pipeline: release

; CHECK-LABEL: define {{.*}}@eight(
; CHECK: = zext i1
; CHECK: %[[LAST:[0-9]+]] = select i1 %c8
; CHECK-NEXT: asm sideeffect "", "r"(i32 %[[LAST]])
; CHECK: arm:
define i32 @eight(i32 %x, i32 %y, i1 %wanted) {
entry:
  %c1 = icmp ult i32 %x, 10
  %c2 = icmp ult i32 %x, 20
  %c3 = icmp ult i32 %x, 30
  %c4 = icmp ult i32 %x, 40
  %c5 = icmp ult i32 %x, 50
  %c6 = icmp ult i32 %x, 60
  %c7 = icmp ult i32 %x, 70
  %c8 = icmp ult i32 %x, 80
  br i1 %wanted, label %arm, label %other
arm:
  %c0 = icmp ult i32 %x, %y
  %s0 = zext i1 %c0 to i32
  %s1 = select i1 %c1, i32 2, i32 %s0
  %s2 = select i1 %c2, i32 3, i32 %s1
  %s3 = select i1 %c3, i32 4, i32 %s2
  %s4 = select i1 %c4, i32 5, i32 %s3
  %s5 = select i1 %c5, i32 6, i32 %s4
  %s6 = select i1 %c6, i32 7, i32 %s5
  %s7 = select i1 %c7, i32 8, i32 %s6
  %s8 = select i1 %c8, i32 9, i32 %s7
  ret i32 %s8
other:
  ret i32 -1
}

; CHECK-LABEL: define {{.*}}@three(
; CHECK: arm:
; CHECK: %s1 = select
define i32 @three(i32 %x, i32 %y, i1 %wanted) {
entry:
  %c1 = icmp ult i32 %x, 10
  %c2 = icmp ult i32 %x, 20
  %c3 = icmp ult i32 %x, 30
  br i1 %wanted, label %arm, label %other
arm:
  %c0 = icmp ult i32 %x, %y
  %s0 = zext i1 %c0 to i32
  %s1 = select i1 %c1, i32 2, i32 %s0
  %s2 = select i1 %c2, i32 3, i32 %s1
  %s3 = select i1 %c3, i32 4, i32 %s2
  ret i32 %s3
other:
  ret i32 -1
}

; Two rows start with one value, which goes with the earlier.
; CHECK-LABEL: define {{.*}}@share_a_start(
; CHECK: = zext i8
; CHECK: second:
; CHECK-NOT: zext
; CHECK: arm:
define i32 @share_a_start(i32 %x, i32 %y, i8 %byte, i1 %a, i1 %b) {
entry:
  %c1 = icmp ult i32 %x, 10
  %c2 = icmp ult i32 %x, 20
  %c3 = icmp ult i32 %x, 30
  %c4 = icmp ult i32 %x, 40
  %c5 = icmp ult i32 %x, 50
  %c6 = icmp ult i32 %x, 60
  %c7 = icmp ult i32 %x, 70
  %c8 = icmp ult i32 %x, 80
  br i1 %a, label %second, label %other
second:
  %d1 = icmp ult i32 %y, 10
  %d2 = icmp ult i32 %y, 20
  %d3 = icmp ult i32 %y, 30
  %d4 = icmp ult i32 %y, 40
  %d5 = icmp ult i32 %y, 50
  %d6 = icmp ult i32 %y, 60
  %d7 = icmp ult i32 %y, 70
  %d8 = icmp ult i32 %y, 80
  br i1 %b, label %arm, label %other
arm:
  %first = zext i8 %byte to i32
  %s1 = select i1 %c1, i32 2, i32 %first
  %s2 = select i1 %c2, i32 3, i32 %s1
  %s3 = select i1 %c3, i32 4, i32 %s2
  %s4 = select i1 %c4, i32 5, i32 %s3
  %s5 = select i1 %c5, i32 6, i32 %s4
  %s6 = select i1 %c6, i32 7, i32 %s5
  %s7 = select i1 %c7, i32 8, i32 %s6
  %s8 = select i1 %c8, i32 9, i32 %s7
  %t1 = select i1 %d1, i32 2, i32 %first
  %t2 = select i1 %d2, i32 3, i32 %t1
  %t3 = select i1 %d3, i32 4, i32 %t2
  %t4 = select i1 %d4, i32 5, i32 %t3
  %t5 = select i1 %d5, i32 6, i32 %t4
  %t6 = select i1 %d6, i32 7, i32 %t5
  %t7 = select i1 %d7, i32 8, i32 %t6
  %t8 = select i1 %d8, i32 9, i32 %t7
  %sum = add i32 %s8, %t8
  ret i32 %sum
other:
  ret i32 -1
}
