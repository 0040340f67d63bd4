; RUN: %lower --device %s --kernel=a_copies,b_diverges,c_loops,d_waits,e_computes,e_updates %warps | FileCheck %s
; RUN: %lower --device %s --kernel=f_calls %warps | FileCheck %s --check-prefix=THREADS

; tests/reference and tests/values run random kernels in this form.

declare i32 @__warpsan_index(i32)
declare i32 @__warpsan_barrier(i8, i32, i32, i32)
declare void @__warpsan_fence(i8, i8)
declare float @expf(float)
declare double @sin(double)
declare void @elsewhere()

; One call checks each access for the whole warp, and one address for all lanes needs no vector.
; CHECK-LABEL: define {{.*}} @a_copies.device.warps(
; CHECK: call {{.*}} @__warpsan_warp_read_uniform(
; CHECK: call {{.*}} @__warpsan_warp_read_4(
; CHECK: add <32 x i32>
; CHECK: call {{.*}} @__warpsan_warp_write(
define void @a_copies(ptr %in, ptr %out) {
  %i = call i32 @__warpsan_index(i32 0)
  %from = getelementptr i32, ptr %in, i32 %i
  %to = getelementptr i32, ptr %out, i32 %i
  %common = load i32, ptr %in
  %own = load i32, ptr %from
  %sum = add i32 %own, %common
  store i32 %sum, ptr %to
  ret void
}

; A branch becomes a mask, and its side is skipped if no lane takes it.
; CHECK-LABEL: define {{.*}} @b_diverges.device.warps(
; CHECK: icmp ult <32 x i32>
; CHECK: [[BITS:%.*]] = bitcast <32 x i1> {{.*}} to i32
; CHECK: [[MASK:%.*]] = and i32 [[BITS]],
; CHECK: icmp ne i32 [[MASK]], 0
; CHECK: call {{.*}} @__warpsan_warp_write({{.*}}, i32 [[MASK]], i32 0)
define void @b_diverges(ptr %out, i32 %n) {
  %i = call i32 @__warpsan_index(i32 0)
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 1, ptr %to
  br label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}} @c_loops.device.warps(
; CHECK-NOT: @__warpsan_warp_read_4
; CHECK: call {{.*}} @__warpsan_warp_read_run(
define void @c_loops(ptr %in, i32 %n) {
entry:
  %i = call i32 @__warpsan_index(i32 0)
  %row = getelementptr i32, ptr %in, i32 %i
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr [32 x i32], ptr %row, i32 %k
  %value = load i32, ptr %element
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The kernel switches fibers itself.
; CHECK-LABEL: define {{.*}} @d_waits.device.warps(
; CHECK: call void @__warpsan_warp_fence(
; CHECK: call {{.*}} @__warpsan_warp_begin_pause(
; CHECK: call {{.*}} @jump_fcontext(
define void @d_waits() {
  call void @__warpsan_fence(i8 5, i8 2)
  %met = call i32 @__warpsan_barrier(i8 0, i32 0, i32 0, i32 0)
  ret void
}

; libmvec serves only for a result that is rounded to a float.
; CHECK-LABEL: define {{.*}} @e_computes.device.warps(
; CHECK-COUNT-4: call <8 x double> @_ZGVeN8v_exp(
; CHECK-NOT: @_ZGV
; CHECK: call void @warpsan.each_lane
define void @e_computes(ptr %out) {
  %i = call i32 @__warpsan_index(i32 0)
  %x = uitofp i32 %i to float
  %single = call float @expf(float %x)
  %wide = fpext float %single to double
  %double = call double @sin(double %wide)
  %to = getelementptr double, ptr %out, i32 %i
  store double %double, ptr %to
  ret void
}

; A read is left to the write of its bytes, but not across another write, nor to a shorter one.
; CHECK-LABEL: define {{.*}} @e_updates.device.warps(
; CHECK: call {{.*}} @__warpsan_warp_read_before_write(
; CHECK-NOT: @__warpsan_warp_read_before_write
; CHECK-COUNT-2: call {{.*}} @__warpsan_warp_read_4(
define void @e_updates(ptr %data, ptr %other) {
  %i = call i32 @__warpsan_index(i32 0)
  %own = getelementptr i32, ptr %data, i32 %i
  %first = load i32, ptr %own
  %sum = add i32 %first, 1
  store i32 %sum, ptr %own
  %second = load i32, ptr %own
  store i32 0, ptr %other
  store i32 %second, ptr %own
  %third = load i32, ptr %own
  %byte = trunc i32 %third to i8
  store i8 %byte, ptr %own
  ret void
}

; A call that stays needs a stack for each lane.
; THREADS: define {{.*}} @f_calls.device(
; THREADS-NOT: device.warps
define void @f_calls() {
  call void @elsewhere()
  ret void
}
