; RUN: %lower --device %s --rdc --passes=retarget,mark-unset-locals | FileCheck %s

%padded = type { i8, double }

; Each run of members is filled, and the padding between them is not. A local that is set at once gets no fill.
; CHECK-LABEL: @f.device(
; CHECK: [[UNSET:%[0-9]+]] = call i8 @warpsan.unset()
; CHECK-NEXT: call void @llvm.memset{{.*}}(ptr align 8 %both, i8 [[UNSET]], i64 1,
; CHECK-NEXT: [[VALUE:%[0-9]+]] = getelementptr i8, ptr %both, i64 8
; CHECK-NEXT: call void @llvm.memset{{.*}}(ptr align 8 [[VALUE]], i8 [[UNSET]], i64 8,
; CHECK-NOT: call i8 @warpsan.unset()
; CHECK: ret void
define void @f() !dbg !3 {
  %both = alloca %padded, align 8
  %count = alloca i32
    #dbg_declare(ptr %both, !5, !DIExpression(), !7)
    #dbg_declare(ptr %count, !6, !DIExpression(), !7)
  store i32 0, ptr %count
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.cu", directory: "/project")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "both", scope: !3, file: !1, line: 2)
!6 = !DILocalVariable(name: "count", scope: !3, file: !1, line: 2)
!7 = !DILocation(line: 2, scope: !3)
