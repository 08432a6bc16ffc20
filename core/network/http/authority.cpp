#include "core/network/http/authority.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/network/http/certificates.h"

#include "core/network/secrets/certificates.h"
#include <mutex>

namespace paddock::http {
namespace {

std::string authorityPath(const std::string& stateFolder)
{
    return stateFolder + "/authority-1.pem";
}

/// The key, and then the certificate: one file, so that a crash cannot leave half of the pair.
Result<std::string> readOrMakeAuthority(const std::string& stateFolder)
{
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto stored = sys::readFile(authorityPath(stateFolder));
    if (stored || stored.error().errnum() != ENOENT)
        return stored;
    const Identity made = TRY(Identity::newAuthority("Paddock sandbox authority"));
    std::string pem = made.keyPem() + made.certificatePem();
    TRY(sys::replaceFile(authorityPath(stateFolder), pem));
    return pem;
}

std::unexpected<Error> damagedAuthority(const std::string& stateFolder)
{
    return fail(Error::Code::Invalid, text::visible(authorityPath(stateFolder)) +
                                          " is damaged; delete it, and Paddock makes a new one");
}

} // namespace

// Every start comes here, so it does without OpenSSL, whose first use takes milliseconds.
Result<std::string> authorityCertificate(const std::string& stateFolder)
{
    const auto found = secrets::certificatesIn(TRY(readOrMakeAuthority(stateFolder)));
    if (found.empty())
        return damagedAuthority(stateFolder);
    return secrets::asPem({found.front()});
}

Result<std::string> issueLeaf(const std::string& stateFolder, const policy::Host& host)
{
    auto authority = Identity::fromPem(TRY(readOrMakeAuthority(stateFolder)));
    if (!authority)
        return damagedAuthority(stateFolder);
    const Identity leaf = TRY(authority->issue({host}));
    return leaf.keyPem() + leaf.certificatePem();
}

std::string systemRootsFolder()
{
    return ::X509_get_default_cert_dir();
}

} // namespace paddock::http
