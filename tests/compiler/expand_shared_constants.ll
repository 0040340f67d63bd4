; RUN: %lower --device %s --kernel=k --passes=retarget,expand-shared-constants | FileCheck %s --implicit-check-not=@table

; CHECK-LABEL: define {{.*}} @k.device(
; CHECK: alloca [2 x ptr]
; CHECK: store ptr {{.*}}@ping
; CHECK: store ptr {{.*}}@pong

@ping = internal addrspace(3) global [4 x i32] undef
@pong = internal addrspace(3) global [4 x i32] undef
@table = private unnamed_addr constant [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @ping to ptr),
                                                  ptr addrspacecast (ptr addrspace(3) @pong to ptr)]

define void @k(i64 %turn) {
  %slot = getelementptr [2 x ptr], ptr @table, i64 0, i64 %turn
  %buffer = load ptr, ptr %slot
  store i32 1, ptr %buffer
  ret void
}
