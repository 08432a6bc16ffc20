#pragma once

#include "core/files/review/access.h"
#include "core/files/review/plan.h"

namespace paddock::inbound {

/// The trees for an operation that writes into the sandbox, after any earlier one has been taken back.
Result<std::unique_ptr<review::Trees>> openForDelivery(review::Context& context,
                                                       const review::Access& access);

/// An editor's copy follows every delivery but that of its own edits.
enum class Source { Other, EditorCopy };

/// Writes steps into the sandbox and replaces the ledger: both happen, or neither. While the sandbox runs it
/// writes through the mount, since a mounted layer must not be touched, and else into the upper layer.
Result<> deliver(review::Trees& trees, const review::Access& access, journal::Steps steps,
                 review::Ledger ledger, Source source = Source::Other);

/// Whether the policy keeps this path, or the folder that it would be made in, read-only at present.
Result<bool> isReadOnly(const review::Access& access, const std::string& path);

} // namespace paddock::inbound
