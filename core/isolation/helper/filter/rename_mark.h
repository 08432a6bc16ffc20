#pragma once

namespace paddock::isolation {

/// A rename with this as its sixth argument, which the kernel does not read, is not paused. The pause
/// protects nothing, so any program may pass it. See core/isolation/preload.
constexpr unsigned long renameMark = 0x7061'6464'6f63'6b21;

} // namespace paddock::isolation
