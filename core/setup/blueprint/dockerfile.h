#pragma once

#include "core/setup/blueprint/stage.h"

namespace paddock::blueprint {

/// The part of the Dockerfile language that can serve as set-up. An instruction that only describes a
/// container is named in a notice; one that would change its files is refused, with its line.
class Dockerfile {
public:
    /// `path` is relative to the project. COPY copies from `context`, or if that is empty from its folder.
    static Result<Dockerfile> parse(std::string_view content, const std::string& path,
                                    const std::string& context);

    /// What FROM names.
    const std::string& image() const { return m_image; }
    const std::vector<std::string>& notices() const { return m_notices; }

    /// Adds the steps and their inputs to `stage`. `environment` begins as the image's, and gets each ENV.
    Result<> addTo(Stage& stage, sys::Environment& environment) const;

    struct Instruction {
        std::string word; ///< In capitals.
        std::string rest;
        int line = 0;
    };

private:
    /// Those that a builder defines by itself, such as TARGETARCH.
    static sys::Environment platformArguments();
    Result<> take(Instruction instruction);
    Error placed(const Error& error, int line) const;

    std::string m_path;
    std::string m_context;
    std::string m_image;
    sys::Environment m_globalArguments = platformArguments();
    std::vector<Instruction> m_body;
    std::vector<std::string> m_notices;
};

} // namespace paddock::blueprint
