; RUN: %lower --device %s --passes=translate-ptx | FileCheck %s --implicit-check-not='call{{.*}} asm'

; CHECK: c"the PTX instruction 'frobnicate.b32 %0' (the opcode is not known)\00"
; CHECK: c"the PTX instruction 'add.odd.s32 %0, %1, 1' (.odd is not known here)\00"

@threadIdx = external addrspace(1) global { i32, i32, i32 }

; CHECK-LABEL: define i32 @arithmetic(
; CHECK: add i32 %x, 1
; CHECK-NOT: __warpsan_unsupported
define i32 @arithmetic(i32 %x) {
  %sum = call i32 asm "add.s32 $0, $1, 1;", "=r,r"(i32 %x)
  ret i32 %sum
}

; Only a rounding mode other than the default needs the runtime.
; CHECK-LABEL: define float @rounding(
; CHECK: fadd float
; CHECK: call float @__warpsan_math_addf(float {{.*}}, float {{.*}}, i8 zeroext 1)
define float @rounding(float %x) {
  %nearest = call float asm "add.rn.f32 $0, $1, $1;", "=f,f"(float %x)
  %to_zero = call float asm "add.rz.f32 $0, $1, $1;", "=f,f"(float %nearest)
  ret float %to_zero
}

; A plain load stays one, for later passes to check. One with an order is an atomic load (0) that acquires (2) at the
; device's scope (2).
; CHECK-LABEL: define void @loads(
; CHECK: load i32, ptr %p, align 4
; CHECK: call i64 @__warpsan_atomic(ptr %p, i64 {{.*}}, i64 0, i8 zeroext 0, i32 4, i8 zeroext 2, i8 zeroext 3)
define void @loads(ptr %p) {
  %plain = call i32 asm "ld.global.u32 $0, [$1];", "=r,l"(ptr %p)
  %ordered = call i32 asm "ld.acquire.gpu.u32 $0, [$1];", "=r,l"(ptr %p)
  ret void
}

; CHECK-LABEL: define i32 @index(
; CHECK: call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
define i32 @index() {
  %y = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @threadIdx, i64 4)
  ret i32 %y
}

; What is not understood stops the program only if it is reached.
; CHECK-LABEL: define void @unknown(
; CHECK-COUNT-2: call void @__warpsan_unsupported(
define void @unknown(i32 %x) {
  %opcode = call i32 asm "frobnicate.b32 $0;", "=r"()
  %modifier = call i32 asm "add.odd.s32 $0, $1, 1;", "=r,r"(i32 %x)
  ret void
}
