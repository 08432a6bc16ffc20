#include "ui/viewers/contrast.h"

#include "ui/kit/painting.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace paddock::ui {
namespace {

/// Relative luminance, with the flare that WCAG adds.
double flaredLuminance(const QColor& color)
{
    static const auto linear = [] {
        std::array<double, 256> table{};
        for (std::size_t level = 0; level < table.size(); ++level) {
            const double share = static_cast<double>(level) / 255;
            table.at(level) = share <= 0.04045 ? share / 12.92 : std::pow((share + 0.055) / 1.055, 2.4);
        }
        return table;
    }();
    return 0.2126 * linear.at(color.red()) + 0.7152 * linear.at(color.green()) +
           0.0722 * linear.at(color.blue()) + 0.05;
}

} // namespace

double contrastOf(const QColor& one, const QColor& other)
{
    const double ratio = flaredLuminance(one) / flaredLuminance(other);
    return std::max(ratio, 1 / ratio);
}

QColor withContrast(const QColor& ink, const QColor& paper, double least)
{
    if (contrastOf(ink, paper) >= least)
        return ink;
    const bool darkens = contrastOf(Qt::black, paper) > contrastOf(Qt::white, paper);
    const QColor extreme(darkens ? Qt::black : Qt::white);
    const double behind = flaredLuminance(paper);
    const auto gain = [&](const QColor& color) {
        return darkens ? behind / flaredLuminance(color) : flaredLuminance(color) / behind;
    };
    // Ink that is all but the paper's colour was the main text of the other scheme. It should not end as
    // the same grey as the remarks around it.
    constexpr double alike = 1.3;
    const double wanted = gain(ink) < alike ? 2 * least - 1 : least;

    QColor enough = extreme;
    float low = 0;
    float high = 1;
    for (int step = 0; step < 8; ++step) {
        const float share = (low + high) / 2;
        if (const QColor tried = mixed(ink, extreme, share).rgb(); gain(tried) >= wanted) {
            enough = tried;
            high = share;
        } else {
            low = share;
        }
    }
    return enough;
}

} // namespace paddock::ui
