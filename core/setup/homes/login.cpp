#include "core/setup/homes/login.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/setup/documents/document.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

namespace paddock::homes {
namespace {

/// Every start brings the same logins into a home, and must not wait for a process to do so. Each answer
/// comes from a worker that has read nothing else, so it is good for any sandbox that asks the same.
template <confined::Job J>
Result<typename J::Reply> askOrRecall(const J& job)
{
    constexpr std::size_t mostRemembered = 1 << 20;
    constexpr std::size_t costOfEntry = 1024;
    static std::mutex mutex;
    static std::map<std::string, typename J::Reply> answers;
    static std::size_t remembered = 0;

    const auto question = digest::sha256(codec::encode(job));
    if (const std::scoped_lock lock(mutex); answers.contains(question))
        return answers.at(question);
    // One sandbox's start also carries the others' logins.
    const sys::CancellationScope shield;
    auto reply = TRY(confined::Worker().ask(job));
    if (const auto size = costOfEntry + codec::encode(reply).size(); size <= mostRemembered) {
        const std::scoped_lock lock(mutex);
        if (remembered += size; remembered > mostRemembered) {
            answers.clear();
            remembered = size;
        }
        answers.emplace(question, reply);
    }
    return reply;
}

jobs::LoginPart partOf(const Login& login)
{
    return {login.path, login.keys.empty() ? rootfs::listed("environment.secret") : login.keys};
}

} // namespace

Result<jobs::TakeLogin::Reply> Login::takeFrom(const std::string& content) const
{
    if (isWholeFile())
        return jobs::TakeLogin::Reply{content, true};
    return askOrRecall(jobs::TakeLogin{partOf(*this), content});
}

Result<std::string> Login::putInto(const std::string& content, const std::string& login) const
{
    if (isWholeFile())
        return login;
    return askOrRecall(jobs::PutLogin{partOf(*this), content, login});
}

Result<std::string> Login::beneath(const std::string& login, const Json& settings) const
{
    if (isWholeFile() || !agents::formatOf(path) || settings.empty())
        return login;
    return askOrRecall(jobs::OverlayLogin{partOf(*this), login, agents::writeDocument(settings, path)});
}

Result<bool> Login::isHalfWritten(const std::string& login, const std::string& earlier)
{
    if (earlier.empty() || !TRY(askOrRecall(jobs::IsJsonObject{earlier})))
        return false;
    return !TRY(askOrRecall(jobs::IsJsonObject{login}));
}

std::vector<Login> loginsOfProfiles(const std::string& configFolder, const sys::Caller& inside)
{
    std::map<std::string, Login> found;
    const auto add = [&](const std::string& named) -> Login* {
        std::string path = rootfs::expandPath(inside, named);
        while (path.ends_with('/'))
            path.pop_back();
        if (path.empty() || (path + '/').contains("/../"))
            return nullptr;
        return &found.try_emplace(path, Login{path, {}, named.ends_with('/')}).first->second;
    };
    for (const auto& id : agents::profileIds(configFolder)) {
        const auto profile = agents::findProfile(configFolder, id);
        if (!profile)
            continue;
        std::ranges::for_each(profile->logins, add);
        for (const auto& [named, keys] : profile->loginKeys)
            if (auto* login = add(named))
                login->keys.insert(login->keys.end(), keys.begin(), keys.end());
    }
    std::vector<Login> logins;
    logins.reserve(found.size());
    for (auto& [path, login] : found)
        logins.push_back(std::move(login));
    return logins;
}

} // namespace paddock::homes
