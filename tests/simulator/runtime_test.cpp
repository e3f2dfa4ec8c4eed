// What lasts from launch to launch: addresses, variables, and which bytes are defined.
#include <numeric>

#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

std::uint32_t word_in(const sim::Allocation& allocation, Int64 index = 0) {
  return load<std::uint32_t>(allocation.at(4 * index));
}

TEST(Runtime, HoldsManyAllocationsAndDoesNotSoonReuseAnAddress) {
  sim::AddressSpace memory;
  const sim::Address freed = memory.allocate({0, 4, 0})->address;
  EXPECT_EQ(memory.near(freed), nullptr);
  std::vector<std::shared_ptr<sim::Allocation>> all(20'000);
  for (auto& one : all) one = memory.allocate({0, 4, 0});
  EXPECT_EQ(memory.near(freed), nullptr);
  EXPECT_EQ(memory.near(all[7]->address + max_allocation_bytes), all[7].get());
  EXPECT_EQ(memory.near(all[7]->address - max_allocation_bytes), all[7].get());
  EXPECT_EQ(memory.near(reinterpret_cast<sim::Address>(&memory)), nullptr) << "a host address is none of ours";

  sim::LoadedModule module(memory, {"k.ptx", ptx_with("st.u32 [%a], 5; ret;")});
  const sim::Outcome outcome = sim::simulate({module.kernel("k"), {}, bytes_of(all.back()->address)}, memory);
  EXPECT_EQ(word_in(*all.back()), 5U);
  EXPECT_EQ(outcome.touched.size(), 1U);
}

TEST(Runtime, WhatOneLaunchWritesIsDefinedForTheNext) {
  sim::AddressSpace memory;
  const std::shared_ptr<sim::Allocation> data = memory.allocate({0, 8, 0});
  sim::LoadedModule module(memory,
                           {"k.ptx", ptx_with("ld.v2.u32 {%r1, %r2}, [%a]; add.u32 %r1, %r1, %r2; st.u32 [%a], %r1;")});
  const auto undefined_bytes = [&] {
    return sim::simulate({module.kernel("k"), {}, bytes_of(data->address)}, memory).touched.at(0).undefined.count();
  };
  EXPECT_EQ(undefined_bytes(), 8);
  EXPECT_EQ(undefined_bytes(), 4);
  data->write(4, bytes_of(2));
  EXPECT_EQ(undefined_bytes(), 0);
}

TEST(Runtime, KernelsOfAModuleShareItsVariablesAndFunctions) {
  const std::string text = ptx_with(
      "ld.global.u64 %d1, [chosen]; { .param .b32 y; call (y), %d1, (), P; ld.param.b32 %r1, [y]; }"
      "atom.global.add.u32 %r2, [total], %r1; ret;",
      R"(.global .u32 total = 100; .global .u64 chosen;
      .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }
      .visible .entry choose() { .reg .b64 %f; mov.u64 %f, seven; st.global.u64 [chosen], %f; ret; })");
  sim::AddressSpace memory;
  sim::LoadedModule module(memory, {"k.ptx", text});
  const sim::LoadedModule other(memory, {"k.ptx", text});
  EXPECT_EQ(sim::simulate({module.kernel("choose")}, memory).crash(), nullptr);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(sim::simulate({module.kernel("k"), {}, Bytes(8)}, memory).crash(), nullptr);
  EXPECT_EQ(word_in(*module.variables().at("total")), 114U);
  EXPECT_EQ(word_in(*other.variables().at("total")), 100U);
}

TEST(Runtime, ALaunchThatStartsOverIsUndoneFirst) {
  // The blocks change 40 MiB, which is more than the log keeps in memory, before the last one needs an order.
  const std::string text = ptx_with(R"(mov.u32 %r1, %ctaid.x; mad.wide.u32 %d1, %r1, 131072, %a;
    ld.u32 %r2, [%d1]; add.u32 %r2, %r2, 1; st.u32 [%d1], %r2;
    setp.eq.u32 %p1, %r1, 319; @%p1 atom.add.u32 %r3, [%a + 4], 1; mov.u32 %r4, %r3; ret;)");
  std::vector<std::uint32_t> words(std::size_t{10} << 20);
  std::iota(words.begin(), words.end(), 0);
  const Simulated run = run_ptx(text, {{320, 1, 1}}, {}, words);
  EXPECT_TRUE(run.outcome.ran_in_order);
  for (std::size_t block = 0; block < 320; ++block) ++words[block * 32768];
  ++words[1];
  EXPECT_TRUE(run.words == words);
}

TEST(Runtime, ASmallLaunchStoresOnlyTheChunksThatItChanged) {
  const SharedRecording recording = run_kernel(
      "k.cl", "kernel void k(global int* big) { big[300000] = 1; }", R"("args": ["big"], "block": [1], "grid": [1])",
      R"({"allocate": "big", "width": 1000, "height": 1000, "type": "i32", "pitch": "tight"},)");
  const RecordedObject& big = *recording->find_buffer("big");
  ASSERT_EQ(big.snapshots.size(), 2U);
  EXPECT_EQ(values_of(*recording, "big")[300000], 1);
  const ByteMask uninitialised = recording->mask({{}, big.snapshots[1].uninitialised}, big.footprint);
  EXPECT_EQ(uninitialised.count(), 4'000'000 - 4);
  EXPECT_THAT(recording->find_buffer("a")->snapshots, testing::SizeIs(1));
  EXPECT_LE(recording->reader(recording->effects.at(0).written.bits).size_bytes(), 8);
}

}  // namespace
}  // namespace bufscope::test
