// Guesses from a parameter's name what it stands for.
#pragma once

#include "core/compilers/signature.hpp"
#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

// What a kernel's parameters are for, as far as their names and types tell.

enum class ParameterRole { pitch, stride, offset, width, height, count, block, other };

[[nodiscard]] ParameterRole role_of(const std::string& name);

/// "a" for a matrix that is called A, d_A or agm; empty for any other name.
[[nodiscard]] std::string matrix_letter(const std::string& name);

/// Whether a name such as "src_step" or "lda" is about the buffer.
[[nodiscard]] bool names_buffer(const std::string& parameter, const std::string& buffer);

/// For a pointer to bytes, the type that the launch's kernel casts it to, as the -D options spell it. Otherwise its
/// own.
[[nodiscard]] std::string pointed_type(const Parameter& parameter, const LaunchStep& launch, std::string_view source);

/// From a type such as "global const uchar4*" or "PtrStep<float>"; nothing for one that is not known.
[[nodiscard]] std::optional<ElementType> element_of(const std::string& type, bool opencl);

}  // namespace bufscope
