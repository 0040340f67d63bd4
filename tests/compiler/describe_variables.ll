; A record's last fields are the size, the element's size, the extents, the alignment, the shared index, the space, and
; whether the variable is an array, is used outside kernels, and is a literal.
; RUN: split-file %s %t
; RUN: %lower --device %t/good.ll --kernel=k --passes=retarget,describe-variables | FileCheck %s
; RUN: not %lower --device %t/bad.ll --passes=retarget,describe-variables 2>&1 | FileCheck %s --check-prefix=BAD

; A shared variable has no address until a block runs.
; CHECK: @tile.device = internal addrspace(3) global
; CHECK: c"tile\00"
; CHECK-NEXT: ptr null, ptr null, ptr null, ptr null, i64 128, i64 4, [4 x i32] [i32 4, i32 8, i32 0, i32 0], i32 4, i32 0, i8 5, i8 1, i8 0, i8 0 }

; The others are padded, so that a pointer just past one is not a pointer to the next.
; CHECK: @total.device = internal global { i32, [16 x i8] } { i32 5,
; CHECK: ptr @total.device, ptr null, ptr null, ptr null, i64 4, i64 4, [4 x i32] zeroinitializer, i32 4, i32 0, i8 1, i8 0, i8 0, i8 0 }
; CHECK: ptr @weights.device, {{.*}}, i8 4, i8 1, i8 0, i8 0 }
; CHECK: ptr @text.device, {{.*}}, i8 4, i8 1, i8 0, i8 1 }

; The file that defines a variable describes it.
; CHECK: @elsewhere.device = external global i32
; CHECK-NOT: c"elsewhere\00"

; BAD: error: the address of shared variable 'tile' is not a constant

;--- good.ll
@tile = addrspace(3) global [4 x [8 x float]] undef, align 4
@total = addrspace(1) global i32 5, align 4
@weights = addrspace(4) global [2 x float] zeroinitializer, align 4
@text = private constant [3 x i8] c"hi\00"
@elsewhere = external addrspace(1) global i32

define void @k() {
  store float 0.0, ptr addrspace(3) @tile
  ret void
}

;--- bad.ll
@tile = addrspace(3) global i32 undef
@pointer = addrspace(1) global ptr addrspace(3) @tile
