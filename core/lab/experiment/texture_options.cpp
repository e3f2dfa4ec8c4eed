#include "core/lab/experiment/texture_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <regex>
#include <set>
#include <span>

#include "core/geometry/cuda_textures.hpp"
#include "core/lab/experiment/value_list.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

// Each is in the order of what it names.
using Words = std::vector<std::string>;
const Words shape_words{"buffer", "1d", "2d", "3d", "1d-layers", "2d-layers", "cube", "cube-layers"};
const Words address_words{"wrap", "clamp", "mirror", "border", "none"};
const Words order_words{"rgba", "bgra", "argb", "a", "ra", "intensity", "luminance"};
const Words filter_words{"point", "linear"};
const Words coordinate_words{"texels", "normalized"};
const Words read_words{"element", "normalized", "srgb"};
const Words memory_words{"pitched", "array"};
const Words truth_words{"false", "true"};

int choice_among(const Words& words, std::string word) {
  if (word == "nearest") word = "point";
  if (word == "normalised") word = "normalized";
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) refuse("\"{}\" is none of {}", word, join(words));
  return static_cast<int>(found - words.begin());
}

/// One value stands for all.
template <class T, std::size_t count, class Parse>
void read_each(const std::string& text, std::array<T, count>& into, Parse parse) {
  const Words values = split(text, " ");
  if (values.empty() || values.size() > count) refuse("it takes 1 to {} values, with spaces between them", count);
  for (std::size_t i = 0; i < count; ++i) into[i] = parse(values[std::min(i, values.size() - 1)]);
}

/// Returns false for a key that is not about sampling.
bool read_sampling(const std::string& key, const std::string& word, Sampling& sampling) {
  if (key == "address") {
    read_each(word, sampling.address,
              [](const std::string& one) { return static_cast<AddressMode>(choice_among(address_words, one)); });
  } else if (key == "filter") {
    sampling.is_linear = choice_among(filter_words, word) == 1;
  } else if (key == "coordinates") {
    sampling.has_unit_coordinates = choice_among(coordinate_words, word) == 1;
  } else {
    return false;
  }
  return true;
}

void read_option(const std::string& key, const std::string& value, const LayoutLookup& layout_of,
                 TextureOptions& options) {
  const std::string word = lower_case(value);
  const auto size = [&] { return whole_number(evaluate(value, layout_of, true), 1, max_side); };
  if (key == "shape") {
    options.shape = static_cast<TextureShape>(choice_among(shape_words, word));
  } else if (key == "type") {
    options.type = parse_element_type(word);
  } else if (key == "width" || key == "height") {
    (key == "width" ? options.width : options.height) = size();
  } else if (key == "pitch") {
    options.pitch_bytes = size();
  } else if (key == "read") {
    options.is_normalized = choice_among(read_words, word) > 0;
    options.is_srgb = word == "srgb";
  } else if (key == "memory") {
    options.is_array = choice_among(memory_words, word) == 1;
  } else if (key == "order") {
    options.order = static_cast<ChannelOrder>(choice_among(order_words, word));
  } else if (key == "seamless") {
    options.sampling.is_seamless = choice_among(truth_words, word) == 1;
  } else if (key == "border") {
    read_each(value, options.border,
              [&](const std::string& one) { return static_cast<float>(evaluate(one, layout_of, false)); });
  } else if (!read_sampling(key, word, options.sampling)) {
    refuse(
        "it is no option. They are address, filter, coordinates, read, border, seamless, shape, type, order, width, "
        "height, pitch and memory");
  }
}

TextureShape usual_shape(const Layout& layout, const TextureOptions& options) {
  if (layout.is_volume()) return TextureShape::volume;
  if (options.height.value_or(layout.height()) > 1) return TextureShape::flat;
  return options.sampling == Sampling() && !options.is_surface && options.is_array != true ? TextureShape::buffer
                                                                                           : TextureShape::line;
}

Texture texels_in(const Layout& layout, const TextureOptions& options, TextureShape shape) {
  Texture texture{.address = static_cast<std::uint64_t>(layout.offset_bytes),
                  .shape = shape,
                  .type = options.type.value_or(layout.type),
                  .order = options.order};
  const Int64 row_bytes = shape == TextureShape::buffer ? layout.end_bytes() - layout.offset_bytes : layout.row_bytes();
  const Int64 rows = options.height.value_or(layout.slice_height());
  texture.size[0] = options.width.value_or(row_bytes / texture.type.size_bytes());
  texture.pitch_bytes =
      shape <= TextureShape::line ? texture.row_bytes() : options.pitch_bytes.value_or(layout.pitch_bytes);
  if (dimensions_of(shape) > 1) texture.size[1] = rows;
  if (shape > TextureShape::flat) {
    // Without slices, the layers of one row are its rows.
    const bool by_rows = shape == TextureShape::line_layers && !layout.is_volume();
    texture.size[2] = by_rows ? rows : layout.depth();
    texture.slice_pitch_bytes = by_rows ? texture.pitch_bytes : layout.slice_pitch_bytes();
  }
  return texture;
}

void check_modes(const Sampling& sampling, bool is_opencl) {
  const auto has = [&](AddressMode mode) { return std::ranges::count(sampling.address, mode) > 0; };
  if ((has(AddressMode::wrap) || has(AddressMode::mirror)) && !sampling.has_unit_coordinates)
    refuse("address = wrap and mirror need coordinates = normalized");
  if (has(AddressMode::none) && !is_opencl) refuse("address = none is only for OpenCL's samplers");
  if (is_opencl && std::ranges::count(sampling.address, sampling.address[0]) < 3)
    refuse("a sampler has one address mode for all axes");
}

Words sampling_words(const Sampling& sampling) {
  Words modes;
  for (const AddressMode mode : sampling.address) modes.push_back(address_words[static_cast<int>(mode)]);
  if (std::ranges::count(modes, modes[0]) == 3) modes.resize(1);
  Words options;
  if (sampling.address != Sampling().address) options.push_back("address = " + join(modes, " "));
  if (sampling.is_linear) options.emplace_back("filter = linear");
  if (sampling.has_unit_coordinates) options.emplace_back("coordinates = normalized");
  if (sampling.is_seamless) options.emplace_back("seamless = true");
  return options;
}

}  // namespace

std::optional<TextureTerm> parse_texture_term(const std::string& text, const LayoutLookup& layout_of) {
  static const std::regex head(R"((?:(.+)\.(texture|surface|image)|sampler) *)", std::regex::icase);
  constexpr std::size_t max_head = 100;
  const std::size_t open = text.ends_with(')') ? std::min(text.find('('), text.size()) : text.size();
  const std::string start = text.substr(0, open);
  std::smatch parts;
  if (open > max_head || !std::regex_match(start, parts, head)) return std::nullopt;

  TextureTerm term{parts[1], {.is_surface = lower_case(parts.str(2)) == "surface"}};
  std::set<std::string> seen;
  for (const ListItem& item : split_list(open == text.size() ? "" : text.substr(open + 1, text.size() - open - 2))) {
    const std::string key = lower_case(item.name);
    if (key.empty()) refuse("in {}, \"{}\" is not OPTION = VALUE, as in filter = linear", start, item.value);
    try {
      if (!seen.insert(key).second) refuse("it is given twice");
      if (!term.buffer.empty()) read_option(key, item.value, layout_of, term.options);
      if (term.buffer.empty() && !read_sampling(key, lower_case(item.value), term.options.sampling))
        refuse("it is no option of a sampler. They are address, filter and coordinates");
    } catch (const InputError& error) {
      refuse("{} of {}: {}", key, start, error.what());
    }
  }
  check_modes(term.options.sampling, term.buffer.empty());
  return term;
}

Texture texture_over(const Layout& layout, const TextureOptions& options, std::optional<TextureShape> image) {
  if (image && options.shape && options.shape != image)
    refuse("its shape is {}, not {}", shape_words[static_cast<int>(*image)],
           shape_words[static_cast<int>(*options.shape)]);
  if (image && (options.sampling != Sampling() || options.is_srgb || options.border != std::array<float, 4>{}))
    refuse("an image has no modes of its own. Give them to a sampler, as in sampler(filter = linear)");
  if (!image && options.order != ChannelOrder::rgba) refuse("only OpenCL's images have an order of channels");

  Texture texture = texels_in(layout, options, image ? *image : options.shape.value_or(usual_shape(layout, options)));
  const bool can_normalize = is_integer(texture.type.scalar) && texture.type.scalar_bytes() <= 2;
  texture.is_normalized = options.is_normalized.value_or(image && can_normalize) && is_integer(texture.type.scalar);
  texture.is_srgb = options.is_srgb;
  texture.is_writable = options.is_surface;
  texture.sampling = options.sampling;
  check_texture(texture);
  if (image) return texture;

  const bool may_be_pitched =
      !options.is_surface && (texture.shape == TextureShape::buffer || texture.shape == TextureShape::flat);
  texture.is_array = options.is_array.value_or(!may_be_pitched);
  if (texture.is_array ? texture.shape == TextureShape::buffer : !may_be_pitched)
    refuse("CUDA has no {} of shape {} in {} memory", options.is_surface ? "surface" : "texture",
           shape_words[static_cast<int>(texture.shape)], memory_words[texture.is_array ? 1 : 0]);
  cuda::TextureDescription description = cuda::TextureDescription::of(texture);
  description.border = options.border;
  description.apply_to(texture);
  if (texture.is_array) return texture;
  try {
    check_alignment(texture, layout.offset_bytes);
  } catch (const InputError& error) {
    refuse("{}. With memory = array, a GPU reads a copy that has no such rule", error.what());
  }
  return texture;
}

std::string texture_term(const std::string& buffer, const Layout& layout, const Texture& texture, bool is_image) {
  const bool has_modes = !is_image && texture.shape != TextureShape::buffer;
  Words options = has_modes ? sampling_words(texture.sampling) : Words();
  const auto add = [&](const char* key, const auto& value) { options.push_back(fmt::format("{} = {}", key, value)); };
  if (texture.shape != TextureShape::flat || (!is_image && (layout.height() == 1 || layout.is_volume())))
    add("shape", shape_words[static_cast<int>(texture.shape)]);
  if (is_integer(texture.type.scalar)) add("read", read_words[texture.is_srgb ? 2 : texture.is_normalized ? 1 : 0]);
  if (texture.order != ChannelOrder::rgba) add("order", order_words[static_cast<int>(texture.order)]);
  if (texture.type != layout.type) add("type", name_of(texture.type));
  const Texture whole = texels_in(layout, {.type = texture.type}, texture.shape);
  if (texture.size[0] != whole.size[0]) add("width", texture.size[0]);
  if (texture.size[1] != whole.size[1]) add("height", texture.size[1]);
  if (texture.size[1] > 1 && texture.pitch_bytes != whole.pitch_bytes) add("pitch", texture.pitch_bytes);
  if (has_modes && texture.sampling.border_bits != Sampling().border_bits)
    add("border", fmt::to_string(fmt::join(cuda::TextureDescription::of(texture).border, " ")));
  if (has_modes && texture.is_array && !texture.is_writable && texture.shape == TextureShape::flat)
    add("memory", "array");
  return fmt::format("{}.{}{}", buffer,
                     is_image              ? "image"
                     : texture.is_writable ? "surface"
                                           : "texture",
                     options.empty() ? "" : '(' + join(options) + ')');
}

std::string sampler_term(const Sampling& sampling) { return "sampler(" + join(sampling_words(sampling)) + ')'; }

}  // namespace bufscope
