#include "core/features/sandboxes/methods.h"

#include "core/api/types/file_events.h"
#include "core/api/types/session.h"
#include "core/base/sys/files.h"
#include "core/features/common/session_feed.h"
#include "core/features/common/starting.h"
#include "core/supervisor/sandboxes/run.h"

#include <csignal>

namespace paddock::features {
namespace {

Result<supervisor::SessionPtr> sessionOf(const Context& context, const std::string& id)
{
    if (auto session = context.lifecycle.findSession(id))
        return session;
    return fail(Error::Code::NotFound, "that command has ended");
}

api::SessionAttach::Reply attachment(std::optional<database::ScreenRow> screen,
                                     const std::optional<session::Exit>& exit)
{
    api::SessionAttach::Reply reply{.terminal = screen.has_value()};
    if (screen)
        reply.screen = {screen->rows, screen->cols, {std::move(screen->repaint)}};
    if (exit)
        reply.exit = exitOf(*exit);
    return reply;
}

void view(Context& context, const rpc::CallOf<api::SessionAttach>& call,
          const supervisor::SessionPtr& session, std::optional<database::ScreenRow> screen)
{
    call.reply(attachment(std::move(screen), session->exit()));
    if (!session->exit() && call.peer())
        context.feeds.attach(*call.peer(), session, SessionFeed::Role::Viewer);
}

Result<> attachSession(Context& context, const rpc::CallOf<api::SessionAttach>& call)
{
    const std::string& id = call->session;
    context.feeds.detach(*call.peer(), id);
    if (const auto session = context.lifecycle.findSession(id)) {
        if (call->received) {
            call.reply({.terminal = session->terminal().has_value(),
                        .input = static_cast<std::int64_t>(session->inputBytes())});
            context.feeds.resume(*call.peer(), session, *call->received);
        } else if (session->terminal()) {
            session->repaint([&context, call, session](const session::Screen& screen) {
                view(context, call, session,
                     database::ScreenRow{screen.size.rows, screen.size.cols, screen.repaint});
            });
        } else {
            view(context, call, session, std::nullopt);
        }
        return {};
    }
    if (context.feeds.resumeEnded(call))
        return {};
    for (const auto& sandbox : context.registry.sandboxes()) {
        if (const auto& record = sandbox->stored(); record.session == id && !id.empty()) {
            const auto screen = TRY(database::readScreen(context.services.store.reader, record.id));
            session::Exit exit{.code = record.exitCode.value_or(128 + SIGKILL), .changes = record.changes};
            if (record.state == supervisor::State::Interrupted) {
                exit.cause = session::ExitCause::Lost;
                exit.errorMessage = "the sandbox ended unexpectedly; its workspace is kept";
            }
            call.reply(attachment(screen, exit));
            return {};
        }
    }
    return fail(Error::Code::NotFound, "that command has ended");
}

/// The folder is read-only inside, so nothing in a sandbox can redirect this write.
Result<> giveFile(Context& context, const rpc::CallOf<api::SessionGive>& call)
{
    const std::string& id = call->session;
    std::string name = call->name;
    const auto& sandboxes = context.registry.sandboxes();
    const auto owner = std::ranges::find_if(sandboxes, [&](const auto& sandbox) {
        return sandbox->run() && !sandbox->run()->isEnding() && sandbox->run()->findSession(id);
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
    const auto write = [publisher = (*owner)->run()->backend().publisher(), relative,
                        bytes = call->data.data] { return publisher->write(relative, bytes, 0644); };
    context.services.workers.run(write, [call, relative, sandbox = *owner](const Result<>& written) {
        if (!written)
            return call.fail(written.error());
        sandbox->recorder()->record(api::GivenEvent{"/run/paddock/" + relative});
        call.reply({.path = "/run/paddock/" + relative});
    });
    return {};
}

Result<> writeInput(Context& context, const rpc::CallOf<api::SessionInput>& call)
{
    const auto session = TRY(sessionOf(context, call->session));
    if (call->rows && !call->cols)
        return fail(Error::Code::Invalid, "the parameter cols is missing; it goes with rows");
    if (call->rows && call->cols)
        session->resize({*call->rows, *call->cols});
    // Without the parameters, which hold the bytes a second time.
    const rpc::Call& waiting = call;
    session->write(
        call->data.data, [waiting](const Result<>& written) { waiting.finish(written); }, call->keys);
    return {};
}

Result<> resizeSession(Context& context, const rpc::CallOf<api::SessionResize>& call)
{
    const auto session = TRY(sessionOf(context, call->session));
    if (const auto colors = TRY(colorsOf(call->terminal.colors)))
        session->setColors(*colors);
    session->resize({call->terminal.rows, call->terminal.cols});
    call.reply({});
    return {};
}

Result<> closePipe(Context& context, const rpc::CallOf<api::SessionClose>& call)
{
    // Both enums count the descriptors.
    TRY(sessionOf(context, call->session))->close(static_cast<session::Stream>(call->stream));
    call.reply({});
    return {};
}

Result<> signalSession(Context& context, const rpc::CallOf<api::SessionSignal>& call)
{
    TRY(sessionOf(context, call->session))->signal(call->signal);
    call.reply({});
    return {};
}

} // namespace

void addSessionMethods(rpc::Router& router, Context& context)
{
    router.add(attachSession, context);
    router.add(giveFile, context);
    router.add(writeInput, context);
    router.add(resizeSession, context);
    router.add(closePipe, context);
    router.add(signalSession, context);
    router.add<api::SessionDetach>([&context](const auto& call) -> Result<> {
        context.feeds.detach(*call.peer(), call->session);
        call.reply({});
        return {};
    });
}

} // namespace paddock::features
