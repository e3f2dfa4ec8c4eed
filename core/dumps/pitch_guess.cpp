#include "core/dumps/pitch_guess.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/geometry/scalar_value.hpp"

namespace bufscope {
namespace {

constexpr std::size_t max_guesses = 5;
constexpr std::size_t max_troughs = 60;
/// About how often a place that is no seam passes for one.
constexpr double chance_of_a_jump = 0.2;

/// How far each element of `count` is from the one before it. Infinite where either is no number.
std::vector<float> steps_along(const std::byte* at, Int64 count, TypeGuess elements) {
  const ElementType type = elements.type;
  Bytes swapped;
  if (elements.big_endian) {
    swapped.assign(at, at + count * type.size_bytes());
    reverse_each(swapped, type.scalar_bytes());
  }
  std::vector<float> values(count * type.channels);
  read_as_floats(type.scalar, elements.big_endian ? swapped.data() : at, type.scalar_bytes(), values);
  std::vector<float> steps(count);
  for (Int64 i = type.channels; i < std::ssize(values); ++i) {
    const float step = std::abs(values[i] - values[i - type.channels]);
    steps[i / type.channels] += std::isnan(step) ? INFINITY : step;
  }
  return steps;
}

struct Candidate {
  Int64 pitch = 0;
  Int64 header = 0;
  double difference = 0;
  double likeness = 0;  ///< How much more alike bytes are a pitch apart than a part of it apart.
  double seam = 0;      ///< How surely each row starts with a jump.
  double merit = 0;
  bool tells = false;  ///< Noise would not do as well.
};

class PitchFinder {
 public:
  PitchFinder(const DumpSample& sample, const PitchQuestion& question)
      : sample_(sample),
        question_(question),
        element_(question.elements.type.size_bytes()),
        least_(std::max(question.least_bytes, 4 * element_)),
        most_(std::min({question.most_bytes, max_guessed_pitch, sample.size_bytes / 2})) {}

  [[nodiscard]] std::vector<Candidate> ranked() const {
    std::set<Int64> pitches;
    if (least_ <= most_) add_troughs(pitches);
    for (Int64 pitch = least_; pitch <= most_; ++pitch) {
      if (sample_.size_bytes % pitch == 0 || (pitches.size() < 600 && first_rows_jump(pitch))) pitches.insert(pitch);
    }
    std::vector<Candidate> candidates;
    candidates.reserve(pitches.size());
    for (const Int64 pitch : pitches) candidates.push_back(weigh(pitch));
    std::ranges::sort(candidates, std::greater(), &Candidate::merit);
    std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.tells; });
    if (!candidates.empty()) prefer_divisor(candidates);
    return candidates;
  }

 private:
  /// Lags within a row, at which elements line up.
  [[nodiscard]] std::array<Int64, 3> parts_of(Int64 pitch) const {
    const auto part = [&](Int64 sevenths) { return std::max<Int64>(pitch * sevenths / 7 / element_, 1) * element_; };
    return {part(2), part(3), part(5)};
  }

  void add_troughs(std::set<Int64>& pitches) const {
    const std::vector<float> differences = sample_.differences_up_to(most_);
    std::vector<std::pair<float, Int64>> depths;
    for (Int64 lag = least_; lag <= most_; ++lag) {
      float around = 0;
      for (const Int64 part : parts_of(lag)) around += differences[part] / 3;
      depths.emplace_back(differences[lag] - around, lag);
    }
    // The deepest often lie in one trough, so each stands for its neighbours.
    std::ranges::sort(depths);
    std::size_t troughs = 0;
    for (auto next = depths.begin(); next != depths.end() && troughs < max_troughs; ++next) {
      if (pitches.contains(next->second)) continue;
      ++troughs;
      for (Int64 shift = -3; shift <= 3; ++shift)
        pitches.insert(std::clamp(next->second + shift * element_, least_, most_));
    }
  }

  /// Whether the element at `at` is much farther from the one before than from the two after.
  [[nodiscard]] bool jumps(const Bytes& bytes, Int64 at) const {
    const std::vector<float> steps = steps_along(&bytes[at - element_], 4, question_.elements);
    return steps[1] > 2 * std::max(steps[2], steps[3]);
  }

  [[nodiscard]] bool first_rows_jump(Int64 pitch) const {
    const Bytes& bytes = sample_.excerpts.front().bytes;
    Int64 row = 1;
    while (row <= 6 && row * pitch + 3 * element_ <= std::ssize(bytes) && jumps(bytes, row * pitch)) ++row;
    return row > 6;
  }

  [[nodiscard]] double seam_at(Int64 pitch, Int64 header) const {
    double jumped = 0;
    double rows = 0;
    for (const DumpSample::Excerpt& excerpt : sample_.excerpts) {
      const Int64 step = pitch * (std::ssize(excerpt.bytes) * std::ssize(sample_.excerpts) / pitch / 128 | 1);
      for (Int64 at = (excerpt.start / pitch + 1) * pitch + header - excerpt.start;
           at + 3 * element_ <= std::ssize(excerpt.bytes); at += step) {
        if (at < element_) continue;
        jumped += jumps(excerpt.bytes, at) ? 1 : 0;
        ++rows;
      }
    }
    // Few rows can jump by chance.
    return std::max((jumped - chance_of_a_jump * rows - 0.6 * std::sqrt(rows)) / ((1 - chance_of_a_jump) * (rows + 2)),
                    0.0);
  }

  [[nodiscard]] Candidate weigh(Int64 pitch) const {
    Candidate candidate{.pitch = pitch, .difference = sample_.difference_at(pitch), .seam = seam_at(pitch, 0)};
    double around = 0;
    for (const Int64 part : parts_of(pitch)) around += sample_.difference_at(part) / 3;
    candidate.likeness = (around - candidate.difference) / (std::max(around, candidate.difference) + 0.01);
    const Int64 rest = sample_.size_bytes % pitch;
    if (const double seam = question_.may_have_header && rest > 0 && candidate.seam < 0.1 ? seam_at(pitch, rest) : 0;
        seam > 0.45) {
      candidate.header = rest;
      candidate.seam = seam;
    }
    const double fills_the_file = rest == 0 ? 0.15 * std::clamp(10 * candidate.likeness + candidate.seam, 0.0, 1.0) : 0;
    candidate.merit = candidate.likeness + candidate.seam + fills_the_file;
    candidate.tells = candidate.likeness > 0.02 + 2 / std::sqrt(static_cast<double>(sample_.size_bytes - pitch)) ||
                      candidate.seam > 0.5;
    return candidate;
  }

  /// Every multiple of the pitch has its seams, but its rows are less alike.
  void prefer_divisor(std::vector<Candidate>& candidates) const {
    const Candidate best = candidates.front();
    for (Int64 pitch = least_; pitch <= best.pitch / 2; ++pitch) {
      if (best.pitch % pitch != 0) continue;
      Candidate part = weigh(pitch);
      const bool as_sure = best.seam > 0.3
                               ? part.seam > 0.75 * best.seam && part.likeness > best.likeness - 0.3
                               : part.likeness > 0.6 * best.likeness && part.difference < 1.02 * best.difference;
      if (!as_sure || !part.tells) continue;
      part.merit = std::max(part.merit, best.merit);
      std::erase_if(candidates, [&](const Candidate& other) { return other.pitch == pitch; });
      candidates.insert(candidates.begin(), part);
      return;
    }
  }

  const DumpSample& sample_;
  const PitchQuestion& question_;
  Int64 element_;
  Int64 least_;
  Int64 most_;
};

/// Tight rows that fill the file, the nearest to 4 : 3 first.
std::vector<PitchGuess> shapes_that_fill(Int64 size_bytes, const PitchQuestion& question) {
  const Int64 element = question.elements.type.size_bytes();
  const Int64 count = std::max<Int64>(size_bytes / element, 1);
  const double ideal = std::sqrt(static_cast<double>(count) * 4 / 3);
  std::vector<PitchGuess> shapes;
  for (auto width = static_cast<Int64>(ideal / 4) + 1; width <= static_cast<Int64>(ideal * 4); ++width) {
    if (count % width == 0) shapes.push_back({width * element, width});
  }
  std::ranges::sort(shapes, {}, [&](const PitchGuess& shape) {
    return std::abs(std::log(static_cast<double>(shape.width) / ideal));
  });
  if (const Int64 width = std::min(static_cast<Int64>(ideal), count); shapes.empty())
    shapes.push_back({width * element, width});
  shapes.resize(std::min(shapes.size(), max_guesses));
  return shapes;
}

std::vector<Bytes> some_rows(const DumpSample& sample, Int64 pitch, Int64 header) {
  const Int64 all = (sample.size_bytes - header) / pitch;
  const Int64 count = std::min({all, Int64{128}, (Int64{8} << 20) / pitch});
  std::vector<Bytes> rows(count, Bytes(count > 0 ? pitch : 0));
  for (Int64 i = 0; i < count; ++i)
    sample.file.read_at(sample.offset_bytes + header + i * all / count * pitch, rows[i]);
  return rows;
}

/// Where the rows start to hold one pattern to their ends. A few rows may differ: stray writes are what people look
/// for.
Int64 start_of_filler(const std::vector<Bytes>& rows, Int64 element) {
  const Int64 pitch = std::ssize(rows.front());
  Bytes usual(pitch);
  Int64 start = pitch;
  for (; start > 0; --start) {
    const Int64 at = start - 1;
    std::array<std::size_t, 256> counts{};
    for (const Bytes& row : rows) ++counts[static_cast<int>(row[at])];
    usual[at] = static_cast<std::byte>(std::ranges::max_element(counts) - counts.begin());
    const auto repeats = [&](Int64 period) { return at + period >= pitch || usual[at] == usual[at + period]; };
    if (20 * std::ranges::max(counts) < 19 * rows.size() || !(repeats(element) || repeats(4))) break;
  }
  return start;
}

/// For each column, the share of rows that jump there.
std::vector<double> jumps_by_column(const std::vector<Bytes>& rows, TypeGuess elements) {
  std::vector<double> shares(std::ssize(rows.front()) / elements.type.size_bytes());
  for (const Bytes& row : rows) {
    const std::vector<float> steps = steps_along(row.data(), std::ssize(shares), elements);
    for (std::size_t x = 3; x < steps.size(); ++x)
      shares[x] += steps[x] > 2 * std::max(steps[x - 1], steps[x - 2]) ? 1 / static_cast<double>(rows.size()) : 0;
  }
  return shares;
}

}  // namespace

Int64 guess_width(const DumpSample& sample, TypeGuess elements, Int64 pitch_bytes, Int64 header_bytes) {
  const Int64 element = elements.type.size_bytes();
  const Int64 most = std::max<Int64>(pitch_bytes / element, 1);
  const Int64 last_row = (sample.size_bytes - header_bytes) % pitch_bytes;
  const std::vector<Bytes> rows = some_rows(sample, pitch_bytes, header_bytes);
  if (rows.size() < 2 || most < 2) return most;
  if (const Int64 filled = ceil_div(start_of_filler(rows, element), element); filled > 0 && filled < most)
    return filled;
  const std::vector<double> shares = jumps_by_column(rows, elements);
  if (last_row % element == 0 && last_row / element < most && shares[last_row / element] > 0.4)
    return last_row / element;
  const double enough = std::max(0.55, chance_of_a_jump + 1.7 / std::sqrt(static_cast<double>(rows.size())));
  const auto seam = std::ranges::max_element(shares);
  // Many such columns are stripes in the picture.
  const auto rivals =
      std::ranges::count_if(shares, [&](double share) { return share > std::max(enough, 0.9 * *seam); });
  return *seam > enough && rivals < 4 ? seam - shares.begin() : most;
}

std::vector<PitchGuess> guess_pitches(const DumpSample& sample, const PitchQuestion& question) {
  std::vector<PitchGuess> guesses;
  for (const Candidate& candidate : PitchFinder(sample, question).ranked()) {
    if (guesses.size() >= max_guesses) break;
    const bool is_multiple = std::ranges::any_of(
        guesses, [&](const PitchGuess& better) { return candidate.pitch % better.pitch_bytes == 0; });
    const double score = std::clamp(candidate.merit / 1.6, 0.01, guesses.empty() ? 1 : guesses.back().score);
    if (is_multiple && candidate.pitch != 2 * guesses.front().pitch_bytes) continue;
    guesses.push_back({candidate.pitch, guess_width(sample, question.elements, candidate.pitch, candidate.header),
                       candidate.header, is_multiple ? score / 2 : score});
    // What looks like padding may be part of the picture.
    if (const Int64 all = candidate.pitch / question.elements.type.size_bytes();
        guesses.size() == 1 && guesses.back().width < all)
      guesses.push_back({candidate.pitch, all, candidate.header, score * 0.6});
  }
  return guesses.empty() ? shapes_that_fill(sample.size_bytes, question) : guesses;
}

}  // namespace bufscope
