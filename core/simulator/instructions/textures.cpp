// CUDA's instructions for texture and surface objects, and OpenCL's functions for images.
#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/instructions/rounding.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/simulator/textures/texture_unit.hpp"

namespace bufscope::sim {
namespace {

constexpr int colour_channels = 4;

TexelAccess new_access(Decoder& decoder, Register handle, int results) {
  TexelAccess access{.line = decoder.line()};
  access.inputs.fill(decoder.constant(0).slot);
  access.inputs[TexelAccess::handle] = handle.slot;
  for (int i = 0; i < results; ++i) access.results.push_back(decoder.temporary(false).slot);
  return access;
}

/// A texel's size is known only when the kernel runs, so each size gets a site.
void add_sites(Decoder& decoder, TexelAccess& access, AccessKind kind) {
  Site site{.kind = kind, .space = Space::global, .is_texel = true, .line = decoder.line()};
  for (int i = 0; i < colour_channels; ++i) site.elements[i] = decoder.temporary(false).slot;
  const Decoder::Place place{decoder.temporary(true)};
  access.first_site = static_cast<int>(decoder.linker().executable().sites.size());
  for (site.size = 1; site.size <= 16; site.size *= 2) {
    site.count = std::max(site.size / 4, 1);
    add_site(decoder, site, place);
  }
}

void emit_texels(Decoder& decoder, Handler run, const TexelAccess& access) {
  std::vector<TexelAccess>& all = decoder.linker().executable().texel_accesses;
  all.push_back(access);
  decoder.emit({.run = run, .extra = static_cast<int>(all.size()) - 1, .flow = Flow::texels});
}

Register query(Decoder& decoder, Register handle, TextureProperty property) {
  TexelAccess access = new_access(decoder, handle, 1);
  access.choice = static_cast<int>(property);
  emit_texels(decoder, run_query, access);
  return {access.results[0]};
}

/// Takes the shape, and the operand `[object, {layer, x, y, z}]`.
TexelAccess take_place(Decoder& decoder, int index, Type coordinate, int results) {
  using enum TextureShape;
  constexpr std::array shapes{line, flat, volume, line_layers, flat_layers, cube, cube_layers};
  const TextureShape shape = shapes[decoder.take_one({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"})];
  const Operand& place = decoder.operand(index);
  if (place.kind != Operand::Kind::address || place.parts.size() != 2) throw Unsupported();
  TexelAccess access = new_access(decoder, decoder.read(place.parts[0], b32), results);
  access.shape = shape;
  access.has_whole_coordinates = !coordinate.is_float();
  const Operand& given = place.parts[1];
  std::span<const Operand> parts = given.kind == Operand::Kind::list ? std::span(given.parts) : std::span(&given, 1);
  const int axes = is_cube(shape) ? 3 : dimensions_of(shape);
  if (coordinate.bits != 32 || std::ssize(parts) < axes + (has_layers(shape) ? 1 : 0)) throw Unsupported();
  if (has_layers(shape)) {
    access.inputs[TexelAccess::layer] = decoder.read(parts.front(), b32).slot;
    parts = parts.subspan(1);
  }
  for (int axis = 0; axis < axes; ++axis)
    access.inputs[TexelAccess::x + axis] = decoder.read(parts[axis], coordinate).slot;
  return access;
}

/// With one level of detail, that which a fetch asks for has no say. All of a texture is resident.
void describe_fetch(Decoder& decoder) {
  decoder.branch_on_guard();
  const bool gathers = decoder.opcode() == "tld4";
  const int channel = gathers ? decoder.take_one({"r", "g", "b", "a"}) : 0;
  const int detail = decoder.take_any({"level", "grad", "base"});
  for (int i = 0; detail < 2 && i <= detail; ++i) static_cast<void>(decoder.operand(2 + i));
  const int count = 2 << decoder.take_one({"v2", "v4"});
  const Type result = decoder.take_type();
  TexelAccess access = take_place(decoder, 1, decoder.take_type(), colour_channels);
  const std::span<const Operand> destinations = decoder.elements(0);
  const bool is_flat = dimensions_of(access.shape) == 2 && !access.has_whole_coordinates;
  if (result.pair != (count == 2) || result.bits > 32 || std::ssize(destinations) < count || (gathers && !is_flat))
    throw Unsupported();
  access.choice = channel;
  add_sites(decoder, access, AccessKind::load);
  emit_texels(decoder, gathers ? run_gather : run_fetch, access);

  const auto value = [&](int i) {
    const Register whole{access.results[i]};
    if (!result.is_short_float()) return whole;
    return from_double(decoder, to_double(decoder, whole, f32), element_of(result), Rounding::nearest);
  };
  for (int i = 0; i < count; ++i)
    decoder.assign(destinations[i], result, result.pair ? paired(decoder, value(2 * i), value(2 * i + 1)) : value(i));
  if (std::ssize(destinations) > count) decoder.assign(destinations[count], pred, decoder.constant(1));
}

void describe_surface_access(Decoder& decoder) {
  decoder.branch_on_guard();
  const bool loads = decoder.opcode() == "suld";
  decoder.take_one({"b"});
  decoder.take_any({"ca", "cg", "cs", "cv", "wb", "wt"});
  const Type type = decoder.take_type();
  Site site{.kind = loads ? AccessKind::load : AccessKind::store,
            .space = Space::global,
            .is_texel = true,
            .line = decoder.line()};
  site.count = 1 << (decoder.take_any({"v2", "v4"}) + 1);
  site.size = site.count * type.bytes();
  const std::span<const Operand> values = decoder.elements(loads ? 0 : 1);
  if (std::ssize(values) != site.count || site.size < 1 || site.size > max_access_bytes) throw Unsupported();

  TexelAccess access = take_place(decoder, loads ? 1 : 0, b32, 0);
  constexpr std::array borders{AddressMode::none, AddressMode::clamp, AddressMode::border};
  access.border = borders[decoder.take_one({"trap", "clamp", "zero"})];
  access.choice = site.size;
  const Register address = decoder.temporary(true);
  access.results = {address.slot, fixed::guard.slot};
  for (int i = 0; i < site.count; ++i) {
    const Register value = loads ? decoder.temporary(type.bits == 64) : decoder.read(values[i], type);
    if (loads) decoder.copy(value, decoder.constant(0));
    site.elements[i] = value.slot;
  }
  emit_texels(decoder, run_place_in_surface, access);
  decoder.set_guarded(true);
  emit_access(decoder, site, {address});
  decoder.set_guarded(false);
  // A copy of its own keeps the zeros of the lanes that did not load.
  const Lanewise same = Bits::of<Same, Same>(type.bits == 64 ? b64 : b32, Identity());
  for (int i = 0; loads && i < site.count; ++i)
    decoder.assign(values[i], type, decoder.apply(same, {Register{site.elements[i], type.bits == 64}}));
}

void describe_query(Decoder& decoder) {
  decoder.branch_on_guard();
  const int axis = std::min(decoder.take_one({"width", "height", "depth", "array_size"}), 2);
  decoder.take_one({"b32"});
  const Operand& object = decoder.operand(1);
  if (object.parts.size() != 1) throw Unsupported();
  decoder.assign(0, b32, query(decoder, decoder.read(object.parts[0], b32), static_cast<TextureProperty>(axis)));
}

/// `type` is as the symbol has it, such as "ocl_image2d_array_ro".
TextureShape shape_of_image(std::string_view type) {
  using enum TextureShape;
  if (type.starts_with("ocl_image3d")) return volume;
  const bool is_layered = type.find("_array") != std::string_view::npos;
  if (type.starts_with("ocl_image2d")) return is_layered ? flat_layers : flat;
  return is_layered ? line_layers : line;
}

void describe_image_access(Decoder& decoder, const Declaration& function, const Call& call) {
  const bool writes = function.name.starts_with("write");
  const std::size_t coordinates = writes ? 1 : function.types.size() - 1;
  TexelAccess access = new_access(decoder, read_argument(decoder, call, 0), writes ? 0 : colour_channels);
  access.shape = shape_of_image(function.types[0]);
  access.has_whole_coordinates = function.types.at(coordinates).starts_with("int");
  access.takes_floats = function.name.ends_with('f');
  if (coordinates == 2) access.inputs[TexelAccess::sampler] = read_argument(decoder, call, 1).slot;
  const int axes = dimensions_of(access.shape);
  for (int axis = 0; axis < axes; ++axis)
    access.inputs[TexelAccess::x + axis] = read_argument(decoder, call, coordinates, 4 * axis).slot;
  if (has_layers(access.shape))
    access.inputs[TexelAccess::layer] = read_argument(decoder, call, coordinates, 4 * axes).slot;
  for (int i = 0; writes && i < colour_channels; ++i)
    access.stored.push_back(read_argument(decoder, call, 2, 4 * i).slot);
  add_sites(decoder, access, writes ? AccessKind::store : AccessKind::load);
  emit_texels(decoder, writes ? run_image_write : run_fetch, access);
  for (int i = 0; i < std::ssize(access.results); ++i) write_result(decoder, call, 4 * i, {access.results[i]});
}

}  // namespace

bool describe_image_function(Decoder& decoder, const std::string& symbol, const Call& call) {
  using enum TextureProperty;
  static const std::map<std::string, std::vector<TextureProperty>> queries{
      {"get_image_width", {width}},
      {"get_image_height", {height}},
      {"get_image_depth", {depth}},
      {"get_image_array_size", {depth}},
      {"get_image_dim", {width, height, depth}},
      {"get_image_channel_order", {channel_order}},
      {"get_image_channel_data_type", {channel_type}}};
  static const std::set<std::string> accesses{"read_imagef",  "read_imagei",  "read_imageui",
                                              "write_imagef", "write_imagei", "write_imageui"};
  // A sampler is its bits.
  if (symbol == "__translate_sampler_initializer") {
    write_result(decoder, call, 0, read_argument(decoder, call, 0));
    return true;
  }
  const Declaration function = declaration_of(symbol);
  if (function.types.empty() || !function.types[0].starts_with("ocl_image")) return false;
  if (accesses.contains(function.name) && function.types.size() > 1) {
    describe_image_access(decoder, function, call);
    return true;
  }
  if (!queries.contains(function.name) || call.results.empty()) return false;
  const Register handle = read_argument(decoder, call, 0);
  const std::vector<TextureProperty>& properties = queries.at(function.name);
  for (Int64 i = 0; i < std::min<Int64>(call.results[0].size / 4, colour_channels); ++i)
    write_result(decoder, call, 4 * i,
                 i < std::ssize(properties) ? query(decoder, handle, properties[i]) : decoder.constant(0));
  return true;
}

InstructionSet texture_instructions() {
  return {{"tex", describe_fetch},           {"tld4", describe_fetch}, {"suld", describe_surface_access},
          {"sust", describe_surface_access}, {"txq", describe_query},  {"suq", describe_query}};
}

}  // namespace bufscope::sim
