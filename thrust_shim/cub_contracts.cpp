// The contract of every cub::Device* algorithm, as the documents of its latest version give it. Where those are silent,
// an output may not overlap an input from which it takes elements at other positions. The table in docs/cub.md is
// tested against these declarations.
#include "thrust_shim/declaration.h"

namespace warpsan::thrust_shim {
namespace cub {

using enum Role;

// It may overlap nothing, and algorithms.cpp says so for every call.
constexpr Part kStorage = writes(storage, "d_temp_storage");
constexpr Part kIn = reads(input, "d_in");
constexpr Part kOut = writes(output, "d_out");
constexpr Part kData = updates(input, "d_data");
constexpr Part kFlags = reads(stencil, "d_flags");
constexpr Part kSelected = writes(total, "d_num_selected_out");
constexpr Part kRuns = writes(total, "d_num_runs_out");
constexpr Part kKeysIn = reads(input, "d_keys_in");
constexpr Part kValuesIn = reads(values, "d_values_in");
constexpr Part kKeysOut = writes(output, "d_keys_out");
constexpr Part kValuesOut = writes(second_output, "d_values_out");
constexpr Part kCurrentKeys = updates(input, "d_keys.Current()");
constexpr Part kCurrentValues = updates(values, "d_values.Current()");
constexpr Part kOtherKeys = writes(output, "d_keys.Alternate()");
constexpr Part kOtherValues = writes(second_output, "d_values.Alternate()");
constexpr Part kBegins = reads(begin_offsets, "d_begin_offsets");
constexpr Part kEnds = reads(end_offsets, "d_end_offsets");
constexpr Part kSelectOp = calls(predicate, "select_op");
constexpr Part kCompareOp = calls(comparator, "compare_op");
constexpr Part kEqualityOp = calls(comparator, "equality_op");
constexpr Part kDecomposer = calls(comparator, "decomposer");
constexpr Part kReductionOp = calls(combiner, "reduction_op");
constexpr Part kScanOp = calls(combiner, "scan_op");
constexpr Part kDifferenceOp = calls(function, "difference_op");
constexpr Part kFutureInit = reads(second_input, "init_value");

constexpr std::string_view kOwnBuffers = "give each output a buffer of its own, and swap the pointers afterwards.";
constexpr std::string_view kSortElsewhere =
    "sort into separate buffers, or pass a cub::DoubleBuffer of two buffers and take its Current() afterwards.";
constexpr std::string_view kFourBuffers =
    "give each cub::DoubleBuffer two buffers that nothing else in the call uses, and take its Current() afterwards.";
constexpr std::string_view kInPlaceScan =
    "make the output start exactly where the input does, or write the result to a separate buffer.";
constexpr std::string_view kOwnCount = "give the count and the flags memory of their own.";

// No two of the ranges may overlap.
Limit all_apart(const std::vector<Role>& roles) { return apart(roles, roles); }

Limit distinct_segments(Role role) {
  return distinct(role, "no two segments share an item",
                  "check the offsets: for consecutive segments, pass offsets and offsets + 1.");
}

std::vector<std::string_view> radix_sorts() {
  return {"DeviceRadixSort::SortKeys", "DeviceRadixSort::SortKeysDescending", "DeviceRadixSort::SortPairs",
          "DeviceRadixSort::SortPairsDescending"};
}

std::vector<std::string_view> stable_segmented_sorts() {
  return {"DeviceSegmentedRadixSort::SortKeys",   "DeviceSegmentedRadixSort::SortKeysDescending",
          "DeviceSegmentedRadixSort::SortPairs",  "DeviceSegmentedRadixSort::SortPairsDescending",
          "DeviceSegmentedSort::StableSortKeys",  "DeviceSegmentedSort::StableSortKeysDescending",
          "DeviceSegmentedSort::StableSortPairs", "DeviceSegmentedSort::StableSortPairsDescending"};
}

std::vector<std::string_view> segmented_sorts() {
  return {"DeviceSegmentedSort::SortKeys", "DeviceSegmentedSort::SortKeysDescending", "DeviceSegmentedSort::SortPairs",
          "DeviceSegmentedSort::SortPairsDescending"};
}

Declaration segmented_sort(std::vector<std::string_view> algorithms, unsigned terms) {
  return {std::move(algorithms),
          {kKeysIn, kValuesIn, kBegins, kEnds, kKeysOut, kValuesOut},
          {apart({input, values, begin_offsets, end_offsets}, {output, second_output}),
           all_apart({output, second_output}), distinct_segments(output)},
          kSortElsewhere,
          terms};
}

Declaration segmented_sort_of_double_buffers(std::vector<std::string_view> algorithms, unsigned terms) {
  return {std::move(algorithms),
          {kCurrentKeys, kCurrentValues, kBegins, kEnds, kOtherKeys, kOtherValues},
          {all_apart({input, values, output, second_output}),
           apart({begin_offsets, end_offsets}, {input, values, output, second_output}), distinct_segments(output)},
          kFourBuffers,
          terms,
          Form::double_buffer};
}

std::vector<Declaration> declare() {
  return {
      // Reducing and scanning.
      {{"DeviceReduce::Reduce", "DeviceReduce::TransformReduce", "DeviceReduce::Sum", "DeviceReduce::Min",
        "DeviceReduce::Max", "DeviceReduce::ArgMin", "DeviceReduce::ArgMax"},
       {kIn, kOut, writes(second_output, "d_index_out"), calls(function, "transform_op"), kReductionOp},
       {all_apart({input, output, second_output})},
       "give the result memory of its own.",
       kAssociative | kCommutative},
      {{"DeviceReduce::ReduceByKey"},
       {kKeysIn, kValuesIn, writes(output, "d_unique_out"), writes(second_output, "d_aggregates_out"), kRuns,
        kEqualityOp, kReductionOp},
       {apart({input, values}, {output, second_output, total}), all_apart({output, second_output, total})},
       kOwnBuffers,
       kAssociative | kImplied},
      {{"DeviceSegmentedReduce::Reduce", "DeviceSegmentedReduce::Sum", "DeviceSegmentedReduce::Min",
        "DeviceSegmentedReduce::Max", "DeviceSegmentedReduce::ArgMin", "DeviceSegmentedReduce::ArgMax"},
       {kIn, kBegins, kEnds, kOut, kReductionOp},
       {apart({input, begin_offsets, end_offsets}, {output})},
       kOwnBuffers,
       kAssociative | kCommutative},
      {{"DeviceScan::InclusiveSum", "DeviceScan::ExclusiveSum", "DeviceScan::InclusiveScan",
        "DeviceScan::InclusiveScanInit", "DeviceScan::ExclusiveScan"},
       {kIn, kFutureInit, kOut, kScanOp},
       {exact({input}, {output})},
       kInPlaceScan,
       kAssociative},
      {{"DeviceScan::InclusiveSumByKey", "DeviceScan::ExclusiveSumByKey", "DeviceScan::InclusiveScanByKey",
        "DeviceScan::ExclusiveScanByKey"},
       {kKeysIn, kValuesIn, writes(output, "d_values_out"), kEqualityOp, kScanOp},
       {exact({input, values}, {output})},
       kInPlaceScan,
       kAssociative},
      {{"DeviceAdjacentDifference::SubtractLeftCopy", "DeviceAdjacentDifference::SubtractRightCopy"},
       {reads(input, "d_input"), writes(output, "d_output"), kDifferenceOp},
       {apart({input}, {output})},
       "use SubtractLeft or SubtractRight, which work in place."},
      {{"DeviceAdjacentDifference::SubtractLeft", "DeviceAdjacentDifference::SubtractRight"},
       {updates(input, "d_input"), kDifferenceOp}},

      // Selecting and partitioning.
      {{"DeviceSelect::If", "DeviceSelect::Flagged", "DeviceSelect::FlaggedIf"},
       {kIn, kFlags, kOut, kSelected, kSelectOp},
       {apart({input, stencil}, {output, total}), apart({output}, {total})},
       "give each output a buffer of its own. From CUB 2 on, the overload without d_out selects in place."},
      {{"DeviceSelect::If", "DeviceSelect::Flagged", "DeviceSelect::FlaggedIf"},
       {kData, kFlags, kSelected, kSelectOp},
       {exact({stencil}, {input}), apart({input, stencil}, {total})},
       kOwnCount,
       0,
       Form::in_place},
      {{"DeviceSelect::Unique"}, {kIn, kOut, kSelected, kEqualityOp}, {all_apart({input, output, total})}, kOwnBuffers},
      {{"DeviceSelect::UniqueByKey"},
       {kKeysIn, kValuesIn, kKeysOut, kValuesOut, kSelected, kEqualityOp},
       {apart({input, values}, {output, second_output, total}), all_apart({output, second_output, total})},
       kOwnBuffers},
      {{"DevicePartition::If", "DevicePartition::Flagged"},
       {kIn, kFlags, kOut, kSelected, kSelectOp},
       {apart({input, stencil}, {output, total}), apart({output}, {total})},
       kOwnBuffers},
      {{"DevicePartition::If"},
       {kIn, writes(output, "d_first_part_out"), writes(second_output, "d_second_part_out"),
        writes(third_output, "d_unselected_out"), kSelected, calls(predicate, "select_first_part_op"),
        calls(function, "select_second_part_op")},
       {all_apart({input, output, second_output, third_output, total})},
       kOwnBuffers,
       0,
       Form::three_way},
      {{"DeviceRunLengthEncode::Encode"},
       {kIn, writes(output, "d_unique_out"), writes(second_output, "d_counts_out"), kRuns, kEqualityOp},
       {all_apart({input, output, second_output, total})},
       kOwnBuffers},
      {{"DeviceRunLengthEncode::NonTrivialRuns"},
       {kIn, writes(output, "d_offsets_out"), writes(second_output, "d_lengths_out"), kRuns, kEqualityOp},
       {all_apart({input, output, second_output, total})},
       kOwnBuffers},

      // Sorting and merging.
      {radix_sorts(),
       {kKeysIn, kValuesIn, kKeysOut, kValuesOut, kDecomposer},
       {apart({input, values}, {output, second_output}), apart({output}, {second_output})},
       kSortElsewhere},
      {radix_sorts(),
       {kCurrentKeys, kCurrentValues, kOtherKeys, kOtherValues, kDecomposer},
       {all_apart({input, values, output, second_output})},
       kFourBuffers,
       0,
       Form::double_buffer},
      segmented_sort(stable_segmented_sorts(), 0),
      segmented_sort_of_double_buffers(stable_segmented_sorts(), 0),
      segmented_sort(segmented_sorts(), kUnstable),
      segmented_sort_of_double_buffers(segmented_sorts(), kUnstable),
      {{"DeviceMergeSort::SortKeys", "DeviceMergeSort::SortPairs"},
       {updates(input, "d_keys"), updates(values, "d_items"), kCompareOp},
       {apart({input}, {values})},
       "sort the indices with a comparator that looks up their keys, or copy the keys to a buffer of their own first.",
       kStrictWeakOrder | kUnstable},
      {{"DeviceMergeSort::StableSortKeys", "DeviceMergeSort::StableSortPairs"},
       {updates(input, "d_keys"), updates(values, "d_items"), kCompareOp},
       {apart({input}, {values})},
       "sort the indices with a comparator that looks up their keys, or copy the keys to a buffer of their own first.",
       kStrictWeakOrder},
      {{"DeviceMergeSort::SortKeysCopy", "DeviceMergeSort::SortPairsCopy"},
       {reads(input, "d_input_keys"), reads(values, "d_input_items"), writes(output, "d_output_keys"),
        writes(second_output, "d_output_items"), kCompareOp},
       {apart({input, values}, {output, second_output}), apart({output}, {second_output})},
       "use SortKeys or SortPairs, which work in place.",
       kStrictWeakOrder | kUnstable},
      {{"DeviceMergeSort::StableSortKeysCopy"},
       {reads(input, "d_input_keys"), writes(output, "d_output_keys"), kCompareOp},
       {apart({input}, {output})},
       "use StableSortKeys, which works in place.",
       kStrictWeakOrder},
      {{"DeviceMerge::MergeKeys", "DeviceMerge::MergePairs"},
       {reads(input, "keys_in1"), reads(second_input, "keys_in2"), reads(values, "values_in1"),
        reads(second_values, "values_in2"), writes(output, "keys_out"), writes(second_output, "values_out"),
        kCompareOp},
       {apart({input, second_input, values, second_values}, {output, second_output}), apart({output}, {second_output})},
       kOwnBuffers,
       kStrictWeakOrder | kSorted},
      {{"DeviceTopK::MaxKeys", "DeviceTopK::MinKeys", "DeviceTopK::MaxPairs", "DeviceTopK::MinPairs"},
       {kKeysIn, kValuesIn, kKeysOut, kValuesOut},
       {apart({input, values}, {output, second_output}), apart({output}, {second_output})},
       kOwnBuffers,
       kUnstable},

      // The rest.
      {{"DeviceHistogram::HistogramEven", "DeviceHistogram::HistogramRange", "DeviceHistogram::MultiHistogramEven",
        "DeviceHistogram::MultiHistogramRange"},
       {reads(input, "d_samples"), reads(second_input, "d_levels"), writes(output, "d_histogram")},
       {apart({input, second_input}, {output}),
        distinct(output, "no two channels share a counter", "give each channel num_levels - 1 counters of its own.")},
       "give the histogram a buffer of its own."},
      {{"DeviceFor::Bulk", "DeviceFor::ForEach", "DeviceFor::ForEachN", "DeviceFor::ForEachCopy",
        "DeviceFor::ForEachCopyN", "DeviceFor::ForEachInExtents", "DeviceFor::ForEachInLayout"},
       {updates(input, "first"), calls(function, "op")}},
      {{"DeviceTransform::Transform", "DeviceTransform::TransformIf",
        "DeviceTransform::TransformStableArgumentAddresses", "DeviceTransform::Generate", "DeviceTransform::Fill"},
       {reads(input, "input"), writes(output, "output"), calls(function, "transform_op"),
        calls(predicate, "predicate")},
       {exact({input}, {output})},
       kInPlaceScan},
      {{"DeviceCopy::Batched", "DeviceMemcpy::Batched"},
       {reads(values, "input_it"), reads(second_values, "output_it"), reads(map, "sizes"), reads(input, "input_it[i]"),
        writes(output, "output_it[i]")},
       {apart({values, second_values, map, input}, {output}),
        distinct(output, "no two destinations overlap", "check each buffer's size against the start of the next.")},
       "copy through separate buffers, in two calls."},
      {{"DeviceCopy::Copy"},
       {reads(input, "mdspan_in"), writes(output, "mdspan_out")},
       {apart({input}, {output})},
       "copy through a separate buffer, in two calls."},
      {{"DeviceSpmv::CsrMV"},
       {reads(input, "d_values"), reads(map, "d_row_offsets"), reads(second_input, "d_column_indices"),
        reads(values, "d_vector_x"), writes(output, "d_vector_y")},
       {apart({input, map, second_input, values}, {output})},
       kOwnBuffers},
  };
}

}  // namespace cub

const std::vector<Declaration>& cub_declarations() {
  // Never destroyed, because a global object's destructor may call an algorithm.
  static const auto& all = *[] {
    auto* declared = new std::vector<Declaration>(cub::declare());
    for (Declaration& each : *declared) each.parts.push_back(cub::kStorage);
    return declared;
  }();
  return all;
}

}  // namespace warpsan::thrust_shim
