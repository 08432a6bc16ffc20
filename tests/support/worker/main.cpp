#include "core/base/serving/serve.h"
#include "core/base/sys/fd.h"
#include "tests/support/worker/attempts.h"

namespace paddock::test {
namespace {

Describe::Reply describe(const Describe& /*job*/)
{
    return {::getpid(), *environ != nullptr};
}

int say(const Say& job)
{
    ignore(sys::writeAll(0, job.bytes));
    for (char byte = 0; ::read(0, &byte, 1) > 0;) {
    }
    ::_exit(0);
}

int spin(const Spin& /*job*/)
{
    ignore(sys::writeAll(0, codec::encode(codec::encode(Result<int>(::getpid())))));
    for (;;)
        ::getpid();
}

} // namespace
} // namespace paddock::test

int main()
{
    using namespace paddock::test;
    using paddock::confined::handler;
    paddock::confined::serve({handler(attempt), handler(describe), handler(say), handler(spin)});
}
