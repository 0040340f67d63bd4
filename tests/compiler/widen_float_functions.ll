; RUN: %lower --device %s --rdc --passes=retarget,widen-float-functions | FileCheck %s

declare float @tanhf(float)
declare float @llvm.pow.f32(float, float)
declare float @fmodf(float, float)
declare double @erf(double)

; CHECK-LABEL: @library.device(
; CHECK-NEXT: [[WIDE:%.*]] = fpext float %x to double
; CHECK-NEXT: [[RESULT:%.*]] = call double @tanh(double [[WIDE]])
; CHECK-NEXT: fptrunc double [[RESULT]] to float
define float @library(float %x) {
  %result = call float @tanhf(float %x)
  ret float %result
}

; CHECK-LABEL: @intrinsic.device(
; CHECK: call double @pow(double %{{.*}}, double %{{.*}})
define float @intrinsic(float %x, float %y) {
  %result = call float @llvm.pow.f32(float %x, float %y)
  ret float %result
}

; libmvec has no fmod, and the last letter of erf is no suffix.
; CHECK-LABEL: @kept.device(
; CHECK-NEXT: call float @fmodf(
; CHECK-NEXT: call double @erf(
define float @kept(float %x, double %y) {
  %remainder = call float @fmodf(float %x, float %x)
  %unused = call double @erf(double %y)
  ret float %remainder
}
