#pragma once

#include "core/base/confined/job.h"

#include <functional>
#include <map>

/// The worker's side.
namespace paddock::confined {

/// Takes an encoded job, and gives its encoded Result.
using Handler = std::function<Result<std::string>(std::string_view)>;
using Handlers = std::map<std::string_view, Handler>;

template <Job J, typename Reply>
Handlers::value_type handler(Reply (*perform)(const J&))
{
    return {J::name, [perform](std::string_view request) -> Result<std::string> {
                return codec::encode(Result<typename J::Reply>(perform(TRY(codec::decode<J>(request)))));
            }};
}

/// The reply to any request.
std::string answer(const Handlers& handlers, std::string_view request);

/// Confines the process, and then answers the requests on descriptor 0 until that is closed.
[[noreturn]] void serve(const Handlers& handlers);

} // namespace paddock::confined
