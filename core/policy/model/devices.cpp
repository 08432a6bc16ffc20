#include "core/policy/model/devices.h"

#include <algorithm>

namespace paddock::policy {

std::span<const Device> devices()
{
    // Render nodes only: /dev/dri/card* also controls the screen.
    static const std::vector<Device> all{
        {"gpu",
         "the graphics card",
         {"/dev/dri/renderD*", "/dev/nvidia[0-9]*", "/dev/nvidiactl", "/dev/nvidia-uvm*", "/dev/kfd",
          "/dev/dxg"}},
        {"kvm", "hardware virtual machines", {"/dev/kvm"}},
        {"audio",
         "the speakers and the microphone",
         {"/dev/snd/control*", "/dev/snd/pcm*", "/dev/snd/timer"}},
        {"camera", "the camera", {"/dev/video*"}},
        {"serial", "USB serial ports", {"/dev/ttyUSB*", "/dev/ttyACM*"}},
    };
    return all;
}

const Device* findDevice(std::string_view name)
{
    const auto all = devices();
    const auto found = std::ranges::find(all, name, &Device::name);
    return found == all.end() ? nullptr : &*found;
}

} // namespace paddock::policy
