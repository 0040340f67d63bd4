; RUN: %lower --device %s --rdc --processor=x86-64-v3 --passes=retarget,expand-narrow-floats \
; RUN:   | FileCheck %s --implicit-check-not='call {{.*}}__warpsan_math' --implicit-check-not='br '
; RUN: %lower --device %s --rdc --processor=x86-64 --passes=retarget,expand-narrow-floats \
; RUN:   | FileCheck %s --check-prefix=OLD

; tests/device/narrow_expansion.cu compares the results with the runtime's.

; OLD-NOT: {{fpext half|to half}}

declare float @__warpsan_math_widen(i32, i8)
declare i32 @__warpsan_math_narrow(double, i8, i8)
declare i32 @__warpsan_math_narrow_signed(i64, i8, i8)
declare i32 @__warpsan_math_narrow_unsigned(i64, i8, i8)
declare i32 @__warpsan_math_narrow_fma(i32, i32, i32, i8)

; CHECK-LABEL: @widen_half.device(
; CHECK: [[WIDE:%.*]] = fpext half {{.*}} to float
; CHECK: select i1 {{.*}}, float 0x7FFFFFFFE0000000, float [[WIDE]]
define float @widen_half(i32 %bits) {
  %result = call float @__warpsan_math_widen(i32 %bits, i8 0)
  ret float %result
}

; CHECK-LABEL: @widen_bfloat16.device(
; CHECK-NEXT: shl i32 %bits, 16
; CHECK-NEXT: bitcast
; CHECK-NEXT: ret
define float @widen_bfloat16(i32 %bits) {
  %result = call float @__warpsan_math_widen(i32 %bits, i8 1)
  ret float %result
}

; CHECK-LABEL: @narrow_float.device(
; CHECK-NEXT: fptrunc float %x to half
; CHECK: select i1 {{.*}}, i32 32767,
define i32 @narrow_float(float %x) {
  %wide = fpext float %x to double
  %result = call i32 @__warpsan_math_narrow(double %wide, i8 0, i8 0)
  ret i32 %result
}

; A double is rounded to odd first.
; CHECK-LABEL: @narrow_double.device(
; CHECK: fptrunc double %x to float
; CHECK: or i32 {{.*}}, 1
; CHECK: fptrunc float {{.*}} to half
define i32 @narrow_double(double %x) {
  %result = call i32 @__warpsan_math_narrow(double %x, i8 0, i8 0)
  ret i32 %result
}

; A sum needs no double, and only its result's NaN is made canonical.
; CHECK-LABEL: @sum.device(
; CHECK-NOT: {{double|select}}
; CHECK: fadd float
; CHECK-NOT: double
; CHECK: ret
define i32 @sum(i32 %a, i32 %b) {
  %x = call float @__warpsan_math_widen(i32 %a, i8 0)
  %y = call float @__warpsan_math_widen(i32 %b, i8 0)
  %wide_x = fpext float %x to double
  %wide_y = fpext float %y to double
  %sum = fadd double %wide_x, %wide_y
  %result = call i32 @__warpsan_math_narrow(double %sum, i8 0, i8 0)
  ret i32 %result
}

; That holds only within one format.
; CHECK-LABEL: @mixed_sum.device(
; CHECK: fadd double
define i32 @mixed_sum(i32 %a, i32 %b) {
  %x = call float @__warpsan_math_widen(i32 %a, i8 0)
  %y = call float @__warpsan_math_widen(i32 %b, i8 1)
  %wide_x = fpext float %x to double
  %wide_y = fpext float %y to double
  %sum = fadd double %wide_x, %wide_y
  %result = call i32 @__warpsan_math_narrow(double %sum, i8 0, i8 0)
  ret i32 %result
}

; CHECK-LABEL: @fused.device(
; CHECK-NOT: double
; CHECK: fmul float
; CHECK-NOT: double
; CHECK: ret
define i32 @fused(i32 %a, i32 %b, i32 %c) {
  %result = call i32 @__warpsan_math_narrow_fma(i32 %a, i32 %b, i32 %c, i8 0)
  ret i32 %result
}

; CHECK-LABEL: @integers.device(
; CHECK: sitofp i64 %x to float
; CHECK: uitofp i64 {{.*}} to double
define i32 @integers(i64 %x) {
  %half = call i32 @__warpsan_math_narrow_signed(i64 %x, i8 0, i8 0)
  %bfloat16 = call i32 @__warpsan_math_narrow_unsigned(i64 %x, i8 1, i8 0)
  %result = xor i32 %half, %bfloat16
  ret i32 %result
}

; CHECK-LABEL: @kept.device(
; CHECK-NEXT: call i32 @__warpsan_math_narrow(double %x, i8 0, i8 1)
; CHECK-NEXT: call float @__warpsan_math_widen(i32 %towards_zero, i8 %format)
define float @kept(double %x, i8 %format) {
  %towards_zero = call i32 @__warpsan_math_narrow(double %x, i8 0, i8 1)
  %result = call float @__warpsan_math_widen(i32 %towards_zero, i8 %format)
  ret float %result
}
