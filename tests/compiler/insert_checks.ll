; RUN: split-file %s %t
; RUN: %lower --device %t/good.ll --kernel=a_global,b_shared,c_local,d_unchecked,e_undefined,f_builtins --passes=%checks \
; RUN:   | FileCheck %t/good.ll --implicit-check-not='call ptr @warpsan.mark'
; RUN: not %lower --device %t/unknown.ll --kernel=k --passes=%checks 2>&1 | FileCheck %t/unknown.ll
; RUN: not %lower --device %t/mistyped.ll --kernel=k --passes=%checks 2>&1 | FileCheck %t/mistyped.ll

;--- good.ll
@tile = addrspace(3) global [32 x i32] undef, align 4

declare ptr @__warpsan_unchecked(ptr)
declare i32 @__warpsan_index(i32)
declare void @__warpsan_fence(i8, i8)
declare i64 @__warpsan_atomic(ptr, i64, i64, i8, i32, i8, i8)

; The object is that of the pointer before any offset. The access uses the address that its check returns.
; CHECK-LABEL: define void @a_global.device(
; CHECK: [[OBJECT:%[0-9]+]] = call ptr @__warpsan_resolve(ptr %{{[0-9]+}}, ptr [[BASE:%[0-9]+]])
; CHECK: [[LANE:%[0-9]+]] = call ptr @warpsan.begin_lane(
; CHECK: %far = getelementptr i32, ptr [[BASE]], i64 1000
; CHECK: [[ADDRESS:%[0-9]+]] = call ptr @__warpsan_inlined_write(ptr [[LANE]], ptr @{{[0-9]+}}, ptr [[OBJECT]], ptr %far, i64 4, i64 7, i32 0, {{.*}}, i1 zeroext false)
; CHECK-NEXT: store i32 7, ptr [[ADDRESS]]
; Less than a word has no inlined check.
; CHECK: call { ptr, i32 } @__warpsan_read_part(ptr [[LANE]], ptr @{{[0-9]+}}, ptr [[OBJECT]], ptr [[BASE]], i64 1)
define void @a_global(ptr %p) {
  %far = getelementptr i32, ptr %p, i64 1000
  store i32 7, ptr %far
  %byte = load i8, ptr %p
  ret void
}

; CHECK-LABEL: define void @b_shared.device(
; CHECK: call ptr @__warpsan_fixed_shared_object(
; CHECK: call { ptr, i8 } @__warpsan_shared_cells(ptr %{{[0-9]+}}, i64 %{{[0-9]+}}, i64 128, i64 4, i32 4)
; CHECK: call { ptr, i32 } @__warpsan_inlined_read({{.*}}, i1 zeroext true)
; CHECK-NOT: @tile.device
define void @b_shared(i64 %i) {
  %element = getelementptr i32, ptr addrspace(3) @tile, i64 %i
  %value = load i32, ptr addrspace(3) %element
  ret void
}

; Nothing can race on a local, so only its bounds are checked.
; CHECK-LABEL: define void @c_local.device(
; CHECK-NOT: write
; CHECK: call ptr @__warpsan_check_bounds({{.*}}, ptr %element, i64 4, i32 4, ptr %array, i64 16,
; CHECK-NOT: write
define void @c_local(i64 %i) {
  %array = alloca [4 x i32]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %element
  ret void
}

; CHECK-LABEL: define void @d_unchecked.device(
; CHECK: call ptr @warpsan.begin_lane(
; CHECK-NOT: call
; CHECK: ret void
define void @d_unchecked(ptr %p) {
  %mine = call ptr @__warpsan_unchecked(ptr %p)
  store i32 0, ptr %mine
  ret void
}

; A branch on a loaded value uses its origin. One on threadIdx has none to use.
; CHECK-LABEL: define void @e_undefined.device(
; CHECK: [[CHECKED:%[0-9]+]] = call { ptr, i32 } @__warpsan_inlined_read(
; CHECK: [[ORIGIN:%[0-9]+]] = extractvalue { ptr, i32 } [[CHECKED]], 1
; CHECK: call void @__warpsan_use({{.*}}, i32 [[ORIGIN]])
; CHECK-NEXT: br i1 %zero
; CHECK-NOT: @__warpsan_use
define void @e_undefined(ptr %p) {
  %value = load i32, ptr %p
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %second, label %done
second:
  %thread = call i32 @__warpsan_index(i32 0)
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %third, label %done
third:
  call void @__warpsan_fence(i8 5, i8 2)
  br label %done
done:
  ret void
}

; blockIdx is read once for the block, and threadIdx for each lane. An atomic's size must be a constant.
; CHECK-LABEL: define void @f_builtins.device(
; CHECK: call i32 @__warpsan_fixed_index(ptr %{{[0-9]+}}, i32 6)
; CHECK: [[LANE:%[0-9]+]] = call ptr @warpsan.begin_lane(
; CHECK: call i32 @__warpsan_fixed_index(ptr [[LANE]], i32 0)
; CHECK: call void @__warpsan_rt_fence(ptr [[LANE]], ptr @{{[0-9]+}}, i8 zeroext 5, i8 zeroext 2)
; CHECK: call i64 @__warpsan_inlined_atomic(
; CHECK: call void @__warpsan_rt_unsupported(
define void @f_builtins(ptr %p) {
  %thread = call i32 @__warpsan_index(i32 0)
  %block = call i32 @__warpsan_index(i32 6)
  call void @__warpsan_fence(i8 5, i8 2)
  %dropped = call i64 @__warpsan_atomic(ptr %p, i64 1, i64 0, i8 4, i32 4, i8 0, i8 2)
  %any_size = call i64 @__warpsan_atomic(ptr %p, i64 1, i64 0, i8 4, i32 %thread, i8 0, i8 2)
  ret void
}

;--- unknown.ll
; CHECK: error: device code calls '__warpsan_no_such', which is not a builtin of warpsan
declare void @__warpsan_no_such()

define void @k() {
  call void @__warpsan_no_such()
  ret void
}

;--- mistyped.ll
; CHECK: internal error: __warpsan_sleep has the type void (float), but its signature gives void (i32)
declare void @__warpsan_sleep(float)

define void @k() {
  call void @__warpsan_sleep(float 1.0)
  ret void
}
