#include "core/workspace/hiding.h"

#include "core/journal/transaction.h"

#include <algorithm>

namespace paddock::workspace {
namespace {

bool isEnvironmentFile(std::string_view name)
{
    const auto samples = {".example", ".sample", ".template", ".dist", ".defaults"};
    return (name == ".env" || name.starts_with(".env.")) &&
           std::ranges::none_of(samples, [&](const char* ending) { return name.ends_with(ending); });
}

bool isLoginKey(std::string_view name)
{
    return name == ".git-credentials" ||
           (name.starts_with("id_") &&
            (name == "id_rsa" || name == "id_dsa" || name == "id_ecdsa" || name == "id_ed25519" ||
             name == "id_ecdsa_sk" || name == "id_ed25519_sk"));
}

/// Certificates and slide shows have such names too, so the content decides.
bool mayBeKey(std::string_view name)
{
    return name.ends_with(".pem") || name.ends_with(".key") || name.ends_with(".p8") ||
           name.ends_with("_rsa") || name.ends_with("_ed25519") || name.ends_with("_key") ||
           name.starts_with("id_rsa") || name.starts_with("id_ed25519");
}

} // namespace

Hiding::Hiding(std::string project, const Options& options)
    : m_project(std::move(project)), m_hide(options.hide), m_reveal(options.reveal)
{
    for (const auto& folder : options.leaveOut)
        if (folder != m_project && sys::isWithin(folder, m_project))
            m_leftOut.push_back(folder.substr(m_project.size() + 1));
}

Hiding::Verdict Hiding::judge(const std::string& path, bool isFolder) const
{
    if (isFolder)
        return m_reveal.empty() && m_hide.covers(path, true) ? Verdict::Hidden : Verdict::Visible;
    if (m_reveal.covers(path, false))
        return Verdict::Visible;
    if (m_hide.covers(path, false))
        return Verdict::Hidden;

    const auto name = std::string_view(path).substr(path.rfind('/') + 1);
    const bool secret = isEnvironmentFile(name) || name.ends_with(".p12") || name.ends_with(".pfx");
    if (!secret && !isLoginKey(name) && !mayBeKey(name))
        return Verdict::Visible;
    // What installed packages hold is public, and some need their sample keys.
    if (path.contains("node_modules/") || path.contains("site-packages/"))
        return Verdict::Visible;
    if (isLoginKey(name))
        return Verdict::Hidden;
    if (secret ||
        sys::readFile(sys::joinPath(m_project, path), 64 << 10).value_or("").contains("PRIVATE KEY-----"))
        return Verdict::HiddenUnlessTracked;
    return Verdict::Visible;
}

bool Hiding::isLeftOut(std::string_view path) const
{
    return path.starts_with(journal::stagingPrefix) ||
           std::ranges::any_of(m_leftOut, [&](const auto& folder) { return sys::isWithin(path, folder); });
}

} // namespace paddock::workspace
