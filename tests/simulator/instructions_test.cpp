// Results worked out from the PTX ISA's definitions.
#include <cmath>

#include "core/simulator/instructions/rounding.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

struct Case {
  const char* code;  ///< It leaves its result in register 0 of the kind that it writes last.
  std::uint64_t result;
};

void expect(std::initializer_list<Case> cases) {
  for (const Case& one : cases) {
    const std::string code = one.code;
    std::string store;
    std::size_t latest = 0;
    for (const auto& [name, type] :
         {std::pair("%r0", "b32"), {"%f0", "b32"}, {"%d0", "b64"}, {"%g0", "b64"}, {"%h0", "b16"}}) {
      const std::size_t at = code.rfind(fmt::format(" {},", name));
      if (at == std::string::npos || at < latest) continue;
      latest = at;
      store = fmt::format("; st.global.{} [%a], {};", type, name);
    }
    const std::vector<std::uint32_t> words = run_ptx(ptx_with(code + store)).words;
    EXPECT_EQ(fmt::format("{:#x}", words[0] | std::uint64_t{words[1]} << 32), fmt::format("{:#x}", one.result)) << code;
  }
}

TEST(Instructions, IntegerArithmetic) {
  expect({{"add.sat.s32 %r0, 0x7FFFFFFF, 5", 0x7FFFFFFF},
          {"sub.sat.s32 %r0, -2147483647, 5", 0x80000000},
          {"add.u16 %h0, 0xFFFF, 3", 2},
          {"mul.hi.s32 %r0, -2, 3", 0xFFFFFFFF},
          {"mul.hi.u32 %r0, -2, 3", 2},
          {"mul.hi.u64 %d0, -1, -1", 0xFFFFFFFFFFFFFFFE},
          {"mul.hi.s64 %d0, -1, -1", 0},
          {"mul.wide.s16 %r0, -2, 3", 0xFFFFFFFA},
          {"mad.wide.u32 %d0, -1, 2, 3", 0x200000001},
          {"mul.lo.u16 %h0, 0xFFFF, 0xFFFF", 1},
          {"mul24.lo.s32 %r0, 0x1FFFFFF, 2", 0xFFFFFFFE},
          {"mul24.hi.u32 %r0, 0xFFFFFF, 0x10000", 0xFFFFFF},
          {"div.s32 %r0, -7, 2", 0xFFFFFFFD},
          {"rem.s32 %r0, -7, 2", 0xFFFFFFFF},
          {"div.s32 %r0, 0x80000000, -1", 0x80000000},
          {"div.u32 %r0, 1, 0", 0xFFFFFFFF},
          {"rem.s64 %d0, 0x8000000000000000, -1", 0},
          {"sad.s32 %r0, -3, 4, 10", 17},
          {"min.s16 %h0, -1, 1", 0xFFFF},
          {"abs.s32 %r0, -9", 9},
          {"dp4a.s32.u32 %r0, 0xFF010203, 0x80020202, 1", 0xFFFFFF8D},
          {"dp2a.hi.u32.s32 %r0, 0x00020003, 0xFF050000, 0", 13}});
}

TEST(Instructions, CarriesAndBorrows) {
  expect({{"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 4, 5", 10},
          {"add.cc.u32 %r1, 1, 1; addc.u32 %r0, 4, 5", 9},
          {"add.cc.u64 %d1, -1, 1; addc.cc.u64 %d1, -1, 0; addc.u64 %d0, 0, 0", 1},
          {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 9, 5", 3},
          {"mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, 4, 10", 14}});
}

TEST(Instructions, Bits) {
  expect({{"shl.b32 %r0, 1, 32", 0},
          {"shr.s32 %r0, -8, 99", 0xFFFFFFFF},
          {"shr.u16 %h0, 0x8000, 15", 1},
          {"shr.b64 %d0, -1, 64", 0},
          {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3},
          {"shf.r.clamp.b32 %r0, 1, 2, 40", 2},
          {"lop3.b32 %r0, 0xF0, 0xCC, 0xAA, 0xE8", 0xE8},
          {"bfe.s32 %r0, 0xF0, 4, 4", 0xFFFFFFFF},
          {"bfe.u32 %r0, 0x80000000, 31, 9", 1},
          {"bfe.s32 %r0, -1, 3, 0", 0},
          {"bfi.b32 %r0, 0xFF, 0, 28, 8", 0xF0000000},
          {"bfind.s32 %r0, -2", 0},
          {"bfind.u32 %r0, 0", 0xFFFFFFFF},
          {"bfind.shiftamt.u64 %r0, 1", 63},
          {"brev.b32 %r0, 6", 0x60000000},
          {"clz.b64 %r0, 0", 64},
          {"popc.b32 %r0, 0xF0F", 8},
          {"cnot.b32 %r0, 0", 1},
          {"bmsk.wrap.b32 %r0, 1, 2", 6},
          {"szext.clamp.s32 %r0, 0x80, 8", 0xFFFFFF80},
          {"fns.b32 %r0, 0xAAAAAAAA, 2, 1", 3},
          {"fns.b32 %r0, 0xAAAAAAAA, 2, -1", 1},
          {"prmt.b32 %r0, 0x03020180, 0x07060504, 0x8147", 0xFF010407},
          {"prmt.b32.f4e %r0, 0x03020100, 0x07060504, 1", 0x04030201},
          {"mov.b64 %d0, {1, 2}", 0x200000001},
          {"mov.b32 %r1, 0x12345678; mov.b32 {%h1, %h2}, %r1; mov.b16 %h0, %h2", 0x1234}});
}

TEST(Instructions, FloatsRoundAsTheyAreTold) {
  expect({{"add.rn.f32 %f0, 1.0, 1e-10", 0x3F800000},
          {"add.rp.f32 %f0, 1.0, 1e-10", 0x3F800001},
          {"sub.rz.f32 %f0, 1.0, 1e-10", 0x3F7FFFFF},
          {"div.rm.f32 %f0, 1.0, 3.0", 0x3EAAAAAA},
          {"div.rn.f32 %f0, 1.0, 3.0", 0x3EAAAAAB},
          {"div.rp.f64 %g0, 1.0, 3.0", 0x3FD5555555555556},
          {"sqrt.rp.f32 %f0, 2.0", 0x3FB504F4},
          {"fma.rn.f32 %f0, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},
          {"fma.rm.f64 %g0, 1.0, 1.0, -1e-30", 0x3FEFFFFFFFFFFFFF},
          {"mul.f32 %f0, 0f00800000, 0.5", 0x00400000},
          {"mul.ftz.f32 %f0, 0f80800000, 0.5", 0x80000000},
          {"add.sat.f32 %f0, 0f7FC00000, 1.0", 0},
          {"min.f32 %f0, 0f7FC00000, 2.0", 0x40000000},
          {"min.f32 %f0, 0.0, -0.0", 0x80000000},
          {"max.f32 %f0, -0.0, 0.0", 0},
          {"copysign.f32 %f0, -1.0, 2.0", 0xC0000000},
          {"ex2.approx.ftz.f32 %f0, 3.0", 0x41000000}});
}

TEST(Instructions, ShortFloats) {
  expect({{"add.f16 %h0, 0x3C00, 0x1000", 0x3C00},
          {"add.f16 %h0, 0x3C01, 0x1000", 0x3C02},
          {"mul.f16x2 %r0, 0x4000C000, 0x42007BFF", 0x4600FC00},
          {"fma.rn.relu.f16 %h0, 0xBC00, 0x3C00, 0", 0},
          {"neg.bf16x2 %r0, 0x3F800000", 0xBF808000},
          // 1.5 × 1.0078125 is a tie, which only the tiny addend breaks.
          {"fma.rn.bf16 %h0, 0x3FC0, 0x3F81, 0", 0x3FC2},
          {"fma.rn.bf16 %h0, 0x3FC0, 0x3F81, 0x8080", 0x3FC1},
          {"set.lt.f16x2.f16x2 %r0, 0x3C004000, 0x40003C00", 0x3C000000}});
  for (const bool is_bf16 : {false, true}) {
    for (int bits = 0; bits < 0x10000; ++bits) {
      const double value = sim::short_float_value(static_cast<std::uint16_t>(bits), is_bf16);
      ASSERT_EQ(sim::short_float_bits(value, is_bf16), std::isnan(value) ? 0x7FFF : bits);
    }
  }
}

TEST(Instructions, Conversions) {
  expect({{"cvt.rni.s32.f32 %r0, 2.5", 2},
          {"cvt.rmi.s32.f32 %r0, -0.5", 0xFFFFFFFF},
          {"cvt.rzi.u32.f32 %r0, -3.0", 0},
          {"cvt.rzi.s32.f32 %r0, 1e20", 0x7FFFFFFF},
          {"cvt.rzi.s32.f32 %r0, 0f7FC00000", 0},
          {"cvt.rzi.s64.f32 %d0, 0f7FC00000", 0x8000000000000000},
          {"cvt.rpi.f32.f32 %f0, 1.25", 0x40000000},
          {"cvt.rz.f32.u32 %f0, -1", 0x4F7FFFFF},
          {"cvt.rn.f32.u32 %f0, -1", 0x4F800000},
          {"cvt.rp.f32.s64 %f0, 0x4000000000000001", 0x5E800001},
          {"cvt.rz.f64.u64 %g0, -1", 0x43EFFFFFFFFFFFFF},
          {"cvt.rm.f64.u32 %g0, 0", 0},
          {"cvt.rz.f32.f64 %f0, 1e300", 0x7F7FFFFF},
          {"cvt.rn.f16.f32 %h0, 65520.0", 0x7C00},
          {"cvt.rz.f16.f32 %h0, 1e9", 0x7BFF},
          {"cvt.rn.satfinite.f16.f32 %h0, 1e9", 0x7BFF},
          {"cvt.rp.f16.f32 %h0, 1e-20", 1},
          {"cvt.f32.f16 %f0, 1", 0x33800000},
          {"cvt.rn.bf16x2.f32 %r0, 1.0, -2.0", 0x3F80C000},
          {"cvt.sat.u8.s32 %r0, 300", 255},
          {"cvt.s32.s8 %r0, 0x80", 0xFFFFFF80},
          {"cvt.u64.s32 %d0, -1", 0xFFFFFFFFFFFFFFFF},
          {"cvt.s8.u32 %d0, 0x180", 0xFFFFFFFFFFFFFF80}});
}

TEST(Instructions, PredicatesAndGuards) {
  expect({{"setp.ne.f32 %p0, 0f7FC00000, 1.0; selp.u32 %r0, 1, 2, %p0", 2},
          {"setp.neu.f32 %p0, 0f7FC00000, 1.0; selp.u32 %r0, 1, 2, %p0", 1},
          {"setp.lo.s32 %p0, -1, 1; selp.u32 %r0, 1, 2, %p0", 2},
          {"setp.eq.and.u32 %p0|%p1, 1, 2, !%p2; selp.u32 %r0, 1, 2, %p1", 1},
          {"slct.u32.f32 %r0, 1, 2, -0.0", 1},
          {"testp.subnormal.f32 %p0, 0f00000001; selp.u32 %r0, 1, 2, %p0", 1},
          {"mov.u32 %r0, 7; @%p0 mov.u32 %r0, 8; @!%p0 add.u32 %r0, %r0, 2", 9},
          {"mov.u32 %r0, 1; T: .branchtargets A, B; brx.idx %r0, T; A: add.u32 %r0, %r0, 10; B: add.u32 %r0, %r0, 100",
           101}});
}

TEST(Instructions, EachSpaceOfMemoryAndAtomics) {
  expect({{"st.u32 [%a+8], 0x80FF; ld.global.s8 %d0, [%a+9]", 0xFFFFFFFFFFFFFF80},
          {".shared .align 16 .b8 s[16]; st.shared.v4.u32 [s], {1, 2, 3, 4}; cvta.shared.u64 %d1, s; ld.v2.u32 {%r1, "
           "%r2}, [%d1+8]; mad.lo.u32 %r0, %r1, 10, %r2",
           34},
          {".local .u32 l[2]; st.local.u32 [l+4], 5; mov.u64 %d1, l; isspacep.local %p0, %d1; @%p0 ld.u32 %r0, [%d1+4]",
           5},
          {".const .u16 c[3] = {1, 2, 3}; ld.const.u16 %h0, [c+4]", 3},
          {"mov.u64 %d1, data; ld.param.u64 %d2, [%d1]; sub.u64 %d0, %d2, %a", 0},
          {"st.u32 [%a+8], 3; atom.inc.u32 %r1, [%a+8], 3; atom.dec.u32 %r1, [%a+8], 7; ld.u32 %r0, [%a+8]", 7},
          {"atom.cas.b64 %d1, [%a+8], 1, 5; atom.cas.b64 %d1, [%a+8], 0, 6; red.max.s64 [%a+8], -1; atom.exch.b64 %d0, "
           "[%a+8], 0",
           6},
          {"red.add.noftz.f16x2 [%a+8], 0x3C004000; red.add.noftz.f16x2 [%a+8], 0x3C004000; ld.b32 %r0, [%a+8]",
           0x40004400}});
}

/// %r0 of some lanes, where %r1 is the lane.
std::vector<std::uint32_t> in_lanes(const std::string& code) {
  const auto words =
      run_ptx(ptx_with("mov.u32 %r1, %laneid; " + code + "; mad.wide.u32 %a, %r1, 4, %a; st.u32 [%a], %r0;"),
              {.block = {32, 1, 1}})
          .words;
  return {words[0], words[7], words[8], words[31]};
}

TEST(Instructions, LanesExchangeValues) {
  EXPECT_THAT(in_lanes("shfl.sync.up.b32 %r0, %r1, 1, 0x1800, -1"), ElementsAre(0, 6, 8, 30));
  EXPECT_THAT(in_lanes("shfl.sync.down.b32 %r0|%p0, %r1, 1, 0x181F, -1; selp.u32 %r0, %r0, 99, %p0"),
              ElementsAre(1, 99, 9, 99));
  EXPECT_THAT(in_lanes("shfl.sync.bfly.b32 %r0, %r1, 9, 31, -1"), ElementsAre(9, 14, 1, 22));
  EXPECT_THAT(in_lanes("shfl.sync.idx.b32 %r0, %r1, 10, 0x181F, -1"), ElementsAre(2, 2, 10, 26));
  EXPECT_THAT(
      in_lanes("setp.lt.u32 %p0, %r1, 8; selp.b32 %r2, 0xFF, 0xFFFFFF00, %p0; vote.sync.ballot.b32 %r0, !%p0, %r2"),
      ElementsAre(0, 0, 0xFFFFFF00, 0xFFFFFF00));
  EXPECT_THAT(in_lanes("shr.u32 %r2, %r1, 3; match.any.sync.b32 %r0, %r2, -1"),
              ElementsAre(0xFF, 0xFF, 0xFF00, 0xFF000000));
  EXPECT_THAT(in_lanes("redux.sync.add.u32 %r0, %r1, -1"), testing::Each(496));
  EXPECT_THAT(in_lanes("setp.lt.u32 %p0, %r1, 5; bar.red.popc.u32 %r0, 0, %p0"), testing::Each(5));
  // The two sides of a branch meet in different instructions.
  EXPECT_THAT(in_lanes("setp.lt.u32 %p0, %r1, 8; @%p0 bra A; shfl.sync.idx.b32 %r0, %r1, 3, 31, -1; bra B; A: add.u32 "
                       "%r2, %r1, 100; shfl.sync.idx.b32 %r0, %r2, 20, 31, -1; B: or.b32 %r0, %r0, 0"),
              ElementsAre(20, 20, 103, 103));
}

TEST(Instructions, LanesRejoinAtThePostDominatorWhereverItStands) {
  EXPECT_THAT(in_lanes("setp.lt.u32 %p0, %r1, 8; @%p0 bra A; bra B; J: activemask.b32 %r0; bra E; A: activemask.b32 "
                       "%r2; bra J; B: activemask.b32 %r2; bra J; E: xor.b32 %r0, %r0, %r2"),
              ElementsAre(0xFFFFFF00, 0xFFFFFF00, 0xFF, 0xFF));
  EXPECT_THAT(in_lanes("L: add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, %r1; @%p0 bra L; activemask.b32 %r0"),
              testing::Each(0xFFFFFFFF));
}

TEST(Instructions, WhatIsNotSupportedIsRefusedWithItsLine) {
  for (const std::string code :
       {"tex.2dms.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%a, {%r0, %r1, %r2, %r3}]",
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%g0}, {%g2}, {%g3}, {%g4, %g5}", "cp.async.bulk.commit_group",
        "add.mystery.u32 %r0, 1, 1", "add.u32 %r0, 1, 1, 1", "mov.u32 %r0, %clusterid.x", "add.u64 %d0, %r0, 1"}) {
    EXPECT_THAT(error_of([&] { run_ptx(ptx_with("ret;\n" + code + ";")); }),
                says("test.ptx:7", code.substr(0, code.find(' '))));
  }
  EXPECT_THAT(error_of([] { run_ptx(ptx_with("first.one;\nfirst.one;\nsecond.one;")); }),
              says("test.ptx:6: the simulator cannot run the instruction first.one\ntest.ptx:8", "second.one"));
}

}  // namespace

}  // namespace bufscope::test
