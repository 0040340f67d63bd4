; RUN: %lower --device %s --kernel=k --passes=retarget | FileCheck %s --check-prefixes=CHECK,PRIVATE \
; RUN:   --implicit-check-not=noalias --implicit-check-not=nonnull --implicit-check-not=inbounds --implicit-check-not=nsw
; RUN: %lower --device %s --kernel=k --passes=retarget --rdc | FileCheck %s --check-prefixes=CHECK,SHARED

; A launch whose lambda only the host sees could be bound to the wrong kernel.
; RUN: not %lower --device %s --kernel=_Z1gIZ4mainEUlvE_EvT_ --passes=retarget 2>&1 | FileCheck %s --check-prefix=LAMBDA
; LAMBDA: error: kernel 'g' is launched with a lambda that the device side does not see

; CHECK: target triple = "x86_64-pc-linux-gnu"
target triple = "nvptx64-nvidia-cuda"

; PRIVATE: @counter.device = internal addrspace(1) global
; SHARED: @counter.device = addrspace(1) global
@counter = addrspace(1) global i32 0

; PRIVATE: define internal i32 @helper.device(ptr %p) {{.*}} section "warpsan_device_code"
; SHARED: define i32 @helper.device(ptr %p)
define i32 @helper(ptr noalias nonnull dereferenceable(4) %p) {
  %element = getelementptr inbounds i32, ptr %p, i64 1
  %value = load i32, ptr %element
  %next = add nsw i32 %value, 1
  ret i32 %next
}

; The runtime and the C library define these under their own names.
; CHECK: declare void @__warpsan_trap()
; CHECK: declare float @sinf(float)
; CHECK: declare void @elsewhere.device()
declare void @__warpsan_trap()
declare float @sinf(float)
declare void @elsewhere()

; Each parameter is at its natural alignment in the buffer.
; CHECK: define void @k.device(ptr [[BUFFER:%[0-9]+]])
; CHECK: [[FIRST:%[0-9]+]] = getelementptr i8, ptr [[BUFFER]], i32 0
; CHECK: load i8, ptr [[FIRST]]
; CHECK: [[SECOND:%[0-9]+]] = getelementptr i8, ptr [[BUFFER]], i32 8
; CHECK: load ptr, ptr [[SECOND]]
define void @k(i8 %flag, ptr noalias %out) {
  store i8 %flag, ptr %out
  ret void
}
