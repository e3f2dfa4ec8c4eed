// A helper for std::visit.
#pragma once

namespace bufscope {

/// One visitor for std::visit, made of several lambdas.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace bufscope
