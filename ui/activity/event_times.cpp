#include "ui/activity/event_times.h"

#include "core/api/types/record.h"

#include <optional>

namespace paddock::ui {
namespace {

struct Halving {
    Api* api;
    std::string sandbox;
    api::Time time;
    QObject* context;
    std::function<void(const Result<qint64>&)> done;

    /// The answer is `low`, `high` or between them.
    void narrow(qint64 low, std::optional<qint64> high) const
    {
        if (high && low >= *high)
            return done(low);
        const qint64 middle = high ? low + (*high - low) / 2 : low;
        api->call(api::EventsList{.sandbox = sandbox, .after = middle, .limit = 1}, context,
                  [=, *this](const Result<api::EventsList::Reply>& reply) {
                      if (!reply)
                          done(fail(reply.error()));
                      else if (!reply->events.empty() && reply->events.front().time() < time)
                          narrow(middle + 1, high.value_or(reply->last));
                      else
                          narrow(low, middle);
                  });
    }
};

} // namespace

void findEventBefore(Api& api, const std::string& sandbox, api::Time time, QObject* context,
                     const std::function<void(const Result<qint64>&)>& done)
{
    Halving{&api, sandbox, time, context, done}.narrow(0, std::nullopt);
}

} // namespace paddock::ui
