#include "app/probe/probe.h"

#include <cstdio>
#include <cstring>
#include <stdexcept>

int main(int argc, char** argv)
{
    using namespace paddock::probe;
    Operations operations;
    for (const auto subject :
         {fileOperations, processOperations, socketOperations, callOperations, loadOperations})
        operations.merge(subject());

    const auto found = operations.find(argc > 1 ? argv[1] : "");
    if (found != operations.end() && found->second.arguments + 2 == static_cast<std::size_t>(argc)) {
        try {
            const Answer answer = found->second.run({argv + 2, argv + argc});
            const char* name = answer.error == 0 ? "ok" : ::strerrorname_np(answer.error);
            std::printf("%s%s%s\n", name ? name : "unknown", answer.text.empty() ? "" : " ",
                        answer.text.c_str());
            return 0;
        } catch (const std::logic_error&) {
            std::fputs("paddock-probe: an argument is not valid.\n", stderr);
            return 2;
        }
    }
    std::fputs(
        "paddock-probe tries one thing and prints \"ok\" or the error's name. `paddock doctor` runs it.\n",
        stderr);
    return 2;
}
