#include "core/features/ports/browser.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/features/ports/run_ports.h"
#include "core/features/ports/web_address.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::ports {
namespace {

using supervisor::SandboxPtr;

Result<supervisor::Described> describeOpening(const supervisor::Asked& asked)
{
    if (asked.words.size() != 1)
        return fail(Error::Code::Invalid, "name one address");
    const auto address = TRY(WebAddress::parse(asked.words.front()));
    approvals::Question question{.kind = api::RequestKind::Browser,
                                 .target = address.text(),
                                 .verb = "open in your browser",
                                 .risk = "Your browser is outside the sandbox, with your logins. The address "
                                         "itself can carry data out.",
                                 .details = {{"Site", address.host}},
                                 .scopes = {api::Scope::Once}};
    if (address.isLoopback())
        question.details = {
            {"Site", "the sandbox's port " + std::to_string(address.port) + ", which is then forwarded"}};
    else if (const auto port = address.callbackPort())
        question.details.push_back({"Comes back to", "port " + std::to_string(*port) +
                                                         ", which is forwarded until the login is over"});
    return supervisor::Described{std::move(question)};
}

/// The user's BROWSER or xdg-open, if it is installed outside the project.
std::vector<std::string> browserCommand(const sys::Caller& caller, const std::string& project,
                                        const std::string& url)
{
    auto folders = text::split(caller.searchPath(), ':');
    std::erase_if(folders, [&](const std::string& folder) { return sys::isWithin(folder, project); });
    for (const auto& command : text::split(caller.variable("BROWSER") + ":xdg-open", ':')) {
        auto argv = text::split(command, ' ');
        if (argv.empty())
            continue;
        const auto program =
            argv[0].starts_with('/') ? argv[0] : sys::findProgram(argv[0], text::join(folders, ":"));
        if (!program || !sys::exists(*program))
            continue;
        argv[0] = *program;
        std::erase(argv, "%s");
        argv.push_back(url);
        return argv;
    }
    return {};
}

/// Returns the address for the browser.
Result<std::string> forwardFor(RunPorts* ports, const std::string& url)
{
    if (!ports)
        return fail(Error::Code::State, "the sandbox has stopped");
    auto address = TRY(WebAddress::parse(url));
    if (address.isLoopback())
        address.port = TRY(ports->forward(address.port, std::nullopt));
    else if (const auto port = address.callbackPort())
        TRY(ports->forwardForLogin(*port));

    return address.text();
}

/// On a worker, since BROWSER and PATH may lead to a slow file system. False if the user has no browser.
Result<bool> openInBrowser(const sys::Caller& caller, const std::string& project, const std::string& url)
{
    auto argv = browserCommand(caller, project, url);
    if (argv.empty())
        return false;
    // The shell leaves the browser behind, so that it outlives the daemon and needs no reaping.
    argv.insert(argv.begin(), {"/bin/sh", "-c", "\"$@\" &", "sh"});
    TRY(sys::spawn({.argv = argv, .environment = caller.environment, .newSession = true})).wait();
    return true;
}

} // namespace

Result<> installOpener(const supervisor::Run& run)
{
    return run.backend().publisher()->write("bin/xdg-open", resources::get("scripts/xdg-open.sh"), 0755);
}

supervisor::RequestKind browserKind(supervisor::Services& services, const Ports& all)
{
    supervisor::RequestKind kind{api::RequestKind::Browser};
    kind.describe = [](const SandboxPtr&, const supervisor::Asked& asked, const auto& done) {
        done(describeOpening(asked));
    };
    kind.apply = [&](const SandboxPtr& sandbox, const approvals::Grant& grant, const auto& done) {
        const auto url = forwardFor(all.of(*sandbox), grant.target);
        if (!url)
            return done(url);
        services.workers.run(
            std::bind_front(openInBrowser, sandbox->run()->caller(), sandbox->project(), *url),
            [sandbox, url, done](const Result<bool>& opened) {
                if (!opened)
                    return done(fail(opened.error()));
                if (*opened)
                    return done("The address was handed to the user's browser.");
                if (sandbox->run())
                    sandbox->run()->tell("found neither $BROWSER nor xdg-open; open this yourself: " + *url);
                done("The user agreed, and has to open the address by hand.");
            });
    };
    return kind;
}

} // namespace paddock::ports
