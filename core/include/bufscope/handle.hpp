// Shared ownership of reference-counted objects. Host only. For OpenCL's types include <bufscope/cl_handle.hpp>.
#ifndef BUFSCOPE_HANDLE_HPP
#define BUFSCOPE_HANDLE_HPP

#include <atomic>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>

namespace bufscope {

/// How to count references to a T: `retain(T)`, which may throw, and `release(T)` and `count(T)`, which may not.
/// A type without a specialisation cannot be put in a Handle.
template <class T>
struct HandleTraits;

template <class T>
concept Counted = requires(T object) {
  HandleTraits<T>::retain(object);
};

/// A base for objects whose driver counts nothing, such as CUDA allocations. Make one with `new` and give it to
/// `Handle<Derived*>::adopt`; the last release deletes it.
class HostCounted {
 public:
  HostCounted() = default;
  HostCounted(const HostCounted&) = delete;
  HostCounted& operator=(const HostCounted&) = delete;
  virtual ~HostCounted() = default;

 private:
  template <class T>
  friend struct HandleTraits;
  std::atomic<unsigned> count_{1};
};

template <class T>
requires std::convertible_to<T*, HostCounted*>
struct HandleTraits<T*> {
  static void retain(HostCounted* object) noexcept { ++object->count_; }
  static void release(HostCounted* object) noexcept {
    if (--object->count_ == 0) delete object;
  }
  static unsigned count(const HostCounted* object) noexcept { return object->count_; }
};

struct HandleChange {
  enum class Kind { adopted, retained, released };
  Kind kind;
  std::string_view holder;  ///< Valid during the call only.
  /// The count that the object itself keeps, after this change. A driver's may include references of its own.
  /// For a release it is read just before and lowered by one, since the object may be gone afterwards.
  unsigned count;
};

/// Told of each reference that a Handle, or any copy of it, takes or drops. It must outlive those handles.
class HandleObserver {
 public:
  virtual ~HandleObserver() = default;
  virtual void changed(const HandleChange& change) noexcept = 0;
};

/// One reference to an object, or none. Copying retains, destruction releases, and moving does neither.
template <Counted T>
class Handle {
 public:
  Handle() = default;

  /// Takes over a reference that the caller owns, such as the one that a `clCreate…` call returns.
  [[nodiscard]] static Handle adopt(T object, std::string holder = {}, HandleObserver* observer = nullptr) noexcept {
    return Handle(object, std::move(holder), observer, HandleChange::Kind::adopted);
  }

  /// Takes a new reference, leaving the caller's as it is.
  [[nodiscard]] static Handle retain(T object, std::string holder = {}, HandleObserver* observer = nullptr) {
    if (object != nullptr) Traits::retain(object);
    return Handle(object, std::move(holder), observer, HandleChange::Kind::retained);
  }

  /// A copy under another holder's name.
  [[nodiscard]] Handle share(std::string holder) const { return retain(object_, std::move(holder), observer_); }

  Handle(const Handle& other) : Handle(other.share(other.holder_)) {}
  Handle(Handle&& other) noexcept { swap(other); }
  Handle& operator=(const Handle& other) {
    if (this != &other) Handle(other).swap(*this);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Handle(std::move(other)).swap(*this);
    return *this;
  }
  ~Handle() { reset(); }

  /// Drops the reference, if there is one.
  void reset() noexcept {
    if (object_ == nullptr) return;
    if (observer_ != nullptr) {
      const unsigned before = count();
      observer_->changed({HandleChange::Kind::released, holder_, before > 0 ? before - 1 : 0});
    }
    Traits::release(std::exchange(object_, nullptr));
  }

  void swap(Handle& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(observer_, other.observer_);
    holder_.swap(other.holder_);
  }

  [[nodiscard]] T get() const noexcept { return object_; }
  [[nodiscard]] const std::string& holder() const noexcept { return holder_; }
  /// The count that the object itself keeps; 0 for an empty handle.
  [[nodiscard]] unsigned count() const noexcept { return object_ == nullptr ? 0 : Traits::count(object_); }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  friend bool operator==(const Handle& a, const Handle& b) noexcept { return a.object_ == b.object_; }

 private:
  using Traits = HandleTraits<T>;

  Handle(T object, std::string holder, HandleObserver* observer, HandleChange::Kind kind) noexcept
      : object_(object), holder_(std::move(holder)), observer_(observer) {
    if (object_ != nullptr && observer_ != nullptr) observer_->changed({kind, holder_, count()});
  }

  T object_ = nullptr;
  std::string holder_;
  HandleObserver* observer_ = nullptr;
};

}  // namespace bufscope

#endif
