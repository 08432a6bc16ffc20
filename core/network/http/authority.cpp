#include "core/network/http/authority.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/network/http/certificates.h"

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
    const std::string pem = TRY(readOrMakeAuthority(stateFolder));
    constexpr std::string_view last = "-----END CERTIFICATE-----\n";
    const auto begin = pem.find("-----BEGIN CERTIFICATE-----");
    const auto end = pem.find(last, begin);
    if (end == std::string::npos)
        return damagedAuthority(stateFolder);
    return pem.substr(begin, end + last.size() - begin);
}

Result<Identity> loadAuthority(const std::string& stateFolder)
{
    auto authority = Identity::fromPem(TRY(readOrMakeAuthority(stateFolder)));
    if (!authority)
        return damagedAuthority(stateFolder);
    return authority;
}

} // namespace paddock::http
