; RUN: %lower --device %s --kernel=a_waits,b_never_waits --passes=%checks,inline-runtime,switch-fibers -o %t.ll
; RUN: llvm-extract -S --func=a_waits.device --func=b_never_waits.device %t.ll -o - | FileCheck %s \
; RUN:   --implicit-check-not=begin_lane --implicit-check-not=@__warpsan_pause --implicit-check-not=@__warpsan_pass_to

; CHECK-LABEL: define void @a_waits.device(
; CHECK: jump_fcontext
define void @a_waits() {
  call void @llvm.nvvm.barrier0()
  ret void
}

; CHECK-LABEL: define void @b_never_waits.device(
; CHECK-NOT: jump_fcontext
; CHECK: ret void
define void @b_never_waits() {
  ret void
}
