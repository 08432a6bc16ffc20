#include "core/network/secrets/trust.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/network/secrets/certificates.h"

#include "core/files/tree/stamp.h"
#include <algorithm>
#include <mutex>
#include <unistd.h>

namespace paddock::secrets {
namespace {

constexpr const char* allRootsFile = "/ca-bundle.pem";
constexpr const char* extraRootsFile = "/ca-extra.pem";
constexpr const char* javaRootsFile = "/ca-bundle.jks";

/// Debian and Arch, Fedora, openSUSE, Alpine.
constexpr const char* systemBundles[] = {"/etc/ssl/certs/ca-certificates.crt",
                                         "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                         "/etc/ssl/cert.pem"};
constexpr const char* systemJavaStores[] = {"/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"};

/// Each of these replaces the roots that its programs would use.
constexpr const char* bundleVariables[] = {"SSL_CERT_FILE",
                                           "CURL_CA_BUNDLE",
                                           "REQUESTS_CA_BUNDLE",
                                           "PIP_CERT",
                                           "GIT_SSL_CAINFO",
                                           "CARGO_HTTP_CAINFO",
                                           "npm_config_cafile",
                                           "YARN_HTTPS_CA_FILE_PATH",
                                           "DENO_CERT",
                                           "BUNDLE_SSL_CA_CERT",
                                           "CODEX_CA_CERTIFICATE",
                                           "AWS_CA_BUNDLE",
                                           "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
                                           "NIX_SSL_CERT_FILE",
                                           "CONDA_SSL_VERIFY"};

/// The real path of the first that every user may read, or "".
template <std::size_t count>
std::string firstPublic(const char* const (&candidates)[count])
{
    for (const char* candidate : candidates) {
        std::string path = sys::realPath(candidate).value_or("");
        const auto status = sys::statAt(AT_FDCWD, path);
        if (status && S_ISREG(status->st_mode) && (status->st_mode & S_IROTH))
            return path;
    }
    return {};
}

Result<> writeBundle(const std::string& folder, const std::string& systemBundle, std::string_view extraRoots)
{
    const auto extra = certificatesIn(extraRoots);
    auto all = certificatesIn(systemBundle.empty() ? "" : TRY(sys::readFile(systemBundle)));
    all.insert(all.end(), extra.begin(), extra.end());
    TRY(sys::makeFolders(folder));
    TRY(sys::replaceFile(folder + extraRootsFile, asPem(extra), 0644));
    TRY(sys::replaceFile(folder + javaRootsFile, asJavaKeyStore(all), 0644));
    // Last, since it marks the folder as complete.
    return sys::replaceFile(folder + allRootsFile, asPem(all), 0644);
}

/// Whether the caller's Java came with a store of its own, as those of SDKMAN and conda do.
bool hasOwnJavaStore(const sys::Environment& caller)
{
    std::vector<std::string> homes{sys::valueOf(caller, "JAVA_HOME")};
    if (const auto java = sys::findProgram("java", sys::valueOf(caller, "PATH")))
        homes.push_back(sys::parentPath(sys::parentPath(sys::realPath(*java).value_or(*java))));
    return std::ranges::any_of(homes, [system = firstPublic(systemJavaStores)](const std::string& home) {
        return !home.empty() && sys::realPath(home + "/lib/security/cacerts").value_or("?") != system;
    });
}

} // namespace

Result<TrustBundle> TrustBundle::make(const std::string& cacheFolder, std::string_view extraRoots)
{
    static std::mutex making;
    const std::string system = firstPublic(systemBundles);
    const std::string content = digest::Sha256().add(tree::stampOfPath(system)).add(extraRoots).finish();
    const std::string folder = sys::joinPath(cacheFolder, content.substr(0, 32));
    const std::scoped_lock lock(making);
    if (!sys::exists(folder + allRootsFile))
        TRY(writeBundle(folder, system, extraRoots));
    return TrustBundle(folder);
}

std::vector<wire::Mount> TrustBundle::covers() const
{
    std::vector<wire::Mount> steps;
    for (const auto& [target, file] : {std::pair{firstPublic(systemBundles), allRootsFile},
                                       {firstPublic(systemJavaStores), javaRootsFile}})
        if (sys::isWithin(target, "/etc") || sys::isWithin(target, "/var/lib/ca-certificates"))
            steps.push_back({wire::Mount::Type::BindReadOnly, target, {m_folder + file}});
    return steps;
}

Result<sys::Environment> TrustBundle::install(const Publish& publish, const sys::Environment& caller,
                                              bool covered) const
{
    for (const char* file : {allRootsFile, extraRootsFile, javaRootsFile})
        TRY(publish(sys::baseName(file), m_folder + file));
    const std::string inside = "/run/paddock";
    sys::Environment variables{{"NODE_EXTRA_CA_CERTS", inside + extraRootsFile}};
    for (const char* name : bundleVariables)
        variables[name] = inside + allRootsFile;
    // Only where it is needed, because every Java program then prints a line about it.
    if (!covered || hasOwnJavaStore(caller))
        variables["JAVA_TOOL_OPTIONS"] = "-Djavax.net.ssl.trustStore=" + inside + javaRootsFile;
    return variables;
}

} // namespace paddock::secrets
