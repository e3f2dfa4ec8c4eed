#include "core/simulator/machine/printing.hpp"

#include <cstdio>

#include "core/simulator/machine/caller.hpp"

namespace bufscope::sim {
namespace {

constexpr std::size_t max_text_bytes = 4096;

std::string text_at(const Caller& caller, Address address) {
  std::string text;
  while (text.size() < max_text_bytes) {
    const std::byte* at = caller.warp.block().memory().peek(caller.warp, caller.lane, address + text.size(), 1);
    if (at == nullptr || *at == std::byte{0}) break;
    text += static_cast<char>(*at);
  }
  return address == 0 ? "(null)" : text;
}

/// Gives the next argument's bytes. A format only suggests how many those are.
using NextArgument = std::function<ByteView(Int64 size)>;

template <class T>
std::string printed(const std::string& specification, T value) {
  std::array<char, 2 * max_text_bytes> text{};
  std::snprintf(text.data(), text.size(), specification.c_str(), value);
  return text.data();
}

/// `start` is the specification up to its length.
std::string converted(const Caller& caller, const std::string& start, char conversion, ByteView bytes,
                      Int64 integer_bytes) {
  const std::uint64_t bits = Caller::bits_in(bytes);
  const Int64 spare = 64 - 8 * integer_bytes;
  switch (conversion) {
    case 'd':
    case 'i': return printed(start + "lld", static_cast<long long>(bits << spare) >> spare);
    case 'u':
    case 'o':
    case 'x':
    case 'X': return printed(start + "ll" + conversion, static_cast<unsigned long long>(bits << spare >> spare));
    case 'p': return fmt::format("{:#x}", bits);
    case 'c': return printed(start + 'c', static_cast<int>(bits % 256));
    case 's': return printed(start + 's', text_at(caller, bits).c_str());
    default:
      return printed(start + conversion, bytes.size() == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                                           : std::bit_cast<double>(bits));
  }
}

/// The host's printf sees only specifications that were put together here, with one argument of the right type.
std::string formatted(const Caller& caller, const NextArgument& next) {
  const std::string format = text_at(caller, caller.argument(0));
  std::string text;
  for (std::size_t at = 0; at < format.size();) {
    const std::size_t begin = at;
    const auto take = [&](const char* characters, std::size_t most) {
      const std::size_t from = at;
      at = std::min({format.find_first_not_of(characters, at), format.size(), at + most});
      return format.substr(from, at - from);
    };
    const auto take_count = [&] {
      return take("*", 1).empty() ? take("0123456789", 3) : std::to_string(Caller::bits_in(next(4)) % 1000);
    };
    if (format[at++] != '%' || !take("%", 1).empty()) {
      text += format[begin];
      continue;
    }
    std::string start = "%" + take("-+ #0", 5);
    start += take_count();
    if (!take(".", 1).empty()) start += "." + take_count();
    const Int64 count = take("v", 1).empty() ? 1 : std::max(std::stoi("0" + take("0123456789", 2)), 1);
    const std::string length = take("hlzjt", 2);
    const std::string conversion = take("diuoxXcspfFeEgGaA", 1);
    if (conversion.empty()) {
      text += format.substr(begin, at - begin);
      continue;
    }
    const Int64 integer_bytes = length == "hh" ? 1 : length == "h" ? 2 : length.empty() || length == "hl" ? 4 : 8;
    const ByteView bytes = next(integer_bytes == 8 || conversion.find_first_of("spfFeEgGaA") == 0 ? 8 : 4);
    const Int64 each = std::ssize(bytes) / (count == 3 ? 4 : count);
    for (Int64 i = 0; i < count; ++i)
      text += (i > 0 ? "," : "") + converted(caller, start, conversion[0], bytes.subspan(i * each, each),
                                             count > 1 ? std::clamp<Int64>(each, 1, 8) : integer_bytes);
  }
  return text;
}

/// CUDA packs the arguments into a buffer, and gets their number back. OpenCL passes them one by one, and gets 0.
template <bool packed>
void run_printf(const Op& op, Warp& warp, Lanes lanes) {
  Block& block = warp.block();
  for_each_lane(lanes, [&](int lane) {
    const Caller caller{warp, lane, block.grid().kernel.calls[op.extra]};
    std::size_t taken = 0;
    Int64 offset = 0;
    const auto find_next = [&](Int64 size) -> ByteView {
      ++taken;
      if (!packed)
        return taken < caller.call.arguments.size() ? caller.bytes_of(caller.call.arguments[taken]) : ByteView();
      offset = round_up(offset, size) + size;
      const std::byte* bytes = block.memory().peek(warp, lane, caller.argument(1) + offset - size, size);
      return bytes == nullptr ? ByteView() : ByteView(bytes, size);
    };
    block.grid().print(block.index(), formatted(caller, [&](Int64 size) {
                         const ByteView argument = find_next(size);
                         report_printed(warp, lane, argument.first(std::min(size, std::ssize(argument))),
                                        caller.call.line);
                         return argument;
                       }));
    caller.give(packed ? taken : 0);
  });
}

void run_failed_assertion(const Op& op, Warp& warp, Lanes lanes) {
  const Caller caller{warp, std::countr_zero(lanes), warp.block().grid().kernel.calls[op.extra]};
  throw Crash{warp.witness(lanes, caller.call.line),
              fmt::format("the assertion `{}` failed", text_at(caller, caller.argument(0)))};
}

}  // namespace

Handler supplied_function(const std::string& name, const Call& call) {
  if (name == "vprintf" && call.arguments.size() == 2) return run_printf<true>;
  if (name == "printf" && !call.arguments.empty()) return run_printf<false>;
  if (name == "__assertfail" && !call.arguments.empty()) return run_failed_assertion;
  const bool is_mangled = name.starts_with("_Z");
  refuse("the simulator does not have the function {}{}", name,
         is_mangled ? ". If another source file defines it, build with nvcc's -rdc=true" : "");
}

}  // namespace bufscope::sim
