#pragma once

#include <QString>

/// Pieces of a shell script that marks its turns as an agent's hooks would. Each takes the inside of a JSON
/// string.
namespace paddock::test {

inline QString prompted(const QString& prompt)
{
    return R"(printf %s '{"prompt": ")" + prompt + R"("}' | paddock-ask report working; )";
}

inline QString replied(const QString& reply)
{
    return R"(printf %s '{"reply": ")" + reply + R"("}' | paddock-ask report waiting; )";
}

inline QString questioned(const QString& question)
{
    return R"(printf %s '{"question": ")" + question + R"("}' | paddock-ask report question; )";
}

} // namespace paddock::test
