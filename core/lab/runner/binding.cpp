#include "core/lab/runner/binding.hpp"

#include <fmt/format.h>

#include "core/geometry/scalar_value.hpp"

namespace bufscope {
namespace {

using Given = OwnArgument::Kind;
using Wanted = Parameter::Kind;

/// The view's origin moved left or right within its row, as far as it takes to land on the alignment.
std::vector<std::string> legal_origins(const LiveBuffer& view, Int64 alignment_bytes) {
  const Layout& whole = view.allocation->layout;
  const Index<2> origin = whole.region_of(view.layout).origin;
  std::vector<std::string> origins;
  for (const Int64 direction : {-1, 1}) {
    // The offsets repeat modulo the alignment, so looking further is of no use.
    for (Index<2> at = origin; whole.extent.contains(at) && std::abs(at[1] - origin[1]) <= alignment_bytes;
         at[1] += direction) {
      if (whole.offset_of(at) % alignment_bytes != 0) continue;
      origins.push_back(fmt::format("x {}, y {}", at[1], at[0]));
      break;
    }
  }
  if (!origins.empty()) return origins;
  Index<2> above(origin[0], 0);
  while (whole.offset_of(above) % alignment_bytes != 0) --above[0];
  return {fmt::format("x 0, y {}", above[0])};
}

KernelArgument pointer_to(const OwnArgument& argument, const LiveBuffer& buffer, const Device& device) {
  const Int64 offset = argument.kind == Given::base ? 0 : buffer.layout.offset_bytes;
  const Int64 alignment = device.info().base_alignment_bytes;
  if (device.traits().language == Language::opencl_c && !device.info().is_simulator()) {
    if (offset % alignment != 0) {
      refuse(
          "{0} starts at byte {1}, and a sub-buffer on {2} must start on a multiple of {3} B. The nearest origins in "
          "{4} that do are {5}. "
          "Or pass {0}.base and {0}.offset, and add them in the kernel",
          argument.buffer, offset, device.info().id, alignment, buffer.allocation->name,
          join(legal_origins(buffer, alignment), " and "));
    }
  }
  return Pointer{buffer.memory, offset, buffer.layout.end_bytes()};
}

Bytes number_for(const OwnArgument& argument, const Parameter& parameter) {
  if (!parameter.scalar && argument.scalar && size_bytes(*argument.scalar) == parameter.size_bytes)
    return encode_scalar(*argument.scalar, is_integer(*argument.scalar) ? argument.whole : argument.real);
  if (parameter.scalar)
    return encode_scalar(*parameter.scalar, is_integer(*parameter.scalar) ? argument.whole : argument.real);
  // PTX does not tell signed from unsigned.
  return encode_scalar(
      parse_element_type(fmt::format("{}{}", argument.whole < 0 ? 'i' : 'u', 8 * parameter.size_bytes)).scalar,
      argument.whole);
}

void require(bool fits, const OwnArgument& argument, const Parameter& parameter) {
  if (fits) return;
  const char* wanted = parameter.kind == Wanted::pointer         ? "a buffer, a view or null"
                       : parameter.kind == Wanted::local_pointer ? R"({"local": BYTES})"
                       : parameter.kind == Wanted::image
                           ? "a buffer, or one with options as in NAME.texture(filter = linear)"
                       : parameter.kind == Wanted::sampler ? "a sampler, as in sampler(filter = linear)"
                       : parameter.kind == Wanted::aggregate
                           ? R"(its fields in braces, a struct such as NAME.ptr_step_sz, or {"bytes": HEX})"
                           : "a number";
  refuse("it takes {}, not {}", wanted, argument.text);
}

void require_size(Int64 size_bytes, const OwnArgument& argument, const Parameter& parameter) {
  if (size_bytes != parameter.size_bytes)
    refuse("it has {} B, and {} has {} B", parameter.size_bytes, argument.text, size_bytes);
}

/// Nothing for a parameter that is none of OpenCL's images.
std::optional<TextureShape> shape_of_image(const std::string& type) {
  using enum TextureShape;
  static const std::map<std::string, TextureShape> shapes{{"image1d_buffer_t", buffer},
                                                          {"image1d_t", line},
                                                          {"image2d_t", flat},
                                                          {"image3d_t", volume},
                                                          {"image1d_array_t", line_layers},
                                                          {"image2d_array_t", flat_layers}};
  if (!shapes.contains(type) && type.starts_with("image"))
    refuse("images of depth and of several samples cannot be passed");
  return shapes.contains(type) ? std::optional(shapes.at(type)) : std::nullopt;
}

TextureArgument texture_for(const OwnArgument& argument, const Parameter& parameter, const LiveBuffer& buffer) {
  TextureOptions options = argument.texture;
  if (parameter.kind == Wanted::image) options.is_surface = parameter.is_writable;
  const Texture texture = texture_over(buffer.layout, options, shape_of_image(parameter.type));
  const Footprint& footprint = buffer.allocation->footprint;
  if (const Int64 end = buffer.layout.offset_bytes + texture.end_bytes();
      end > footprint.size_bytes + footprint.rear_bytes)
    refuse("a texture of {} ends at byte {}, far past the {} B of {}", describe(texture), end, footprint.size_bytes,
           buffer.allocation->name);
  return {buffer.memory, texture};
}

KernelArgument bind(const OwnArgument& argument, const Parameter& parameter, const BuffersByName& buffers,
                    const Device& device) {
  if (parameter.kind == Wanted::image && argument.kind == Given::pointer)
    return texture_for(argument, parameter, buffers.at(argument.buffer));
  const auto wants = [&](Wanted kind) { return parameter.kind == kind || parameter.kind == Wanted::unknown; };
  switch (argument.kind) {
    case Given::number: require(wants(Wanted::number), argument, parameter); return number_for(argument, parameter);
    case Given::texture:
      // A typedef may hide that an integer is a texture.
      require(wants(Wanted::image) || (parameter.kind == Wanted::number && parameter.scalar == Scalar::u64 &&
                                       !parameter.type.starts_with("ulong")),
              argument, parameter);
      require(parameter.kind == Wanted::image || parameter.size_bytes == sizeof(std::uint64_t), argument, parameter);
      return texture_for(argument, parameter, buffers.at(argument.buffer));
    case Given::sampler:
      require(parameter.kind == Wanted::sampler, argument, parameter);
      return argument.texture.sampling;
    case Given::local:
      require(parameter.kind == Wanted::local_pointer, argument, parameter);
      return LocalMemory{static_cast<Int64>(argument.whole)};
    case Given::bytes:
      require(wants(Wanted::number) || wants(Wanted::aggregate), argument, parameter);
      require_size(std::ssize(argument.bytes), argument, parameter);
      return argument.bytes;
    case Given::list:
    case Given::pointer_struct:
      require(wants(Wanted::aggregate), argument, parameter);
      return encode_value(argument, parameter.fields.value_or(ValueType{.size_bytes = parameter.size_bytes}), buffers,
                          true)
          .bytes;
    default: break;
  }
  require(wants(Wanted::pointer), argument, parameter);
  require_size(sizeof(std::uint64_t), argument, parameter);
  return argument.kind == Given::null ? Pointer{} : pointer_to(argument, buffers.at(argument.buffer), device);
}

}  // namespace

std::vector<KernelArgument> bind_arguments(const std::vector<OwnArgument>& arguments, const Signature& signature,
                                           const BuffersByName& buffers, const Device& device) {
  if (arguments.size() != signature.parameters.size()) {
    refuse("the kernel takes {}, but got {}. It is {}", counted(std::ssize(signature.parameters), "argument"),
           arguments.size(), describe(signature));
  }
  std::vector<KernelArgument> bound;
  for (const Parameter& parameter : signature.parameters) {
    try {
      bound.push_back(bind(arguments[bound.size()], parameter, buffers, device));
    } catch (const InputError& error) {
      refuse("parameter {} ({}): {}. The kernel is {}", bound.size() + 1, describe(parameter), error.what(),
             describe(signature));
    }
  }
  return bound;
}

void check_required_block(const LaunchShape& shape, const Signature& signature) {
  if (!signature.required_block || (shape.block == *signature.required_block && !shape.driver_chooses_block)) return;
  const std::string required = fmt::format("{}", fmt::join(*signature.required_block, " × "));
  if (shape.driver_chooses_block) refuse("it is missing, and the kernel requires {}", required);
  refuse("the kernel requires {}, not {}", required, fmt::join(shape.block, " × "));
}

}  // namespace bufscope
