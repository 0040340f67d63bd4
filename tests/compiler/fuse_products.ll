; RUN: %lower --device %s --rdc --passes=apply-math-flags,retarget,fuse-products \
; RUN:   | FileCheck %s --implicit-check-not=contract

; CHECK-LABEL: @subtracted.device(
; CHECK: [[NEGATED:%.*]] = fneg float %x
; CHECK-NEXT: call float @llvm.fmuladd.f32(float [[NEGATED]], float %y, float %z)
define float @subtracted(float %x, float %y, float %z) {
  %product = fmul contract float %x, %y
  %result = fsub contract float %z, %product
  ret float %result
}

; As in __fmul_rn, and with -fmad=false.
; CHECK-LABEL: @kept_apart.device(
; CHECK-NEXT: fmul float
; CHECK-NEXT: fadd float
define float @kept_apart(float %x, float %y, float %z) {
  %product = fmul float %x, %y
  %result = fadd contract float %product, %z
  ret float %result
}

; The operands and the sum are flushed, and the product is not.
; CHECK-LABEL: @flushed.device(
; CHECK-COUNT-3: select
; CHECK-NEXT: call float @llvm.fmuladd.f32(
; CHECK: [[RESULT:%.*]] = select
; CHECK-NEXT: ret float [[RESULT]]
define float @flushed(float %x, float %y, float %z) "warpsan-ftz" {
  %product = fmul contract float %x, %y
  %result = fadd contract float %product, %z
  ret float %result
}
