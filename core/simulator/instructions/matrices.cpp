// The tensor cores' instructions. Their operands are staged in fixed registers, where a collective works on them.
#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/machine/tensor_core.hpp"

namespace bufscope::sim {
namespace {

struct MatrixShape {
  int m;
  int n;
  int k;
};

MatrixShape take_shape(Decoder& decoder) {
  for (const int m : {8, 16, 32}) {
    for (const int n : {8, 16, 32}) {
      for (const int k : {4, 8, 16, 32, 64, 128, 256}) {
        if (decoder.take(fmt::format("m{}n{}k{}", m, n, k))) return {m, n, k};
      }
    }
  }
  throw Unsupported();
}

std::vector<MatrixType> take_matrix_types(Decoder& decoder) {
  using enum MatrixType;
  static const std::map<std::string, MatrixType> named{{"f16", f16}, {"bf16", bf16}, {"tf32", tf32}, {"f32", f32},
                                                       {"f64", f64}, {"s32", s32},   {"s8", s8},     {"u8", u8},
                                                       {"s4", s4},   {"u4", u4},     {"b1", b1}};
  std::vector<MatrixType> types;
  for (const std::string& modifier : std::vector(decoder.modifiers())) {
    if (named.contains(modifier) && decoder.take(modifier)) types.push_back(named.at(modifier));
  }
  return types;
}

int words_in(MatrixType type) { return type == MatrixType::f64 ? 2 : 1; }

/// For the registers of that operand, which must hold it.
Fragment fragment_in(Decoder& decoder, int operand, MatrixType type, int rows, int columns, bool is_factor) {
  const int registers = static_cast<int>(decoder.elements(operand).size()) * words_in(type);
  const Fragment fragment{type, rows, columns, is_factor ? std::max(32 / bits_of(type), 1) : 2, registers};
  const int needed = fragment.elements_a_lane() * fragment.bits() / 32;
  const bool may_repeat = decoder.opcode() == "wmma" && is_factor && type == MatrixType::f16;
  if (columns % (4 * fragment.run) != 0 || needed == 0 || needed > registers || registers > fixed::fragment_registers ||
      (registers > needed && !may_repeat))
    throw Unsupported();
  return fragment;
}

void stage(Decoder& decoder, int operand, MatrixType type, FragmentSet set) {
  int next = 0;
  for (const Operand& source : decoder.elements(operand)) {
    const Register value = decoder.read(source, type == MatrixType::f64 ? b64 : b32);
    if (value.wide) {
      const auto upper = lanewise<u32, u64>([](u64 a) { return a >> 32; }).with(Flow::bitwise);
      decoder.copy(fixed::fragment(set, next + 1), decoder.apply(upper, {value}));
    }
    decoder.copy(fixed::fragment(set, next), value);
    next += words_in(type);
  }
}

void assign_result(Decoder& decoder, MatrixType type) {
  int next = 0;
  for (const Operand& destination : decoder.elements(0)) {
    Register value = fixed::fragment(matrix_result, next++);
    if (type == MatrixType::f64)
      value = decoder.apply(lanewise<u64, u32, u32>([](u64 a, u64 b) { return a | b << 32; }).with(Flow::bitwise),
                            {value, fixed::fragment(matrix_result, next++)});
    decoder.assign(destination, value.wide ? b64 : b32, value);
  }
}

void begin_in_all_lanes(Decoder& decoder) {
  decoder.take_one({"sync"});
  decoder.take("aligned");
  decoder.branch_on_guard();
}

void meet_in_all_lanes(Decoder& decoder, Handler run, const MatrixOperation& operation) {
  std::vector<MatrixOperation>& all = decoder.linker().executable().matrix_operations;
  all.push_back(operation);
  decoder.copy(fixed::members, decoder.constant(all_lanes));
  decoder.end_block(BasicBlock::End::collective, {.run = run, .extra = static_cast<int>(all.size()) - 1});
}

Register lane_number(Decoder& decoder) { return decoder.linker().preset(Preset::Kind::lane, 0, b32); }

/// Each lane moves its piece of that round, if there is one for it.
void move_pieces(Decoder& decoder, const MatrixOperation& move, Site site, int round, const Decoder::Place& place) {
  site.size = move.piece_bytes();
  site.count = site.size / 4;
  site.line = decoder.line();
  // A load comes before its collective, and a store after.
  site.matrix = static_cast<int>(decoder.linker().executable().matrix_operations.size()) -
                (site.kind == AccessKind::load ? 0 : 1);
  for (int i = 0; i < site.count; ++i)
    site.elements[i] =
        fixed::fragment(site.kind == AccessKind::load ? first_operand : matrix_result, round * site.count + i).slot;
  const int lanes = move.pieces() - round * warp_lanes;
  if (lanes < warp_lanes)
    decoder.copy(fixed::guard,
                 decoder.apply(lanewise<bool, u32, u32>(std::less()), {lane_number(decoder), decoder.constant(lanes)}));
  emit_access(decoder, site, place);
  decoder.last_op().guarded = lanes < warp_lanes;
}

/// The operand after the address and the fragment is the stride, in elements.
void move_matrix(Decoder& decoder, const MatrixOperation& move, const Site& site, int address) {
  const Decoder::Place start = decoder.place(address);
  const Register stride =
      decoder.operand_count() > 2 ? decoder.read(2, b32) : decoder.constant(8 * move.line_bytes() / move.d.bits());
  const Register stride_bytes =
      decoder.apply(lanewise<u64, s32, u32>([](s64 elements, s64 bits) { return elements * bits / 8; }),
                    {stride, decoder.constant(move.d.bits())});
  const auto offset_of = lanewise<u64, u32, u32, u64>([](u32 byte, u32 line_bytes, u64 pitch) {
    return line_bytes == 0 ? 0 : byte / line_bytes * pitch + byte % line_bytes;
  });
  const auto first_byte =
      lanewise<u32, u32, u32, u32>([](u32 lane, u32 first, u32 size) { return (first + lane) * size; });
  for (int round = 0; round * warp_lanes < move.pieces(); ++round) {
    const Register byte = decoder.apply(
        first_byte, {lane_number(decoder), decoder.constant(round * warp_lanes), decoder.constant(move.piece_bytes())});
    const Register offset = decoder.apply(offset_of, {byte, decoder.constant(move.line_bytes()), stride_bytes});
    const Register own = decoder.apply(lanewise<u64, u64, u64>(std::plus()), {start.base, offset});
    move_pieces(decoder, move, site, round, {own, start.offset});
  }
}

void load_or_store_matrix(Decoder& decoder, bool loads) {
  const int role = loads ? decoder.take_one({"a", "b", "c"}) : 2 + decoder.take_one({"d"});
  const MatrixShape shape = take_shape(decoder);
  const std::vector<MatrixType> types = take_matrix_types(decoder);
  if (types.size() != 1) throw Unsupported();
  const bool is_b = role == 1;
  const MatrixOperation move{.d = fragment_in(decoder, loads ? 0 : 1, types[0], is_b ? shape.n : shape.m,
                                              role < 2 ? shape.k : shape.n, role < 2),
                             .by_columns = (decoder.take_one({"row", "col"}) == 1) != is_b,
                             .role = loads ? "ABC"[role] : 'D',
                             .is_opaque = true};
  if (move.piece_bytes() < 4 || move.piece_bytes() * 8 < move.d.bits()) throw Unsupported();
  const Site site{.kind = loads ? AccessKind::load : AccessKind::store, .space = take_space(decoder)};
  if (loads) {
    move_matrix(decoder, move, site, 1);
    meet_in_all_lanes(decoder, run_unpack, move);
    assign_result(decoder, types[0]);
  } else {
    stage(decoder, 1, types[0], first_operand);
    meet_in_all_lanes(decoder, run_pack, move);
    move_matrix(decoder, move, site, 0);
  }
}

bool is_whole(MatrixType type) { return type >= MatrixType::s32; }

void multiply_matrices(Decoder& decoder) {
  const MatrixShape shape = take_shape(decoder);
  std::vector<MatrixType> types = take_matrix_types(decoder);
  const bool is_wmma = decoder.opcode() == "wmma";
  if (is_wmma && types.size() == 2) types.insert(types.begin() + 1, 2, MatrixType::f16);
  // In wmma, the layouts only tell how the fragments were loaded.
  const int first_layout = decoder.take_one({"row", "col"});
  const int second_layout = decoder.take_one({"row", "col"});
  const bool is_sum =
      types.size() == 4 && bits_of(types[0]) >= 16 && types[0] != MatrixType::bf16 && types[0] != MatrixType::tf32;
  const auto is_like_the_sum = [&](MatrixType type) { return is_whole(type) == is_whole(types[0]); };
  if (!is_sum || !std::ranges::all_of(types, is_like_the_sum) || (!is_wmma && first_layout == second_layout))
    throw Unsupported();
  if (types[1] == MatrixType::s32 || types[2] == MatrixType::s32) throw Unsupported();

  MatrixOperation operation{.a = fragment_in(decoder, 1, types[1], shape.m, shape.k, true),
                            .b = fragment_in(decoder, 2, types[2], shape.n, shape.k, true),
                            .c = fragment_in(decoder, 3, types[3], shape.m, shape.n, false),
                            .d = fragment_in(decoder, 0, types[0], shape.m, shape.n, false),
                            .saturates = is_whole(types[0]) && decoder.take("satfinite"),
                            .is_opaque = is_wmma};
  if (types[0] == MatrixType::f64) decoder.take("rn");
  if (types[1] == MatrixType::b1 && decoder.take("popc") && decoder.take_one({"and", "xor"}) == 1)
    operation.product = MatrixOperation::Product::exclusive_or;
  stage(decoder, 1, types[1], first_operand);
  stage(decoder, 2, types[2], second_operand);
  stage(decoder, 3, types[3], third_operand);
  meet_in_all_lanes(decoder, run_multiply, operation);
  assign_result(decoder, types[0]);
}

void describe_wmma(Decoder& decoder) {
  begin_in_all_lanes(decoder);
  const int action = decoder.take_one({"load", "store", "mma"});
  if (action == 2) return multiply_matrices(decoder);
  load_or_store_matrix(decoder, action == 0);
}

void describe_mma(Decoder& decoder) {
  begin_in_all_lanes(decoder);
  multiply_matrices(decoder);
}

/// Each of the first lanes names a row of one of the 8 × 8 matrices.
void describe_ldmatrix(Decoder& decoder) {
  begin_in_all_lanes(decoder);
  decoder.take_one({"m8n8"});
  decoder.take_one({"b16"});
  const int lines = 8 << decoder.take_one({"x1", "x2", "x4"});
  const bool transposes = decoder.take("trans");
  const MatrixOperation move{
      .d = fragment_in(decoder, 0, MatrixType::f16, transposes ? 8 : lines, transposes ? lines : 8, true),
      .by_columns = transposes};
  move_pieces(decoder, move, {.space = take_space(decoder)}, 0, decoder.place(1));
  meet_in_all_lanes(decoder, run_unpack, move);
  assign_result(decoder, MatrixType::f16);
}

}  // namespace

InstructionSet matrix_instructions() {
  return {{"wmma", describe_wmma}, {"mma", describe_mma}, {"ldmatrix", describe_ldmatrix}};
}

}  // namespace bufscope::sim
