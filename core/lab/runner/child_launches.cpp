#include "core/lab/runner/child_launches.hpp"

#include "core/support/error.hpp"

namespace bufscope {
namespace {

void add_to(sim::Outcome& family, sim::Outcome&& child) {
  using sim::Touched;
  family.printed += child.printed;
  for (Touched& more : child.touched) {
    const auto known = std::ranges::find(family.touched, more.allocation, &Touched::allocation);
    if (known == family.touched.end()) {
      family.touched.push_back(std::move(more));
      continue;
    }
    for (const auto mask : {&Touched::read, &Touched::written, &Touched::undefined, &Touched::dropped, &Touched::raced,
                            &Touched::raced_harmlessly, &Touched::misaligned})
      (*known).*mask |= more.*mask;
  }
}

}  // namespace

bool run_children(const SimulatedKernel& kernel, const sim::Job& parent, const sim::Settings& settings,
                  sim::Outcome& family, const ChildListener& done) {
  // What the family has written of an output is no longer its old contents.
  sim::Settings later = settings;
  later.expect = [&](const sim::Allocation& memory) {
    sim::Expectation expected = settings.expect(memory);
    expected.outputs.clear();
    return expected;
  };
  std::vector<sim::NestedWork> waiting(family.nested.rbegin(), family.nested.rend());
  while (!waiting.empty()) {
    if (waiting.back().kind != sim::NestedWork::Kind::launch)
      refuse(
          "the kernel calls cudaMemcpyAsync or cudaMemsetAsync, which only a check of its whole program carries out");
    const sim::Job job = kernel.child_job(parent, waiting.back());
    waiting.pop_back();
    sim::Outcome outcome = kernel.run(job, later);
    done(job, outcome);
    const bool has_crashed = outcome.crash() != nullptr;
    waiting.insert(waiting.end(), outcome.nested.rbegin(), outcome.nested.rend());
    add_to(family, std::move(outcome));
    if (has_crashed) return true;
  }
  return false;
}

}  // namespace bufscope
