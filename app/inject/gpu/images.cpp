#include "app/inject/gpu/images.hpp"

#include <elf.h>

#include <vector>

#include "app/inject/gpu/properties.hpp"
#include "core/simulator/ptx/files.hpp"
#include "core/support/text.hpp"

namespace bufscope::gpu {
namespace {

constexpr std::uint32_t wrapper_magic = 0x466243B1;
constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
constexpr std::uint32_t elf_magic = 0x464C457F;

/// As the toolkit's fatbinary_section.h declares it.
struct Wrapper {
  std::uint32_t magic;
  int version;
  const void* fatbin;
  const void* const* parts;  ///< In version 2, the fatbins that were linked, up to a null pointer.
};

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t size_bytes;
};

struct FatbinEntry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t size_bytes;
  std::uint32_t compressed_bytes;
  std::array<std::uint32_t, 2> unused;
  std::uint32_t capability;
};

/// That for the newest GPU up to ours, or else for the oldest.
std::string ptx_in_fatbin(const std::byte* fatbin) {
  constexpr int ptx_kind = 1;
  const auto header = load<FatbinHeader>(fatbin);
  const std::byte* end = fatbin + header.header_bytes + header.size_bytes;
  std::string best;
  int best_distance = 0;
  for (const std::byte* at = fatbin + header.header_bytes; at < end;) {
    const auto entry = load<FatbinEntry>(at);
    const auto* text = reinterpret_cast<const char*>(at + entry.header_bytes);
    at += std::max<std::uint64_t>(entry.header_bytes + entry.size_bytes, 1);
    const auto target = static_cast<int>(entry.capability);
    const int distance = target <= capability ? capability - target : target;
    if (entry.kind != ptx_kind || entry.compressed_bytes != 0 || (!best.empty() && distance >= best_distance)) continue;
    best.assign(text, ::strnlen(text, entry.size_bytes));
    best_distance = distance;
  }
  return best;
}

/// A cubin that was built with -lineinfo has its PTX for debuggers, with zeros for line breaks and no source lines.
std::string ptx_in_cubin(const std::byte* cubin) {
  const auto header = load<Elf64_Ehdr>(cubin);
  const auto section = [&](std::size_t index) {
    return load<Elf64_Shdr>(cubin + header.e_shoff + index * header.e_shentsize);
  };
  const auto* text = reinterpret_cast<const char*>(cubin);
  std::vector<std::string> modules;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const std::string_view name = text + section(header.e_shstrndx).sh_offset + section(i).sh_name;
    if (name.starts_with(".nv_debug_ptx_txt"))
      std::ranges::replace(modules.emplace_back(text + section(i).sh_offset, section(i).sh_size), '\0', '\n');
  }
  return sim::joined(modules);
}

}  // namespace

std::string ptx_in(const void* image) {
  const auto* bytes = static_cast<const std::byte*>(image);
  const auto magic = load<std::uint32_t>(bytes);
  if (magic == fatbin_magic) return ptx_in_fatbin(bytes);
  if (magic == elf_magic) return ptx_in_cubin(bytes);
  if (magic != wrapper_magic) {
    // The compilers' shim leaves a form feed between the modules of a link.
    const std::vector<std::string> modules = split(static_cast<const char*>(image), "\f");
    return modules.size() == 1 ? modules.front() : sim::joined(modules);
  }
  const auto wrapper = load<Wrapper>(bytes);
  if (wrapper.version != 2 || wrapper.parts == nullptr) return ptx_in(wrapper.fatbin);
  std::vector<std::string> modules;
  for (const void* const* part = wrapper.parts; *part != nullptr; ++part) {
    if (std::string ptx = ptx_in(*part); !ptx.empty()) modules.push_back(std::move(ptx));
  }
  return sim::joined(modules);
}

}  // namespace bufscope::gpu
