; The last field of a kernel's code says whether it waits first.
; RUN: %lower --device %s --kernel=early,late,sometimes \
; RUN:   --passes=retarget,mark-accesses,describe-variables,find-early-waits,link-runtime,insert-checks,inline-runtime,summarise-kernels,switch-fibers,register-module \
; RUN:   | FileCheck %s

; CHECK: ptr @early.device, {{.*}}, i8 1 }
; CHECK: ptr @late.device, {{.*}}, i8 0 }
; CHECK: ptr @sometimes.device, {{.*}}, i8 0 }

@flag = addrspace(3) global i32 undef, align 4

declare void @__warpsan_grid_dependency_wait()

define void @early(ptr %p) {
  store i32 0, ptr addrspace(3) @flag
  call void @__warpsan_grid_dependency_wait()
  store i32 0, ptr %p
  ret void
}

define void @late(ptr %p) {
  %unused = load i32, ptr %p
  call void @__warpsan_grid_dependency_wait()
  ret void
}

define void @sometimes(ptr %p, i1 %waits) {
  br i1 %waits, label %wait, label %work
wait:
  call void @__warpsan_grid_dependency_wait()
  br label %work
work:
  store i32 0, ptr %p
  ret void
}
