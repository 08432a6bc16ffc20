#include "core/setup/blueprint/fetch.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/tree/tree.h"
#include "core/policy/model/paths.h"

#include <csignal>
#include <nlohmann/json.hpp>
#include <sys/mman.h>

namespace paddock::blueprint {
namespace {

using ImageKind = policy::ImageName::Kind;

/// Returns standard output. A failure carries the last thing that the program said.
Result<std::string> runTool(const Fetch& fetch, std::vector<std::string> argv,
                            const sys::Environment& environment)
{
    const auto out = TRY(sys::ownFd(::memfd_create("out", MFD_CLOEXEC), "making a buffer"));
    const auto err = TRY(sys::ownFd(::memfd_create("err", MFD_CLOEXEC), "making a buffer"));
    const std::string name = sys::baseName(argv.front());
    auto child = TRY(sys::spawn({std::move(argv), environment, "/", {-1, out.get(), err.get()}, true}));
    std::optional<int> status;
    while (!status && !*fetch.cancelled)
        status = child.wait(50);
    if (!status) {
        ::kill(-child.pid(), SIGKILL);
        return fail(Error::Code::Cancelled, "set-up was cancelled");
    }
    if (*status == 0)
        return sys::readFile(sys::fdPath(out.get()));
    const std::string said(text::trim(sys::readFile(sys::fdPath(err.get())).value_or("")));
    return fail(Error::Code::State,
                name + " failed: " +
                    text::visible(said.substr(said.size() - std::min<std::size_t>(said.size(), 600))));
}

Result<std::string> toolOf(const Fetch& fetch, const std::string& name)
{
    // Not one that the project's own folders put on PATH.
    auto folders = text::split(fetch.caller.searchPath(), ':');
    std::erase_if(folders, [&](const std::string& folder) { return sys::isWithin(folder, fetch.project); });
    if (auto program = sys::findProgram(name, text::join(folders, ":")))
        return *program;
    return fail(Error::Code::Unsupported, "fetching it needs " + name + "; install that, and try again");
}

bool isOnThisMachine(const std::string& place)
{
    const std::string host = place.substr(0, place.find_first_of(":/"));
    return place.contains('/') && (host == "localhost" || host == "127.0.0.1");
}

Result<> pullImage(const Fetch& fetch, const policy::ImageName& name, const std::string& folder)
{
    std::vector<std::string> argv{TRY(toolOf(fetch, "skopeo"))};
    argv.insert(argv.end(), {"copy", "--quiet"});
    // As docker does.
    if (isOnThisMachine(name.place))
        argv.emplace_back("--src-tls-verify=false");
    policy::ImageName exact = name;
    if (!exact.digest.empty())
        exact.tag.clear();
    argv.insert(argv.end(), {exact.text(), "dir:" + folder});
    TRY(runTool(fetch, std::move(argv), fetch.caller.environment));
    return {};
}

std::string urlOf(const Fetch& fetch, const policy::PinnedRepository& repository)
{
    const auto path =
        repository.url.contains(':') ? fail(Error::Code::Invalid, {}) : policy::normalPath(repository.url);
    return path ? policy::expandPath(*path, fetch.caller.home(), fetch.project) : repository.url;
}

} // namespace

Result<std::string> Fetch::keyOf(const policy::ImageName& name) const
{
    if (name.kind == ImageKind::Registry)
        return digest::sha256("image " + name.text());
    const std::string path = policy::expandPath(name.place, caller.home(), project) +
                             (name.kind == ImageKind::Layout ? "/index.json" : "");
    const auto file = sys::openAt(AT_FDCWD, path, O_PATH);
    const auto status = file ? sys::statAt(file->get()) : fail(file.error());
    if (!status || !S_ISREG(status->st_mode))
        return fail(Error::Code::Invalid,
                    "there is no file " + text::visible(path) + "; make the image, or correct its path");
    const std::string version =
        name.kind == ImageKind::Layout
            ? TRY(sys::readFile(sys::fdPath(file->get()), 4 << 20))
            : std::to_string(status->st_ino) + ' ' + std::to_string(tree::nanoseconds(status->st_ctim));
    return digest::sha256("image " + name.text() + '\0' + path + '\0' + version);
}

Result<Cache::Item> Fetch::image(const policy::ImageName& name, const std::string& draft) const
{
    const bool pulled = name.kind == ImageKind::Registry;
    const std::string source =
        pulled ? draft + "/pulled" : policy::expandPath(name.place, caller.home(), project);
    if (pulled)
        TRY(pullImage(*this, name, source));
    const auto unpack = TRY(sys::siblingProgram("paddock-unpack"));
    const char* form = pulled ? "pulled" : name.kind == ImageKind::Layout ? "layout" : "archive";
    const auto output = TRY(runTool(*this, {unpack, form, source, name.tag, name.digest, draft}, {}));
    const Json answer = TRY(text::decodeJson(output));
    if (answer.contains("error")) {
        // For a start, "not found" is kept for the command.
        const auto code = codeFromName(answer.value("error", ""));
        return fail(code == Error::Code::NotFound ? Error::Code::Invalid : code, answer.value("message", ""));
    }
    TRY(sys::removeTree(draft + "/pulled"));
    policy::ImageName origin = name;
    origin.place = pulled ? name.place : source;
    return Cache::Item{.kind = "image",
                       .name = origin.text(),
                       .digest = name.digest.empty() ? answer.value("digest", "") : name.digest,
                       .environment = answer.value("environment", std::vector<std::string>())};
}

std::string Fetch::keyOf(const policy::PinnedRepository& repository) const
{
    return digest::sha256("repository " + repository.commit + urlOf(*this, repository));
}

Result<Cache::Item> Fetch::repository(const policy::PinnedRepository& repository,
                                      const std::string& draft) const
{
    const auto program = TRY(toolOf(*this, "git"));
    const std::string url = urlOf(*this, repository);
    auto environment = caller.environment;
    for (const char* name : {"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"})
        environment.erase(name);
    environment["GIT_DIR"] = draft + "/git";
    environment["GIT_TERMINAL_PROMPT"] = "0";
    environment["GIT_ALLOW_PROTOCOL"] = "https:http:ssh:git:file";
    const auto git = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {program, "-c", "core.hooksPath=/dev/null", "-c",
                                             "core.fsmonitor=false", "-c", "gc.auto=0"});
        return runTool(*this, std::move(arguments), environment);
    };
    TRY(git({"init", "--quiet", "--bare", "--template="}));
    // Not every server hands out a commit by its id.
    if (!git({"fetch", "--quiet", "--depth=1", "--", url, repository.commit}))
        TRY(git({"fetch", "--quiet", "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}));
    if (!git({"cat-file", "-e", repository.commit + "^{commit}"}))
        return fail(Error::Code::Invalid,
                    "it has no commit " + repository.commit + "; push that, or pin another");
    TRY(sys::makeFolders(draft + "/root", 0755));
    TRY(git({"--work-tree=" + draft + "/root", "read-tree", "--reset", "-u", repository.commit}));
    TRY(sys::removeTree(draft + "/git"));
    return Cache::Item{.kind = "repository", .name = repository.target, .digest = repository.commit};
}

} // namespace paddock::blueprint
