#include "core/features/common/session_feed.h"
#include "core/features/common/starting.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

Result<supervisor::SessionPtr> sessionOf(const Context& context, const rpc::Call& call)
{
    if (auto session = context.lifecycle.findSession(TRY(call.params().text("session"))))
        return session;
    return fail(Error::Code::NotFound, "that command has ended");
}

Json attachment(const std::optional<database::ScreenRow>& screen, const std::optional<session::Exit>& exit)
{
    return {{"terminal", screen.has_value()},
            {"rows", screen ? screen->rows : 0},
            {"cols", screen ? screen->cols : 0},
            {"screen", screen ? text::toBase64(screen->repaint) : ""},
            {"exit", exit ? exitJson(*exit) : Json()}};
}

Result<> attachSession(Context& context, const rpc::Call& call)
{
    const std::string id = TRY(call.params().text("session"));
    SessionFeed::detach(*call.peer(), id);
    if (const auto session = context.lifecycle.findSession(id)) {
        std::optional<database::ScreenRow> row;
        if (const auto* screen = session->screen())
            row = {screen->rows(), screen->cols(), screen->repaint()};
        call.reply(attachment(row, session->exit()));
        if (!session->exit())
            new SessionFeed(*call.peer(), session, SessionFeed::Role::Viewer);
        return {};
    }
    for (const auto& sandbox : context.registry.sandboxes()) {
        if (const auto& record = sandbox->record; record.session == id && !id.empty()) {
            const auto screen = TRY(database::readScreen(context.services.store.reader, record.id));
            call.reply(attachment(
                screen, session::Exit{.code = record.exitCode.value_or(0), .changes = record.changes}));
            return {};
        }
    }
    return fail(Error::Code::NotFound, "that command has ended");
}

/// The folder is read-only inside, so nothing in a sandbox can redirect this write.
Result<> giveFile(Context& context, const rpc::Call& call)
{
    const std::string id = TRY(call.params().text("session"));
    std::string name = TRY(call.params().text("name"));
    auto bytes = TRY(call.params().base64("data"));
    const auto& sandboxes = context.registry.sandboxes();
    const auto owner = std::ranges::find_if(sandboxes, [&](const auto& sandbox) {
        return sandbox->run && !sandbox->run->isEnding() && sandbox->run->findSession(id);
    });
    if (owner == sandboxes.end())
        return fail(Error::Code::NotFound, "that command has ended");

    // The path is typed at a prompt, so it holds nothing that a shell would act on.
    name = name.substr(name.size() - std::min<std::size_t>(name.size(), 100));
    std::ranges::replace_if(
        name,
        [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '-'; },
        '_');
    if (name.find_first_not_of('.') == std::string::npos)
        name = "file";
    const std::string relative = "given/" + sys::randomHex(3) + '/' + name;
    const auto write = [path = (*owner)->run->instance().scratch() + "/shared/" + relative,
                        bytes = std::move(bytes)]() -> Result<> {
        TRY(sys::makeFolders(sys::parentPath(path), 0755));
        return sys::writeFileAt(AT_FDCWD, path, bytes);
    };
    context.services.workers.run(write, [call, relative, sandbox = *owner](const Result<>& written) {
        if (!written)
            return call.fail(written.error());
        sandbox->recorder->record("given", {{"path", "/run/paddock/" + relative}});
        call.reply({{"path", "/run/paddock/" + relative}});
    });
    return {};
}

} // namespace

void addSessionMethods(rpc::Router& router, Context& context)
{
    router.add("session.attach", "session", std::bind_front(attachSession, std::ref(context)));
    router.add("session.give", "session name data", std::bind_front(giveFile, std::ref(context)));
    router.add("session.detach", "session", [](const rpc::Call& call) -> Result<> {
        SessionFeed::detach(*call.peer(), TRY(call.params().text("session")));
        call.finish({});
        return {};
    });
    router.add("session.input", "session data keys rows cols", [&](const rpc::Call& call) -> Result<> {
        const auto session = TRY(sessionOf(context, call));
        const bool asKeys = TRY(call.params().flag("keys"));
        auto bytes = TRY(call.params().base64("data"));
        if (call.params().has("rows"))
            session->resize(TRY(sizeOf(call.params())));
        session->write(std::move(bytes), [call](const Result<>& written) { call.finish(written); }, asKeys);
        return {};
    });
    router.add("session.resize", "session rows cols foreground background",
               [&](const rpc::Call& call) -> Result<> {
                   const auto session = TRY(sessionOf(context, call));
                   if (const auto colors = TRY(colorsOf(call.params())))
                       session->setColors(*colors);
                   session->resize(TRY(sizeOf(call.params())));
                   call.finish({});
                   return {};
               });
    router.add("session.close", "session stream", [&](const rpc::Call& call) -> Result<> {
        const auto session = TRY(sessionOf(context, call));
        session->close(TRY(pipeFromName(TRY(call.params().text("stream")))));
        call.finish({});
        return {};
    });
    router.add("session.signal", "session signal", [&](const rpc::Call& call) -> Result<> {
        const auto session = TRY(sessionOf(context, call));
        session->signal(static_cast<int>(TRY(call.params().integer("signal", 1, 64))));
        call.finish({});
        return {};
    });
}

} // namespace paddock::features
