// Mutates PTX. BUFSCOPE_FUZZ sets the number of cases; the sanitize preset sees the most.
#include <random>

#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

const std::string original = ptx_with(R"(
  .shared .align 8 .b8 s [ 256 ] ; .local .u32 l [ 4 ] ;
  .loc 1 3 1
  mov.u32 %r1 , %tid.x ; mad.wide.u32 %d1 , %r1 , 8 , %a ; mov.u32 %r2 , s ; mad.lo.s32 %r2 , %r1 , 4 , %r2 ;
  ld.global.v2.u32 { %r3 , %r4 } , [ %d1 + 8 ] ; st.shared.u32 [ %r2 ] , %r3 ; bar.sync 0 ;
  L: add.cc.u32 %r5 , %r5 , 1 ; setp.lt.u32 %p1 | %p2 , %r5 , %r1 ; @ %p1 bra L ;
  cvt.rn.f32.u32 %f1 , %r5 ; fma.rz.ftz.f32 %f1 , %f1 , 0f3F800000 , 2.5 ; cvt.rn.f16x2.f32 %r6 , %f1 , %f1 ; mov.b64 %d2 , { %r6 , %r4 } ;
  shfl.sync.bfly.b32 %r6 | %p3 , %r6 , 1 , 31 , -1 ; atom.add.u64 %d3 , [ %a ] , %d2 ; st.local.u32 [ l + 4 ] , %r6 ; div.s64 %d3 , %d3 , %d2 ;
  { .param .b32 x ; .param .b32 y ; st.param.b32 [ x ] , %r1 ; ld.u64 %d4 , [ table ] ; call ( y ) , %d4 , ( x ) , P ; ld.param.b32 %r7 , [ y ] ; }
  { .param .b64 x ; .param .b64 y ; mov.u64 %d5 , text ; st.param.b64 [ x ] , %d5 ; st.param.b64 [ y ] , %a ; @ !%p2 call vprintf , ( x , y ) ; }
  T: .branchtargets A , B ; and.b32 %r8 , %r1 , 1 ; brx.idx %r8 , T ; A: membar.gl ; B: bar.red.popc.u32 %r8 , 1 , 64 , %p3 ; st.u32 [ %d1 ] , %r7 ; ret ;)",
                                      R"(
  .file 1 "a.cu"
  .extern .func ( .param .b32 r ) vprintf ( .param .b64 a , .param .b64 b ) ;
  .func ( .param .b32 r ) f ( .param .b32 n ) { .reg .b32 %r < 3 > ; .reg .pred %p ; ld.param.b32 %r1 , [ n ] ; shr.u32 %r1 , %r1 , 2 ; setp.eq.u32 %p , %r1 , 0 ;
    @ %p bra E ; { .param .b32 x ; .param .b32 y ; st.param.b32 [ x ] , %r1 ; call ( y ) , f , ( x ) ; } E: st.param.b32 [ r ] , %r1 ; ret ; }
  .global .u64 table [ 1 ] = { f } ; .const .b8 text [ 8 ] = { 37 , 115 , 37 , 42 , 100 , 37 , 110 } ;)");

std::string mutated(std::mt19937& random) {
  static const std::vector<std::string> words = split(original, " ");
  static const std::vector<std::string> others = split(
      "-1 0 2147483647 0xFFFFFFFFFFFFFFFF 99999 .v4 .b64 .pred .f16 .param { } _ exit; trap; %clock64 k data /* \"",
      " ");
  std::vector<std::string> text = words;
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    std::string& word = text[random() % text.size()];
    const std::string& donor = words[random() % words.size()];
    switch (random() % 8) {
      case 0: word = others[random() % others.size()]; break;
      case 1: word.clear(); break;
      case 2: word.insert(random() % (word.size() + 1), 1, static_cast<char>(random())); break;
      case 3: word = word.substr(0, word.rfind('.')) + donor.substr(std::min(donor.rfind('.'), donor.size())); break;
      default:
        // A word of the same sort usually still parses, and so gets as far as running.
        for (int tries = 0; tries < 50 && !word.empty(); ++tries) {
          const std::string& alike = words[random() % words.size()];
          if (alike.substr(0, 2) == word.substr(0, 2) ||
              (std::isdigit(alike[0]) != 0 && std::isdigit(static_cast<unsigned char>(word[0])) != 0))
            word = alike;
        }
    }
  }
  const std::string joined = join(text, " ");
  return random() % 30 == 0 ? joined.substr(0, random() % joined.size()) : joined;
}

TEST(Fuzz, DamagedPtxIsRefusedOrRunsWithoutHarm) {
  const LaunchShape shape{{2, 1, 1}, {40, 1, 1}};
  ASSERT_EQ(run_ptx(original, shape).outcome.crash(), nullptr);
  const int count = static_cast<int>(parse_number(environment("BUFSCOPE_FUZZ")).value_or(4000));
  std::mt19937 random(1);
  int ran = 0;
  for (int i = 0; i < count; ++i) {
    try {
      run_ptx(mutated(random), shape, {.workers = 1, .max_steps = 5000});
      ++ran;
    } catch (const InputError& error) {
      EXPECT_STRNE(error.what(), "");
    } catch (const Cancelled&) {
      ++ran;
    }
  }
  EXPECT_GT(ran, count / 10);
  EXPECT_LT(ran, count * 9 / 10);
}

}  // namespace

}  // namespace bufscope::test
