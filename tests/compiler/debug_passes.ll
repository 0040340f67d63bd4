; The passes of -G, on this kernel, in which helper() is a library's:
;
;   1  __shared__ int tile;
;   2  __global__ void k(int* out) {
;   3    unsigned unused = threadIdx.x + 1;
;   4    *out = helper();
;   5    tile = 0;

; The value of 'unused' outlives inlining. Only the user's lines are labelled.
; RUN: %lower --device %s --kernel=k --debug --library-dir=/library --passes=retarget,pin-variables,gpu-semantics,mark-accesses,inline \
; RUN:   | FileCheck %s --check-prefix=PINNED
; PINNED: %sum = add i32 %{{.*}}, 1
; PINNED: call void (...) @warpsan.pin(i32 %sum)
; PINNED-DAG: !DILabel({{.*}}line: 3)
; PINNED-DAG: !DILabel({{.*}}line: 4)
; PINNED-NOT: !DILabel({{.*}}line: 90)

; RUN: %lower --device %s --kernel=k --debug --library-dir=/library \
; RUN:   --passes=retarget,pin-variables,gpu-semantics,mark-accesses,inline,unpin-variables,describe-variables,link-runtime,insert-checks,locate-variables \
; RUN:   | FileCheck %s --implicit-check-not='call void (...) @warpsan.pin' --implicit-check-not='call void @warpsan.line'
; CHECK: c"unused\00"
; CHECK-LABEL: define void @k.device(
; CHECK: call void @__warpsan_debug_position(
; CHECK: call void @__warpsan_debug_line(
; CHECK: store i32 %sum, ptr [[SLOT:%[0-9]+]]
; CHECK: call void @__warpsan_debug_binding({{.*}}, ptr [[SLOT]], i32 0, i32 0)
; CHECK: call void @__warpsan_debug_line(
; CHECK: call void @__warpsan_debug_access({{.*}}, i64 4, i8 zeroext 1, i8 zeroext 4, ptr null, ptr null, ptr null)
; CHECK: store i32 %{{.*}}, ptr
; CHECK-NEXT: call void @__warpsan_debug_written()
; CHECK-DAG: !DIGlobalVariable(name: "threadIdx"
; CHECK-DAG: !DIExpression(DW_OP_dup, DW_OP_deref, DW_OP_deref, DW_OP_deref,

; Without -G there are no hooks.
; RUN: %lower --device %s --kernel=k --passes=%checks | FileCheck %s --check-prefix=PLAIN
; PLAIN-NOT: __warpsan_debug

@tile = addrspace(3) global i32 undef, align 4, !dbg !6

define i32 @helper() !dbg !20 {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !22
  ret i32 %block, !dbg !22
}

define void @k(ptr %out) !dbg !10 {
  %unused = alloca i32
    #dbg_declare(ptr %unused, !11, !DIExpression(), !13)
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !13
  %sum = add i32 %thread, 1, !dbg !13
  store i32 %sum, ptr %unused, !dbg !13
  %result = call i32 @helper(), !dbg !14
  store i32 %result, ptr %out, !dbg !14
  store i32 0, ptr addrspace(3) @tile, !dbg !15
  ret void, !dbg !15
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: FullDebug, globals: !{!6})
!2 = !DIFile(filename: "k.cu", directory: "/user")
!3 = !DISubroutineType(types: !{null})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = distinct !DIGlobalVariable(name: "tile", scope: !0, file: !2, line: 1, type: !4, isDefinition: true)
!6 = !DIGlobalVariableExpression(var: !5, expr: !DIExpression())
!10 = distinct !DISubprogram(name: "k", file: !2, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "unused", scope: !10, file: !2, line: 3, type: !12)
!12 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!13 = !DILocation(line: 3, scope: !10)
!14 = !DILocation(line: 4, scope: !10)
!15 = !DILocation(line: 5, scope: !10)
!20 = distinct !DISubprogram(name: "helper", file: !21, line: 89, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DIFile(filename: "helper.h", directory: "/library")
!22 = !DILocation(line: 90, scope: !20)
