#pragma once

#include <QStringList>
#include <vector>

namespace paddock::ui {

enum class Token : quint8 { Plain, Keyword, String, Comment, Number, Function };

/// Just enough of a language to colour it, from syntax.json: its keywords, and the regions that are
/// comments or strings. A language without "keywords" is prose. Any thread may use one.
class Syntax {
public:
    /// Null for a kind of file that has no colours.
    static const Syntax* forPath(const QString& path);

    /// Takes the state that the line before returned, or 0, and returns that for the next line.
    /// `tokens`, if given, gets one value for each UTF-16 unit. Very long lines stay plain.
    int scan(QStringView line, int state, std::vector<Token>* tokens = nullptr) const;

private:
    struct Region {
        QString open;
        QString close; ///< Empty if the line's end closes it.
        Token token;
        bool spansLines;
    };

    static std::vector<Syntax> load();
    /// The position after the region's end, or -1.
    static qsizetype endOf(const Region& region, QStringView line, qsizetype from);
    int regionAt(QStringView line, qsizetype at) const;
    Token classify(QStringView word, QStringView rest) const;

    QStringList m_files;
    std::vector<Region> m_regions;
    QString m_openers;
    QStringList m_keywords;
};

} // namespace paddock::ui
