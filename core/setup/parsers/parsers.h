#pragma once

#include "core/base/serving/serve.h"
#include "core/setup/documents/jobs.h"

/// Carries out the jobs of core/setup/documents/jobs.h. Only paddock-worker links this.
namespace paddock::parsers {

confined::Handlers settingsHandlers();

Result<jobs::SyncSettings::Reply> syncSettings(const jobs::SyncSettings& job);
jobs::FindRefused::Reply findRefused(const jobs::FindRefused& job);

jobs::TakeLogin::Reply takeLogin(const jobs::TakeLogin& job);
std::string putLogin(const jobs::PutLogin& job);
std::string overlayLogin(const jobs::OverlayLogin& job);
bool isJsonObject(const jobs::IsJsonObject& job);

} // namespace paddock::parsers
