#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Has a pull use the layers that the project's other sandboxes have downloaded.
namespace paddock::init {

/// The image that a request to this path of Docker's or Podman's API pulls, or "".
std::string imagePulledBy(std::string_view path);

/// Runs wire::layersScript in the namespaces of the process `podman`, a pidfd. True if it succeeds.
bool runLayersScript(int podman, std::vector<std::string> arguments);

} // namespace paddock::init
