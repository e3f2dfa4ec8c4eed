// Turning an experiment's numbers, buffers and lists into the bytes of a struct or a variable.
#pragma once

#include "core/lab/experiment/own_launch.hpp"
#include "core/lab/runner/ledger.hpp"

namespace bufscope {

using BuffersByName = std::map<std::string, LiveBuffer>;

struct EncodedValue {
  Bytes bytes;
  ByteMask given;  ///< The rest is zeros.
};

/// `whole` asks that a list without names leave nothing out. Throws InputError, naming the field.
[[nodiscard]] EncodedValue encode_value(const OwnArgument& value, const ValueType& type, const BuffersByName& buffers,
                                        bool whole);

/// A .npy file or a picture, converted to the variable's numbers, or a raw file of its size. Throws InputError.
[[nodiscard]] EncodedValue read_value(const Path& path, const ValueType& type);

/// A variable as rows of elements. One of several types is shown as bytes.
[[nodiscard]] Layout layout_of(const ValueType& type);

}  // namespace bufscope
