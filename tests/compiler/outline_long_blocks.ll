; awk repeats each line that ends in "; times N".
; RUN: awk '{ for (i = /; times [0-9]+$/ ? $NF : 1; i > 0; --i) print }' %s > %t.ll
; RUN: %lower --device %t.ll --kernel=k --passes=retarget,outline-long-blocks | FileCheck %s

; The first run is too short, and the local stays in the kernel's frame.
; CHECK-LABEL: define void @k.device(
; CHECK-COUNT-1900: store i32 0
; CHECK: alloca i32
; CHECK-COUNT-4: call void @k.device.
; CHECK-COUNT-100: store i32 1
; CHECK-NEXT: ret void
; CHECK: define internal void @k.device.{{.*}} section "warpsan_device_code"
define void @k(ptr %p) {
  store i32 0, ptr %p ; times 1900
  %local = alloca i32
  store i32 1, ptr %local ; times 2100
  ret void
}
