#include "core/api/session_feed.h"
#include "core/api/starting.h"

#include "core/text/bytes.h"

#include <nlohmann/json.hpp>

namespace paddock::api {
namespace {

Result<supervisor::SessionPtr> sessionOf(const Context& context, const rpc::Call& call)
{
    if (auto session = context.lifecycle.findSession(TRY(call.params().text("session"))))
        return session;
    return fail(Error::Code::NotFound, "that command has ended");
}

Json attachment(const std::optional<store::ScreenRow>& screen, const std::optional<session::Exit>& exit)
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
        std::optional<store::ScreenRow> row;
        if (const auto* screen = session->screen())
            row = {screen->rows(), screen->cols(), screen->repaint()};
        call.reply(attachment(row, session->exit()));
        if (!session->exit())
            new SessionFeed(*call.peer(), session, SessionFeed::Role::Viewer);
        return {};
    }
    for (const auto& sandbox : context.registry.sandboxes()) {
        if (const auto& record = sandbox->record; record.session == id && !id.empty()) {
            const auto screen = TRY(store::readScreen(context.services.store.reader, record.id));
            call.reply(attachment(
                screen, session::Exit{.code = record.exitCode.value_or(0), .changes = record.changes}));
            return {};
        }
    }
    return fail(Error::Code::NotFound, "that command has ended");
}

} // namespace

void addSessionMethods(rpc::Router& router, Context& context)
{
    router.add("session.attach", "session", std::bind_front(attachSession, std::ref(context)));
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

} // namespace paddock::api
