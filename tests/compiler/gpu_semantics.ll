; RUN: %lower --device %s --rdc --passes=retarget,gpu-semantics | FileCheck %s

; CHECK: c"the NVVM intrinsic read.ptx.sreg.smid\00"

; CHECK-LABEL: @shift.device(
; CHECK: [[COUNT:%.*]] = call i32 @llvm.umin.i32(i32 %n, i32 31)
; CHECK: [[SHIFTED:%.*]] = shl i32 %x, [[COUNT]]
; CHECK: select i1 {{.*}}, i32 [[SHIFTED]], i32 0
define i32 @shift(i32 %x, i32 %n) {
  %result = shl i32 %x, %n
  ret i32 %result
}

; CHECK-LABEL: @divide.device(
; CHECK: [[BY_ZERO:%.*]] = icmp eq i32 %n, 0
; CHECK: [[SAFE:%.*]] = select i1 [[BY_ZERO]], i32 1, i32 %n
; CHECK: [[QUOTIENT:%.*]] = udiv i32 %x, [[SAFE]]
; CHECK: select i1 [[BY_ZERO]], i32 -1, i32 [[QUOTIENT]]
define i32 @divide(i32 %x, i32 %n) {
  %result = udiv i32 %x, %n
  ret i32 %result
}

; CHECK-LABEL: @harmless_constants.device(
; CHECK-NEXT: %shifted = shl i32 %x, 31
; CHECK-NEXT: %result = udiv i32 %shifted, 3
; CHECK-NEXT: ret i32 %result
define i32 @harmless_constants(i32 %x) {
  %shifted = shl i32 %x, 31
  %result = udiv i32 %shifted, 3
  ret i32 %result
}

; CHECK-LABEL: @convert.device(
; CHECK: [[WIDE:%.*]] = call i32 @llvm.fptosi.sat.i32.f32(float %x)
; CHECK: trunc i32 [[WIDE]] to i8
define i8 @convert(float %x) {
  %result = fptosi float %x to i8
  ret i8 %result
}

; An addition (4) of 4 bytes that releases (3); then blockIdx.y, which is number 7.
; CHECK-LABEL: @builtins.device(
; CHECK: call i64 @__warpsan_atomic(ptr %p, i64 4294967295, i64 0, i8 zeroext 4, i32 4, i8 zeroext 3,
; CHECK: call i32 @__warpsan_index(i32 7)
; CHECK: call i32 @__warpsan_barrier(
; CHECK: call void @__warpsan_unsupported(
; CHECK-NEXT: call void @__warpsan_unreachable()
define void @builtins(ptr %p) {
  %old = atomicrmw sub ptr %p, i32 1 release
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  call void @llvm.nvvm.barrier0()
  %unknown = call i32 @llvm.nvvm.read.ptx.sreg.smid()
  unreachable
}

; CHECK-NOT: @unused
define internal void @unused() {
  ret void
}
