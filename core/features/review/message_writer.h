#pragma once

#include "core/features/common/context.h"

namespace paddock::features {

/// Proposes commit messages from a sandbox's task, as it was when this was made on the main loop.
class MessageWriter {
public:
    MessageWriter(Context& context, const supervisor::Sandbox& sandbox);

    /// On the sandbox's strand, before `paths` are exported from the review. Without a title or a prompt, it
    /// only names the files.
    std::string propose(review::Review& review, const std::vector<std::string>& paths) const;

private:
    std::vector<std::string> promptsBehind(review::Review& review,
                                           const std::vector<std::string>& paths) const;

    const supervisor::Services* m_services;
    std::string m_sandbox; ///< Its id.
    std::string m_title;   ///< The user's, or empty.
    std::string m_firstPrompt;
};

void addMessageMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
