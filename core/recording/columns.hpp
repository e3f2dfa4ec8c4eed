// The columns that a row's members become. Like members.hpp, it is for this folder's source files only.
#pragma once

#include "core/recording/members.hpp"
#include "core/support/text.hpp"

namespace bufscope {

template <class T>
concept IsWhole = !IsNamed<T> && (std::integral<T> || std::is_enum_v<T>);

/// Visits a column for each number or text in `value`, and for each list or optional as a whole. `visit` also gets the
/// names of the members that lead to it.
template <class T, class Visit, class... Names>
void for_each_column(T& value, const Visit& visit, Names... path) {
  const auto descend = [&](const char* name, auto&& member) { for_each_column(member, visit, path..., name); };
  using Plain = std::remove_const_t<T>;
  if constexpr (HasMembers<Plain>) {
    Members<Plain>::for_each(value, descend);
  } else if constexpr (std::same_as<Plain, Dim3>) {
    descend("x", value[0]);
    descend("y", value[1]);
    descend("z", value[2]);
  } else if constexpr (std::same_as<Plain, Extent<2>>) {
    descend("height", value[0]);
    descend("width", value[1]);
  } else {
    visit(value, path...);
  }
}

/// Quoted, and such as footprint_size_bytes.
template <class T>
std::vector<std::string> column_names(const T& row) {
  std::vector<std::string> names;
  for_each_column(row, [&](const auto&, auto... path) {
    names.push_back('"' + join(std::vector<std::string>{path...}, "_") + '"');
  });
  return names;
}

}  // namespace bufscope
