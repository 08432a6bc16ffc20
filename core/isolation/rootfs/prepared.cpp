#include "core/isolation/rootfs/prepared.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/tree/tree.h"
#include "core/isolation/preload/preload.h"
#include "core/isolation/rootfs/machine_mounts.h"
#include "core/isolation/rootfs/own_layer.h"

#include <algorithm>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

/// The lines of an image's /etc/passwd or /etc/group, with the user's in place of any of that name or id.
std::string withOwnLine(const std::string& table, const std::vector<std::string>& own)
{
    std::string lines = text::join(own, ":") + '\n';
    for (const auto& line : text::split(table, '\n'))
        if (!line.starts_with(own[0] + ':') && !line.contains(":x:" + own[2] + ':'))
            lines += line + '\n';
    return lines;
}

Result<std::map<std::string, std::string>> filesOverImage(const Request& request,
                                                          const GitSettings::Files& git)
{
    const std::string host = wire::hostName;
    std::map<std::string, std::string> files{
        {"hostname", host + '\n'},
        {"hosts", "127.0.0.1 localhost\n::1 localhost ip6-localhost\n127.0.1.1 " + host + '\n'},
        {"resolv.conf", std::string("nameserver ") + wire::resolverAddress + '\n'},
        {"gitconfig", git.config},
        {"gitignore", git.ignore},
        // The image's /etc/profile resets PATH before it reads this.
        {"profile.d/00-paddock.sh", "PATH=\"${PADDOCK_PATH:-$PATH}\"\n"}};
    auto image = TRY(tree::Tree::ofLayers(request.prepared->system, nullptr));
    files.merge(preload::etcFiles(image.readIfFile("etc/ld.so.preload"), request.scratch));
    if (!request.prepared->systemDraft.empty()) {
        // apt checks that it has really become its own user, which it only seems to.
        files["apt/apt.conf.d/00paddock"] = "APT::Sandbox::User \"root\";\n";
        return files;
    }
    std::string home = request.caller.home();
    std::erase_if(home, [](char letter) { return letter == ':' || letter == '\n'; });
    const std::string uid = std::to_string(::geteuid());
    const std::string gid = std::to_string(::getegid());
    files["passwd"] = withOwnLine(image.readIfFile("etc/passwd"),
                                  {sys::account().name, "x", uid, gid, "", home, "/bin/sh"});
    files["group"] = withOwnLine(image.readIfFile("etc/group"), {sys::account().group, "x", gid, ""});
    return files;
}

} // namespace

Result<wire::Mount> imageStep(const Request& request, const GitSettings::Files& git)
{
    const Prepared& prepared = *request.prepared;
    const std::string own = ownLayer(request);
    for (const auto& [name, content] : TRY(filesOverImage(request, git))) {
        const std::string path = own + "/etc/" + name;
        TRY(sys::makeFolders(sys::parentPath(path), 0755));
        TRY(sys::writeFileAt(AT_FDCWD, path, content));
    }
    // Even a read-only root has an upper layer, for the places where the rest is mounted.
    const std::string written =
        prepared.systemDraft.empty() ? request.scratch + "/system" : prepared.systemDraft;
    wire::Mount step{wire::Mount::Type::Overlay, "/",       prepared.system, written + "/upper",
                     written + "/work",          "volatile"};
    step.sources.insert(step.sources.begin(), own);
    TRY(sys::makeFolders(step.upper, 0755));
    TRY(sys::makeFolders(step.work));
    return step;
}

Result<> addPrepared(Plan& plan, const Request& request)
{
    const Prepared& prepared = *request.prepared;
    plan.installsIntoImage = !prepared.systemDraft.empty();
    if (plan.installsIntoImage)
        plan.written.push_back(prepared.systemDraft);

    const MachineMounts host({});
    const std::string home = sys::realPath(request.caller.home()).value_or(request.caller.home());
    for (const auto& repository : prepared.repositories) {
        const std::string target =
            repository.target.starts_with('~') ? home + repository.target.substr(1) : repository.target;
        if (sys::isWithin(target, request.project) || sys::isWithin(request.project, target) ||
            sys::isWithin(home, target) || sys::isWithin(target, "/run"))
            return fail(Error::Code::Invalid, "a repository cannot be shown at " + text::visible(target) +
                                                  "; choose a folder of its own, such as /repos/lib");
        // The user's own, brought in beside the project, takes the place of the blueprint's.
        if (std::ranges::any_of(request.extra, [&](const wire::Mount& step) {
                return !step.upper.empty() &&
                       (sys::isWithin(target, step.target) || sys::isWithin(step.target, target));
            }))
            continue;
        TRY(host.addCopyOnWrite(plan.mounts, repository.source, target,
                                request.scratch + "/repository-" + std::to_string(plan.mounts.size())));
    }
    return {};
}

} // namespace paddock::rootfs
