// Texture and surface objects. A handle is the address of an Image, by which <warpsan/api/sampling.h> reads texels.
#include <warpsan/api/image.h>

#include <deque>

#include "emu/api/allocation.h"
#include "emu/api/arrays.h"
#include "emu/api/devices.h"

namespace warpsan::api {
namespace {

struct View {
  Image* image;
  cudaResourceDesc resource;
};

struct Views {
  // Never freed: work that was queued before an object was destroyed still reads its image.
  std::deque<Image> images;
  std::unordered_map<unsigned long long, View> live;
};

Image make_image(void* data, const cudaChannelFormatDesc& format, cudaExtent texels, std::size_t row_pitch) {
  const std::size_t element = element_bytes(format);
  require(object_at(data) != nullptr, "the resource is not memory that the device can reach");
  require(texels.width != 0 && texels.width <= INT_MAX && texels.height != 0 && texels.height <= INT_MAX,
          "the resource is empty or too large");
  require(texels.width * element <= row_pitch, "the width is greater than the pitch");
  const int channel_bytes = format.x / 8;
  return {static_cast<char*>(data),
          row_pitch,
          row_pitch * texels.height,
          {static_cast<int>(texels.width), static_cast<int>(texels.height), static_cast<int>(texels.depth)},
          static_cast<int>(element) / channel_bytes,
          channel_bytes,
          format.f,
          {}};
}

// On a GPU every allocation starts so aligned. Here a small one need not, so only the offset into it counts.
void require_aligned(const void* data) {
  const emu::Object* object = object_at(data);
  require(object == nullptr || (reinterpret_cast<std::uintptr_t>(data) - object->begin) % kPitchAlignment == 0 ||
              reinterpret_cast<std::uintptr_t>(data) % kPitchAlignment == 0,
          "the pointer is not a multiple of textureAlignment, which is 512 bytes");
}

Image image_of(const cudaResourceDesc& resource) {
  switch (resource.resType) {
    case cudaResourceTypeArray: {
      const std::shared_ptr<Array> array = array_of(resource.res.array.array);
      return make_image(array->data, array->format, {array->declared.width, array->extent.height, array->extent.depth},
                        array->extent.width);
    }
    case cudaResourceTypeLinear: {
      const auto& linear = resource.res.linear;
      require_aligned(linear.devPtr);
      require(linear.sizeInBytes / element_bytes(linear.desc) <= kMaxLinearTextureWidth, "the resource is too large");
      return make_image(linear.devPtr, linear.desc, {linear.sizeInBytes / element_bytes(linear.desc), 1, 1},
                        linear.sizeInBytes);
    }
    case cudaResourceTypePitch2D: {
      const auto& pitched = resource.res.pitch2D;
      require_aligned(pitched.devPtr);
      require(pitched.pitchInBytes % kTexturePitchAlignment == 0,
              "the pitch is not a multiple of texturePitchAlignment, which is 32 bytes");
      require(pitched.width <= kMaxTextureWidth && pitched.height <= kMaxPitchedTextureHeight,
              "the resource is too large");
      return make_image(pitched.devPtr, pitched.desc, {pitched.width, pitched.height, 1}, pitched.pitchInBytes);
    }
    default: unsupported("mipmapped arrays");
  }
}

unsigned long long publish(const Image& image, const cudaResourceDesc& resource) {
  Image& kept = global<Views>().images.emplace_back(image);
  const auto handle = reinterpret_cast<std::uintptr_t>(&kept);
  global<Views>().live.emplace(handle, View{&kept, resource});
  return handle;
}

const View& view_of(unsigned long long handle) {
  const auto found = global<Views>().live.find(handle);
  require(found != global<Views>().live.end(), "the object was never created, or has been destroyed");
  return found->second;
}

cudaError_t destroy(const char* api, unsigned long long handle) {
  return call(api, [&] {
    if (handle == 0) return;
    view_of(handle);
    global<Views>().live.erase(handle);
  });
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return call(__func__, [&] {
    if (view != nullptr) unsupported("resource views of textures");
    if (required(sampling).sRGB != 0) unsupported("sRGB textures");
    if (sampling->seamlessCubemap != 0) unsupported("seamless cubemaps");
    Image image = image_of(required(resource));
    image.sampling = *sampling;
    const bool integers = image.kind != cudaChannelFormatKindFloat;
    const bool normalized = sampling->readMode == cudaReadModeNormalizedFloat;
    require(integers || !normalized, "only integers can be read as normalized floats", cudaErrorInvalidNormSetting);
    require(!integers || !normalized || image.channel_bytes < 4, "32-bit integers cannot be read as normalized floats",
            cudaErrorInvalidNormSetting);
    require(!integers || normalized || sampling->filterMode == cudaFilterModePoint ||
                resource->resType == cudaResourceTypeLinear,
            "linear filtering needs a texture that returns floats", cudaErrorInvalidFilterSetting);
    required(texture) = publish(image, *resource);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return destroy(__func__, texture); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return call(__func__, [&] { required(resource) = view_of(texture).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return call(__func__, [&] { required(sampling) = view_of(texture).image->sampling; });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return call(__func__, [&] {
    require(required(resource).resType == cudaResourceTypeArray, "a surface needs an array");
    required(surface) = publish(image_of(*resource), *resource);
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return destroy(__func__, surface); }

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return call(__func__, [&] { required(resource) = view_of(surface).resource; });
}
}

}  // namespace warpsan::api
