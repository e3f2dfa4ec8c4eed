// Decides whether one setting is faster than another.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace bufscope {

// Whether one setting is faster than another, from times that were measured in the same rounds.

enum class Verdict { faster, slower, same, unclear };
[[nodiscard]] std::string_view name_of(Verdict verdict);

/// How sure a verdict must be, and of what.
struct Standard {
  double risk = 0.05;              ///< The chance that this one comparison finds a difference where there is none.
  double least_difference = 0.05;  ///< As a share of the time.
};

/// A risk of 5% for all pairs of `settings` together, since any of them may turn out to be the fastest.
[[nodiscard]] Standard standard_for(std::size_t settings, double least_difference);

/// With fewer rounds than this, every verdict is unclear.
[[nodiscard]] std::size_t rounds_for_a_verdict(const Standard& standard);

struct Judgement {
  Verdict verdict = Verdict::unclear;
  double ratio = 1;  ///< The median of the rounds' ratios.
};

/// `times` against `scale` × `others`, round by round, so that drift cancels. The interval of the median ratio comes
/// from a sign test that assumes no distribution, and that holds however often it is looked at while rounds come in.
/// `faster` and `slower` need it to exclude 1, with a median beyond the least difference. `same` needs it to lie within
/// the least difference.
[[nodiscard]] Judgement judge(const std::vector<double>& times, const std::vector<double>& others,
                              const Standard& standard, double scale = 1);

/// The same for figures without noise.
[[nodiscard]] Judgement judge_exact(double cost, double other, double least_difference);

}  // namespace bufscope
