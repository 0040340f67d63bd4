; A mark's arguments are the address, the size, the alignment and the flags of ir/marks.h.
; RUN: %lower --device %s --kernel=k --passes=retarget,mark-accesses | FileCheck %s --implicit-check-not='call ptr @warpsan.mark'

@table = constant [2 x i32] [i32 1, i32 2]

; CHECK-LABEL: define {{.*}} @through_pointer.device(
; CHECK: [[READ:%.*]] = call ptr @warpsan.mark(ptr %p, i64 4, i32 4, i32 0)
; CHECK-NEXT: %unused = load i32, ptr [[READ]], align 1
; CHECK: call ptr @warpsan.mark(ptr %p, i64 8, i32 8, i32 3)
; CHECK: call ptr @warpsan.mark(ptr %q, i64 %n, i32 1, i32 4)
; CHECK: call ptr @warpsan.mark(ptr %p, i64 %n, i32 1, i32 5)
define void @through_pointer(ptr %p, ptr %q, i64 %n) {
  %unused = load i32, ptr %p, align 4
  store volatile i64 0, ptr %p, align 32
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

; Only what may leave the local is marked.
; CHECK-LABEL: define {{.*}} @local.device(
; CHECK: call ptr @warpsan.mark(ptr %past,
; CHECK: call ptr @warpsan.mark(ptr %any,
define void @local(i64 %i) {
  %array = alloca [4 x i32]
  %last = getelementptr i32, ptr %array, i64 3
  store i32 0, ptr %last
  %past = getelementptr i32, ptr %array, i64 4
  store i32 0, ptr %past
  %any = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %any
  ret void
}

; CHECK-LABEL: define {{.*}} @literal.device(
; CHECK: call ptr @warpsan.mark(ptr @table.device, i64 4, i32 4, i32 1)
define void @literal() {
  %read = load i32, ptr @table
  store i32 %read, ptr @table
  ret void
}

; The load of %n from the parameter buffer has no mark.
; CHECK-LABEL: define {{.*}} @k.device(
define void @k(i32 %n) {
  ret void
}
