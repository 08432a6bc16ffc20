#pragma once

#include "core/base/sys/process.h"
#include "core/isolation/wire/messages.h"

#include <functional>

namespace paddock::secrets {

/// The certificates that programs in a sandbox trust: the machine's, and some more. The files are made once
/// for each content, in a cache.
class TrustBundle {
public:
    /// Puts a file of the machine into /run/paddock.
    using Publish = std::function<Result<>(const std::string& name, const std::string& source)>;

    /// `extraRoots` is PEM text, of which only the certificates are taken. Blocks; thread-safe.
    static Result<TrustBundle> make(const std::string& cacheFolder, std::string_view extraRoots);

    /// Steps that put the bundle over those stores of the machine's that a sandbox sees in /etc.
    std::vector<wire::Mount> covers() const;
    /// Puts the files into the folder that a sandbox sees as /run/paddock, and returns the variables that
    /// lead programs to them. `covered` says whether covers() were applied.
    Result<sys::Environment> install(const Publish& publish, const sys::Environment& caller,
                                     bool covered) const;

private:
    explicit TrustBundle(std::string folder) : m_folder(std::move(folder)) {}

    std::string m_folder;
};

} // namespace paddock::secrets
