#include "core/features/doctor/methods.h"

#include "core/features/common/values.h"
#include "core/features/doctor/self_check.h"
#include "core/isolation/rootfs/catalogue.h"

namespace paddock::features {
namespace {

/// Runs one self-check at a time. A call that arrives during one joins it.
class DoctorCalls {
public:
    explicit DoctorCalls(supervisor::Services& services) : m_services(services) {}

    Result<> admit(const rpc::CallOf<api::DoctorRun>& call)
    {
        const std::string temporary = rootfs::expandPath(TRY(callerOf(call->context)), "$TMPDIR");
        m_calls.push_back(call);
        for (std::size_t index = 0; index < m_checks.size(); ++index)
            announce(call, index);
        if (!m_selfCheck)
            m_selfCheck = std::make_unique<doctor::SelfCheck>(
                m_services, temporary.empty() ? "/tmp" : temporary,
                doctor::SelfCheck::Observer{std::bind_front(&DoctorCalls::onFound, this),
                                            [this] { m_services.workers.toMain([this] { conclude(); }); }});
        return {};
    }

private:
    void announce(const rpc::Call& call, std::size_t index) const
    {
        if (rpc::Peer* peer = call.peer())
            peer->notify(api::DoctorCheck{m_checks[index], index + 1, m_total});
    }

    void onFound(const doctor::Finding& finding, std::size_t total)
    {
        m_total = total;
        m_checks.push_back(finding);
        for (const auto& call : m_calls)
            announce(call, m_checks.size() - 1);
    }

    void conclude()
    {
        m_selfCheck.reset();
        const api::DoctorRun::Reply result{std::exchange(m_checks, {})};
        for (const auto& call : std::exchange(m_calls, {}))
            call.reply(result);
    }

    supervisor::Services& m_services;
    std::vector<rpc::Awaiting<api::DoctorRun::Reply>> m_calls;
    std::vector<api::Finding> m_checks;
    std::size_t m_total = 0;
    std::unique_ptr<doctor::SelfCheck> m_selfCheck;
};

} // namespace

void addDoctorMethods(rpc::Router& router, Context& context)
{
    router.add<api::DoctorRun>([calls = std::make_shared<DoctorCalls>(context.services)](const auto& call) {
        return calls->admit(call);
    });
}

} // namespace paddock::features
