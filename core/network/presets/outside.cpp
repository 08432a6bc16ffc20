#include "core/network/presets/outside.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/network/presets/presets.h"
#include "core/policy/model/paths.h"

#include "core/network/secrets/certificates.h"
#include <algorithm>
#include <sstream>

namespace paddock::presets {
namespace {

Result<std::string> readCertificates(const std::string& path)
{
    const auto handle = TRY(sys::openAt(AT_FDCWD, path, O_PATH));
    if (!S_ISREG(TRY(sys::statAt(handle.get())).st_mode))
        return fail(Error::Code::Invalid, text::visible(path) + " is not a regular file");
    const auto content = TRY(sys::readFile(sys::fdPath(handle.get()), 4 << 20));
    std::string roots = secrets::asPem(secrets::certificatesIn(content));
    if (roots.empty())
        return fail(Error::Code::Invalid,
                    text::visible(path) + " holds no PEM certificate; convert it with `openssl x509`");
    return roots;
}

policy::Proxies::Choice proxyFromVariables(const sys::Caller& caller,
                                           std::initializer_list<const char*> names)
{
    for (const std::string name : names) {
        if (const auto url = caller.variable(name); !url.empty()) {
            auto proxy = policy::Proxy::parse(url);
            if (proxy)
                return proxy;
            return Result<policy::Proxy>(fail(
                proxy.error().code(), name + ": " + proxy.error().message() +
                                          "; or set network.proxy in your settings, if only to \"none\""));
        }
    }
    return std::nullopt;
}

policy::Proxies proxiesFor(const policy::Policy::Network& network, const sys::Caller& caller)
{
    policy::Proxies proxies{.exceptions = policy::valuesOf(network.noProxy)};
    if (!network.proxy) {
        proxies.plain = proxyFromVariables(caller, {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"});
        proxies.secure = proxyFromVariables(caller, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"});
    } else if (network.proxy->value != "none") {
        proxies.plain = proxies.secure = policy::Proxy::parse(network.proxy->value);
    }
    std::string listed = caller.variable("no_proxy") + ',' + caller.variable("NO_PROXY");
    std::ranges::replace(listed, ' ', ',');
    std::ranges::copy(text::split(listed, ','), std::back_inserter(proxies.exceptions));
    return proxies;
}

std::vector<std::string> loopbackNames()
{
    // Lists that block advertisements have many thousands, of which no server answers to any.
    constexpr std::size_t mostNames = 1000;
    std::vector<std::string> names;
    std::istringstream lines(sys::readFile("/etc/hosts", 64 << 20).value_or(""));
    for (std::string line; names.size() < mostNames && std::getline(lines, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        std::string word;
        if (!(words >> word) || (!word.starts_with("127.") && word != "::1"))
            continue;
        while (words >> word)
            if (const auto name = policy::Host::parse(word); name && !name->address())
                names.push_back(name->text());
    }
    return names;
}

} // namespace

policy::NetworkRules Outside::addTo(policy::NetworkRules rules) const
{
    std::ranges::copy(presetHosts, std::back_inserter(rules.allow));
    std::ranges::copy(presetMirrors, std::back_inserter(rules.allowPrivate));
    return rules;
}

Result<Outside> resolveOutside(const policy::Policy::Network& network, const sys::Caller& caller,
                               const std::string& project)
{
    Outside outside{.proxies = proxiesFor(network, caller), .loopbackNames = loopbackNames()};
    for (const auto& name : network.presets) {
        const Preset preset = resolvePreset(name.value, caller, project);
        for (const auto& host : preset.hosts)
            (host.from.empty() ? outside.presetHosts : outside.presetMirrors).push_back(host.rule);
        std::ranges::copy(preset.notices, std::back_inserter(outside.notices));
    }
    if (const auto& file = network.caFile) {
        auto roots = readCertificates(policy::expandPath(file->value, caller.home(), project));
        if (!roots)
            return fail(Error::Code::Invalid,
                        roots.error().during("network.ca_file").during(file->origin.place()).message());
        outside.extraRoots = std::move(*roots);
    }
    return outside;
}

} // namespace paddock::presets
