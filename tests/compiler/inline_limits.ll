; Inlining stops where compile time would explode. awk repeats each line that ends in "; times N".
; RUN: awk '{ for (i = /; times [0-9]+$/ ? $NF : 1; i > 0; --i) print }' %s > %t.ll
; RUN: %lower --device %t.ll --rdc --kernel=k --passes=retarget,mark-accesses,inline | grep -v __warpsan_async_commit \
; RUN:   | FileCheck %s

declare void @__warpsan_async_commit()

define linkonce_odr void @small() {
  call void @__warpsan_async_commit()
  ret void
}

define linkonce_odr void @huge() {
  call void @__warpsan_async_commit() ; times 14999
  ret void
}

; Two copies fit the file's allowance of 40,000 instructions, and a third does not.
; CHECK-LABEL: define void @first.device(
; CHECK-NEXT: call void @huge.device()
; CHECK-NEXT: ret void
define void @first() {
  call void @huge() ; times 3
  ret void
}

; The allowance is spent, but a small function does not draw on it.
; CHECK-LABEL: define void @second.device(
; CHECK-NEXT: call void @huge.device()
; CHECK-NEXT: ret void
define void @second() {
  call void @huge()
  call void @small()
  ret void
}

; Nor does a kernel, which takes three copies. It then has over 40,000 instructions, and takes only small callees.
; CHECK-LABEL: define void @k.device(
; CHECK-NEXT: call void @huge.device()
; CHECK-NEXT: ret void
define void @k() {
  call void @huge() ; times 4
  call void @small()
  ret void
}
