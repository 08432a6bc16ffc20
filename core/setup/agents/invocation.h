#pragma once

#include "core/base/sys/caller.h"
#include "core/setup/agents/profiles.h"

/// From what the user typed after an agent's name to the command that runs.
namespace paddock::agents {

constexpr std::size_t longestTask = 100'000;

struct Invocation {
    Words command;
    /// What goes on with a conversation later, for withConversation(). Empty if nothing can.
    Words resume;
};

/// `words` are arguments for the agent, unless the first is another program, which then runs in its place.
/// With a `task` the agent does that unattended, in `conversation` if there is one.
Result<Invocation> invoke(const Profile& profile, Words words, const sys::Caller& caller,
                          const std::string& task = {}, const std::string& conversation = {});

/// Whether `command` is one that invoke() makes for a task.
bool isTask(const Profile& profile, const Words& command);
/// The agent's first command without its task or prompt, so that it starts and waits.
Words withoutWork(const Profile& profile, Words command);

/// Valid UTF-8 with no control character but tabs and line feeds. A terminal would take the others for keys.
std::string withoutControls(std::string_view prompt);
/// `prompt` in a form that agents take for plain words: not for a command, nor for something to complete.
std::string asPlainWords(std::string prompt);
/// Says whether the agent can take it as an argument.
bool addPrompt(const Profile& profile, Words& command, const std::string& prompt, bool resumes);

/// For doing the same again: replaces the id that invoke() made up for the conversation.
void renewId(Invocation& invocation);

Words withConversation(Words command, const std::string& conversation);

} // namespace paddock::agents
