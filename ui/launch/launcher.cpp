#include "ui/launch/launcher.h"

#include "core/api/types/sandbox_methods.h"
#include "ui/client/caller.h"
#include "ui/client/state.h"
#include "ui/kit/wording.h"
#include "ui/policy/trust_dialog.h"

namespace paddock::ui {

Launcher::Launcher(Api& api, State& state, std::function<QSize()> grid, QObject* parent)
    : QObject(parent), m_api(api), m_state(state), m_caller(new Caller(this)), m_grid(std::move(grid))
{}

void Launcher::withContext(const std::string& folder, QObject* owner,
                           std::function<void(const api::Context&)> use)
{
    m_caller->withContext(folder, owner, std::move(use));
}

Launcher::OnStarted Launcher::afterStart(const std::string& folder, QWidget* owner, const OnStarted& done,
                                         const std::function<void()>& again, bool show)
{
    return [=, this](const Result<api::Started>& reply) {
        if (!reply && reply.error().code() == Error::Code::Untrusted)
            return askForTrust(wireOf(folder), owner, [=, why = reply.error().message()](bool trusted) {
                if (trusted)
                    again();
                else
                    done(fail(Error::Code::Cancelled, why));
            });
        done(reply);
        if (!reply || !show)
            return;
        m_state.learn(reply->sandbox);
        emit started(wireOf(reply->sandbox.name));
    };
}

void Launcher::resume(const api::Sandbox& sandbox, QWidget* owner, const OnStarted& done)
{
    call(sandbox.project,
         api::SandboxStart{.sandbox = sandbox.name, .session = {.terminal = terminalOptions(m_grid())}},
         owner, afterStart(sandbox.project, owner, done, [=, this] { resume(sandbox, owner, done); }, false));
}

void Launcher::startAttempts(const std::string& folder, api::AttemptStart params, QWidget* owner,
                             const std::function<void(const Result<>&)>& done)
{
    params.terminal = terminalOptions(m_grid());
    const auto failed = afterStart(
        folder, owner, [done](const Result<api::Started>& refused) { done(fail(refused.error())); },
        [=, this] { startAttempts(folder, params, owner, done); });
    call(folder, params, owner, [this, failed, done](const Result<std::vector<api::Attempt>>& reply) {
        if (!reply)
            return failed(fail(reply.error()));
        done({});
        if (!reply->empty())
            emit attemptsStarted(wireOf(reply->front().attemptOf));
    });
}

void Launcher::askForTrust(const QString& folder, QWidget* owner, const std::function<void(bool)>& answered)
{
    withContext(bytesOf(folder), owner, [=, this](const api::Context& context) {
        auto* dialog = new TrustDialog(m_api, context, owner->window());
        connect(dialog, &QDialog::finished, owner,
                [answered](int result) { answered(result == QDialog::Accepted); });
        dialog->open();
    });
}

} // namespace paddock::ui
