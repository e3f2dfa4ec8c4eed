// Paints every other element of a pitched image, with each of bufscope's five building blocks.
#include <bufscope/dev_ptr.hpp>
#include <bufscope/extent.hpp>
#include <bufscope/glob_ptr.hpp>
#include <bufscope/handle.hpp>
#include <bufscope/predicate_vector.hpp>
#include <cstdio>
#include <vector>

using namespace bufscope;

constexpr int width = 6;
constexpr int height = 3;
constexpr int pitch_bytes = 32;

struct Allocation : HostCounted {
  std::vector<int> words = std::vector<int>(height * pitch_bytes / sizeof(int));
};

int main() {  // NOLINT(bugprone-exception-escape): running out of memory may end an example
  auto owner = Handle<Allocation*>::adopt(new Allocation, "image");
  const auto view = owner.share("view");
  owner.reset();  // The view keeps the memory alive.

  PredicateVector<width + 1> even(false);
  for (int i = 0; i <= width; i += 2) even.set(i);

  const Extent<2> extent(height, width);
  const Extent<2> threads = extent.tile(Extent<2>(2, 4)).pad();
  GlobPtr<int> out{view.get()->words.data(), pitch_bytes};
  for (int y = 0; y < threads[0]; ++y) {
    for (int x = 0; x < threads[1]; ++x) {
      if (extent.contains(Index<2>(y, x)) && even.at(x + y % 2)) out(y, x) = 1;
    }
  }

  const PtrStepSz<int> in(height, width, out.data, out.step);
  for (int y = 0; y < in.rows; ++y) {
    for (int x = 0; x < in.cols; ++x) std::putchar(in.ptr(y)[x] != 0 ? '#' : '.');
    std::putchar('\n');
  }
  std::printf("references: %u\n", view.count());
}
