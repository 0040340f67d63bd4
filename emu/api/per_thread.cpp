// The twins of the runtime API's calls that can name the default stream.
#include "emu/api/per_thread.h"

namespace warpsan::api {

extern "C" {
WARPSAN_TWIN(cudaStreamBeginCapture);
WARPSAN_TWIN(cudaStreamBeginCaptureToGraph);
WARPSAN_TWIN(cudaStreamEndCapture);
WARPSAN_TWIN(cudaStreamIsCapturing);
WARPSAN_TWIN(cudaStreamGetCaptureInfo);
WARPSAN_TWIN(cudaStreamUpdateCaptureDependencies);
WARPSAN_TWIN(cudaGraphInstantiateWithParams);
WARPSAN_TWIN(cudaGraphUpload);
WARPSAN_TWIN(cudaGraphLaunch);
WARPSAN_TWIN(cudaStreamSynchronize);
WARPSAN_TWIN(cudaStreamQuery);
WARPSAN_TWIN(cudaStreamWaitEvent);
WARPSAN_TWIN(cudaStreamGetFlags);
WARPSAN_TWIN(cudaStreamGetPriority);
WARPSAN_TWIN(cudaStreamGetDevice);
WARPSAN_TWIN(cudaStreamGetId);
WARPSAN_TWIN(cudaStreamSetAttribute);
WARPSAN_TWIN(cudaStreamGetAttribute);
WARPSAN_TWIN(cudaStreamCopyAttributes);
WARPSAN_TWIN(cudaStreamAddCallback);
WARPSAN_TWIN(cudaLaunchHostFunc);
WARPSAN_TWIN(cudaEventRecord);
WARPSAN_TWIN(cudaEventRecordWithFlags);
WARPSAN_TWIN(cudaLaunchKernel);
WARPSAN_TWIN(cudaLaunchCooperativeKernel);
WARPSAN_TWIN(cudaLaunchKernelExC);
WARPSAN_TWIN(__cudaPushCallConfiguration);
WARPSAN_TWIN(cudaMemPrefetchAsync);
WARPSAN_TWIN(cudaStreamAttachMemAsync);
WARPSAN_TWIN(cudaMallocAsync);
WARPSAN_TWIN(cudaMallocFromPoolAsync);
WARPSAN_TWIN(cudaFreeAsync);
WARPSAN_TWIN(cudaMemcpy);
WARPSAN_TWIN(cudaMemcpyAsync);
WARPSAN_TWIN(cudaMemcpy2D);
WARPSAN_TWIN(cudaMemcpy2DAsync);
WARPSAN_TWIN(cudaMemcpy3D);
WARPSAN_TWIN(cudaMemcpy3DAsync);
WARPSAN_TWIN(cudaMemcpyBatchAsync);
WARPSAN_TWIN(cudaMemcpy3DBatchAsync);
WARPSAN_TWIN(cudaMemcpyPeer);
WARPSAN_TWIN(cudaMemcpyPeerAsync);
WARPSAN_TWIN(cudaMemcpy3DPeer);
WARPSAN_TWIN(cudaMemcpy3DPeerAsync);
WARPSAN_TWIN(cudaMemcpyToSymbol);
WARPSAN_TWIN(cudaMemcpyFromSymbol);
WARPSAN_TWIN(cudaMemcpyToSymbolAsync);
WARPSAN_TWIN(cudaMemcpyFromSymbolAsync);
WARPSAN_TWIN(cudaMemset);
WARPSAN_TWIN(cudaMemsetAsync);
WARPSAN_TWIN(cudaMemset2D);
WARPSAN_TWIN(cudaMemset2DAsync);
WARPSAN_TWIN(cudaMemset3D);
WARPSAN_TWIN(cudaMemset3DAsync);
WARPSAN_TWIN(cudaMemcpyToArray);
WARPSAN_TWIN(cudaMemcpyFromArray);
WARPSAN_TWIN(cudaMemcpy2DToArray);
WARPSAN_TWIN(cudaMemcpy2DToArrayAsync);
WARPSAN_TWIN(cudaMemcpy2DFromArray);
WARPSAN_TWIN(cudaMemcpy2DFromArrayAsync);
WARPSAN_TWIN(cudaMemcpy2DArrayToArray);
}

}  // namespace warpsan::api
