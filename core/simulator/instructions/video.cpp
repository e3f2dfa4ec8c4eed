// The video instructions, which work on the bytes and halves of words.
#include <algorithm>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"

namespace bufscope::sim {
namespace {

enum class Operation : u8 { add, subtract, distance, least, greatest, average, left, right, compare, multiply };
enum class Secondary : u8 { merge, add, least, greatest };

/// All that an instruction's name and its operands' endings say. It is its handler's last source.
struct Form {
  Operation operation : 4;
  Secondary secondary : 2;
  unsigned choice : 3;  ///< The orders that a comparison holds for, whether a shift wraps, or the scale of a product.
  bool saturates : 1;
  bool d_is_signed : 1;
  bool a_is_signed : 1;
  bool b_is_signed : 1;
  bool negates_product : 1;
  bool negates_c : 1;
  bool adds_one : 1;
  // For SIMD: a digit for each part of a and b, the lowest first, and a bit for each part of d.
  // Otherwise each is a part of its word: its bytes in the upper digit, and its number in the lower.
  u16 a;
  u16 b;
  u16 d;
};
static_assert(sizeof(Form) == sizeof(u64));

enum Order : unsigned { below = 1, equal = 2, above = 4 };

s64 part_of(u64 bits, int size, int number, bool is_signed) {
  const int spare = 64 - size;
  const u64 top = bits >> (size * number) << spare;
  return is_signed ? static_cast<s64>(top) >> spare : static_cast<s64>(top >> spare);
}

s64 saturated_to(s64 value, int size, bool is_signed) {
  const s64 most = (s64{1} << (size - (is_signed ? 1 : 0))) - 1;
  return std::clamp<s64>(value, is_signed ? -most - 1 : 0, most);
}

u32 merged(u32 word, s64 value, int size, int number) {
  const u64 place = bits_between(size * number, size * (number + 1));
  return static_cast<u32>((word & ~place) | (static_cast<u64>(value) << (size * number) & place));
}

s64 combine(const Form& form, s64 a, s64 b) {
  const s64 shift = form.choice != 0 ? b & 31 : std::clamp<s64>(b, 0, 32);
  switch (form.operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::distance: return std::abs(a - b);
    case Operation::least: return std::min(a, b);
    case Operation::greatest: return std::max(a, b);
    case Operation::average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Operation::left: return part_of(static_cast<u64>(a) << shift, 34, 0, true);  // The result has 34 bits.
    case Operation::right: return a >> shift;
    default: return (form.choice & (a < b ? below : a == b ? equal : above)) != 0 ? 1 : 0;
  }
}

s64 selected(u32 word, u16 selector, bool is_signed) {
  return part_of(word, 8 * (selector >> 4), selector & 15, is_signed);
}

u32 multiply_and_add(const Form& form, s64 a, s64 b, u32 c) {
  const bool is_signed = form.a_is_signed || form.b_is_signed || form.negates_product || form.negates_c;
  const long double product = static_cast<long double>(a) * b;  // Exact, with its 64 bits.
  const s64 addend = part_of(c, 32, 0, is_signed);
  const long double sum =
      (form.negates_product ? -product : product) + (form.negates_c ? -addend : addend) + (form.adds_one ? 1 : 0);
  const long double scaled = std::floor(std::ldexp(sum, form.choice == 0 ? 0 : form.choice == 1 ? -7 : -15));
  constexpr long double wrap = 0x1p32L;
  if (!form.saturates) return static_cast<u32>(static_cast<s64>(std::fmod(scaled, wrap)));
  return static_cast<u32>(saturated_to(static_cast<s64>(std::clamp(scaled, -wrap, wrap)), 32, is_signed));
}

[[gnu::noinline]] u32 compute_scalar(u32 a, u32 b, u32 c, u64 bits) {
  const auto form = std::bit_cast<Form>(bits);
  const s64 first = selected(a, form.a, form.a_is_signed);
  const s64 second = selected(b, form.b, form.b_is_signed);
  if (form.operation == Operation::multiply) return multiply_and_add(form, first, second, c);
  const int size = 8 * (form.d >> 4);
  s64 result = combine(form, first, second);
  if (form.saturates) result = saturated_to(result, size, form.d_is_signed);
  const s64 third = part_of(c, 32, 0, form.d_is_signed);
  switch (form.secondary) {
    case Secondary::add: return static_cast<u32>(result + third);
    case Secondary::least: return static_cast<u32>(std::min(result, third));
    case Secondary::greatest: return static_cast<u32>(std::max(result, third));
    default: return merged(c, result, size, form.d & 15);
  }
}

template <int parts>
[[gnu::noinline]] u32 compute_parts(u32 a, u32 b, u32 c, u64 bits) {
  constexpr int size = 32 / parts;
  const auto form = std::bit_cast<Form>(bits);
  const u64 both = u64{b} << 32 | a;
  for (int part = 0; part < parts; ++part) {
    if ((form.d >> part & 1) == 0) continue;
    const auto chosen = [&](u16 digits) { return (digits >> (4 * part) & 15) % (2 * parts); };
    s64 result = combine(form, part_of(both, size, chosen(form.a), form.a_is_signed),
                         part_of(both, size, chosen(form.b), form.b_is_signed));
    if (form.saturates) result = saturated_to(result, size, form.d_is_signed);
    c = form.secondary == Secondary::add ? c + static_cast<u32>(result) : merged(c, result, size, part);
  }
  return c;
}

/// An operand such as `-%r1.b2`, taken apart.
struct Selection {
  Operand plain;
  std::string ending;
  bool is_negated = false;
};

Selection selection_in(Decoder& decoder, int index) {
  Selection selection{decoder.operand(index)};
  std::string& name = selection.plain.name;
  selection.is_negated = name.starts_with('-');
  if (selection.is_negated) name.erase(0, 1);
  const std::size_t dot = std::min(name.find('.'), name.size());
  selection.ending = name.substr(std::min(dot + 1, name.size()));
  name.resize(dot);
  return selection;
}

u16 scalar_selector(const std::string& ending) {
  static const std::map<std::string, u16> known{{"", 0x40},   {"h0", 0x20}, {"h1", 0x21}, {"b0", 0x10},
                                                {"b1", 0x11}, {"b2", 0x12}, {"b3", 0x13}};
  if (!known.contains(ending)) throw Unsupported();
  return known.at(ending);
}

/// Its digits as one number, or with `as_mask` a bit for each of them.
u16 simd_selector(const std::string& ending, int parts, bool as_mask, u16 otherwise) {
  if (ending.empty()) return otherwise;
  if (ending[0] != (parts == 2 ? 'h' : 'b') || (!as_mask && std::ssize(ending) != parts + 1)) throw Unsupported();
  unsigned bits = 0;
  for (const char digit : ending.substr(1)) {
    if (digit < '0' || digit >= '0' + (as_mask ? parts : 2 * parts)) throw Unsupported();
    bits = as_mask ? bits | 1U << (digit - '0') : bits << 4 | static_cast<unsigned>(digit - '0');
  }
  return static_cast<u16>(bits);
}

bool take_signedness(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (!type.is_integer() || type.bits != 32) throw Unsupported();
  return type.is_signed();
}

Form take_form(Decoder& decoder, Operation operation) {
  constexpr std::array<unsigned, 6> orders{equal, below | above, below, below | equal, above, above | equal};
  Form form{operation};
  form.d_is_signed = operation != Operation::compare && take_signedness(decoder);
  form.a_is_signed = take_signedness(decoder);
  form.b_is_signed = take_signedness(decoder);
  form.saturates = decoder.take("sat");
  form.secondary = static_cast<Secondary>(decoder.take_any({"add", "min", "max"}) + 1);
  unsigned choice = 0;
  if (operation == Operation::compare) choice = orders[decoder.take_one({"eq", "ne", "lt", "le", "gt", "ge"})];
  if (operation == Operation::left || operation == Operation::right) choice = decoder.take_one({"clamp", "wrap"});
  if (operation == Operation::multiply) choice = decoder.take_any({"shr7", "shr15"}) + 1;
  form.choice = choice & 7;
  form.adds_one = operation == Operation::multiply && decoder.take("po");
  return form;
}

void describe_video(Decoder& decoder, Operation operation) {
  const char last = decoder.opcode().back();
  const int parts = last == '2' ? 2 : last == '4' ? 4 : 1;
  Form form = take_form(decoder, operation);
  const Selection d = selection_in(decoder, 0);
  const Selection a = selection_in(decoder, 1);
  const Selection b = selection_in(decoder, 2);
  const Selection c = decoder.operand_count() > 3 ? selection_in(decoder, 3) : Selection();
  form.negates_product = a.is_negated != b.is_negated;
  form.negates_c = c.is_negated;
  if (operation != Operation::multiply && (a.is_negated || b.is_negated || c.is_negated)) throw Unsupported();
  const u16 all_parts = parts == 2 ? 3 : 15;
  form.a = parts == 1 ? scalar_selector(a.ending) : simd_selector(a.ending, parts, false, parts == 2 ? 0x10 : 0x3210);
  form.b = parts == 1 ? scalar_selector(b.ending) : simd_selector(b.ending, parts, false, parts == 2 ? 0x32 : 0x7654);
  form.d = parts == 1 ? scalar_selector(d.ending) : simd_selector(d.ending, parts, true, all_parts);

  const bool replaces_c = parts > 1 && form.secondary == Secondary::merge && form.d == all_parts;
  const Lanewise function =
      lanewise<u32, u32, u32, u32, u64>([](u32 x, u32 y, u32 z, u64 bits) { return compute_scalar(x, y, z, bits); });
  const Lanewise halves =
      lanewise<u32, u32, u32, u32, u64>([](u32 x, u32 y, u32 z, u64 bits) { return compute_parts<2>(x, y, z, bits); });
  const Lanewise bytes =
      lanewise<u32, u32, u32, u32, u64>([](u32 x, u32 y, u32 z, u64 bits) { return compute_parts<4>(x, y, z, bits); });
  decoder.assign(d.plain, b32,
                 decoder.apply(parts == 1   ? function
                               : parts == 2 ? halves
                                            : bytes,
                               {decoder.read(a.plain, b32), decoder.read(b.plain, b32),
                                decoder.read(replaces_c ? Operand() : c.plain, b32),
                                decoder.constant(std::bit_cast<u64>(form), b64)}));
}

void describe_any_video(Decoder& decoder) {
  using enum Operation;
  static const std::map<std::string, Operation, std::less<>> operations{
      {"vadd", add},      {"vsub", subtract}, {"vabsdiff", distance}, {"vmin", least},   {"vmax", greatest},
      {"vavrg", average}, {"vshl", left},     {"vshr", right},        {"vset", compare}, {"vmad", multiply}};
  describe_video(decoder, operations.at(decoder.opcode().substr(0, decoder.opcode().find_first_of("24"))));
}

}  // namespace

InstructionSet video_instructions() {
  InstructionSet all;
  for (const char* name : {"vadd",      "vadd2", "vadd4",  "vsub",   "vsub2", "vsub4", "vabsdiff", "vabsdiff2",
                           "vabsdiff4", "vmin",  "vmin2",  "vmin4",  "vmax",  "vmax2", "vmax4",    "vset",
                           "vset2",     "vset4", "vavrg2", "vavrg4", "vshl",  "vshr",  "vmad"})
    all[name] = describe_any_video;
  return all;
}

}  // namespace bufscope::sim
