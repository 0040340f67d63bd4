; RUN: %lower --device %s --kernel=k --passes=%checks,inline-runtime,optimise-device | FileCheck %s

; The optimiser deletes a load whose value is not used, but not its check.
; CHECK-LABEL: define void @k.device(
; CHECK: call { ptr, i32 } @__warpsan_read_part(
; CHECK-NOT: load i8
; CHECK: ret void
define void @k(ptr %p) {
  %unused = load i8, ptr %p
  ret void
}
